//! The paper's experiment: samplers side by side, at equal cost.

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use rayon::prelude::*;
use tuplewise::{Choice, Error, Objective, Polynomial, Sampler};
use tuplewise_core::{Batches, Problem, Settings, Sgd, Stream, TupleSpace, replicate};
use tuplewise_report::{Axis, Mark, Plot};

use crate::evidence::Mean;

/// A standard deviation needs two runs, and every run's iterates are kept in memory.
const ALLOWED_RUNS: RangeInclusive<usize> = 2..=1_000_000;
/// The points of a curve.
const CHECKPOINTS: u64 = 20;
const DEFAULT_STEPS: u64 = 5_000;
const DEFAULT_DECAY: f64 = 1.0;
/// t0, which keeps the steps near the first for about this many.
const DEFAULT_OFFSET: f64 = 1000.0;

/// One sampler's test risk over the runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve {
    /// The sampler.
    pub sampler: Sampler,
    /// The mean risk at each checkpoint.
    pub means: Vec<f64>,
    /// Its standard deviation from run to run.
    pub deviations: Vec<f64>,
    /// The mean seconds of SGD up to each checkpoint.
    pub seconds: Vec<f64>,
}

/// The samplers' learning curves.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The schedule, and the batch that every sampler got.
    pub settings: Settings,
    /// The rows that the complete sampler takes from each sample.
    pub subsample: Option<usize>,
    /// The steps at each checkpoint.
    pub checkpoints: Vec<u64>,
    /// The incomplete sampler's curve, then the others'.
    pub curves: Vec<Curve>,
    /// Why a sampler is missing, or the batch was changed.
    pub notes: Vec<String>,
}

/// Runs the incomplete and the complete sampler, and that of `polynomial` if it is another, `runs`
/// times each. All get the number of tuples that the complete one forms within `batch`.
///
/// Unless `polynomial` says otherwise there are 5,000 steps with β = 1, and no averaging.
///
/// # Errors
/// If a setting is out of range, or SGD diverges.
pub fn compare(
    train: &Objective,
    test: &Objective,
    polynomial: &Polynomial,
    batch: usize,
    runs: usize,
    seed: u64,
) -> Result<Comparison, Error> {
    if !ALLOWED_RUNS.contains(&runs) {
        return Err(Error::Option {
            option: "runs",
            problem: "must be from 2 to 1000000".into(),
        });
    }
    let lineup = Lineup::new(train.space(), polynomial.sampler, batch)?;
    let first_step = train.stable_step(lineup.cost);
    let schedule = polynomial.schedule(first_step, DEFAULT_DECAY, DEFAULT_OFFSET)?;
    let settings = Settings::new(schedule)
        .with_batch(lineup.cost)
        .with_averaging(polynomial.averaging.unwrap_or_default());
    let checkpoints = evenly_spaced(polynomial.steps.unwrap_or(DEFAULT_STEPS));

    let kernel = train.kernel();
    let course = Course {
        problem: train.problem(&*kernel)?,
        start: &train.start(),
        checkpoints: &checkpoints,
    };
    let mut curves = Vec::new();
    for &sampler in &lineup.samplers {
        // The complete sampler takes its batch as a ceiling, which `cost` would lower again.
        let own_batch = if sampler == Sampler::Complete {
            batch
        } else {
            lineup.cost
        };
        let settings = settings.clone().with_sampler(sampler).with_batch(own_batch);
        let paths = replicate(runs, seed, |stream| course.run(&settings, stream))?;
        // The risks are taken after all the runs, so that they do not disturb the clock.
        curves.push(course.curve(sampler, &paths, test)?);
    }
    Ok(Comparison {
        settings,
        subsample: lineup.subsample,
        checkpoints,
        curves,
        notes: lineup.notes,
    })
}

/// The samplers that take part, and what a step may cost each.
struct Lineup {
    samplers: Vec<Sampler>,
    /// The tuples in a step.
    cost: usize,
    subsample: Option<usize>,
    notes: Vec<String>,
}

impl Lineup {
    fn new(space: &dyn TupleSpace, asked_for: Sampler, batch: usize) -> Result<Self, Error> {
        let mut lineup = Self {
            samplers: vec![Sampler::Incomplete],
            cost: batch,
            subsample: None,
            notes: Vec::new(),
        };
        match Batches::new(space, Sampler::Complete, batch) {
            Ok(complete) => {
                lineup.samplers.push(Sampler::Complete);
                lineup.cost = (complete.divisor().round() as usize).max(1);
                lineup.subsample = complete.subsample_size();
            }
            Err(refusal @ tuplewise_core::Error::NoSubsampling { .. }) => {
                lineup.notes.push(refusal.to_string());
            }
            Err(error) => return Err(error.into()),
        }
        let cost = lineup.cost;
        if cost != batch {
            lineup.notes.push(format!(
                "the largest complete subsample within {batch} tuples has {cost} on average, so \
                 every sampler gets {cost}"
            ));
        }
        if !matches!(asked_for, Sampler::Incomplete | Sampler::Complete) {
            lineup.samplers.push(asked_for);
        }
        Ok(lineup)
    }
}

fn evenly_spaced(steps: u64) -> Vec<u64> {
    let mut checkpoints = Vec::new();
    for part in 1..=CHECKPOINTS {
        let product = u128::from(steps) * u128::from(part);
        checkpoints.push(product.div_ceil(CHECKPOINTS.into()) as u64);
    }
    checkpoints.dedup();
    checkpoints
}

/// What the runs of every sampler have in common.
struct Course<'a> {
    problem: Problem<'a>,
    start: &'a [f64],
    checkpoints: &'a [u64],
}

/// One run at one checkpoint.
struct Snapshot {
    seconds: f64,
    solution: Vec<f64>,
}

impl Course<'_> {
    fn run(&self, settings: &Settings, stream: Stream) -> Result<Vec<Snapshot>, Error> {
        let mut sgd = Sgd::new(self.problem, settings, self.start, stream)?;
        let mut spent = Duration::ZERO;
        let mut path = Vec::new();
        for &steps in self.checkpoints {
            let started = Instant::now();
            sgd.run(steps - sgd.steps())?;
            spent += started.elapsed();
            path.push(Snapshot {
                seconds: spent.as_secs_f64(),
                solution: sgd.solution().into_owned(),
            });
        }
        Ok(path)
    }

    fn curve(
        &self,
        sampler: Sampler,
        paths: &[Vec<Snapshot>],
        test: &Objective,
    ) -> Result<Curve, Error> {
        let mut curve = Curve {
            sampler,
            means: Vec::new(),
            deviations: Vec::new(),
            seconds: Vec::new(),
        };
        for checkpoint in 0..self.checkpoints.len() {
            let risks: Vec<f64> = paths
                .par_iter()
                .map(|path| test.value(&path[checkpoint].solution))
                .collect::<Result<_, _>>()?;
            let risk = Mean::of(&risks);
            curve.means.push(risk.value);
            curve
                .deviations
                .push(risk.standard_error * (paths.len() as f64).sqrt());
            let seconds: Vec<f64> = paths.iter().map(|path| path[checkpoint].seconds).collect();
            curve.seconds.push(Mean::of(&seconds).value);
        }
        Ok(curve)
    }
}

impl Comparison {
    /// The test risk against iterations, and against seconds.
    pub fn plots(&self) -> [Plot; 2] {
        let iterations: Vec<f64> = self.checkpoints.iter().map(|&steps| steps as f64).collect();
        let mut by_iterations = empty_plot("iterations");
        let mut by_seconds = empty_plot("seconds");
        for curve in &self.curves {
            by_iterations = curve.draw(by_iterations, &iterations);
            by_seconds = curve.draw(by_seconds, &curve.seconds);
        }
        [by_iterations, by_seconds]
    }
}

fn empty_plot(unit: &str) -> Plot {
    Plot::new(
        format!("Test risk against {unit}"),
        Axis::linear(unit),
        Axis::linear("test risk, mean ± standard deviation"),
    )
}

impl Curve {
    /// Adds the mean risk at these abscissae, in a band of one standard deviation.
    fn draw(&self, plot: Plot, abscissae: &[f64]) -> Plot {
        let mut points = Vec::new();
        for (checkpoint, &x) in abscissae.iter().enumerate() {
            let mean = self.means[checkpoint];
            let deviation = self.deviations[checkpoint];
            points.push([x, mean, mean - deviation, mean + deviation]);
        }
        plot.with_ranges(self.sampler.name(), Mark::Line, points)
    }
}
