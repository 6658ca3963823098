//! The paper's experiment: samplers side by side, at equal cost.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use tuplewise::{Choice, Error, Objective, Polynomial, Sampler};
use tuplewise_core::{Batches, Settings, Sgd, replicate};
use tuplewise_report::{Axis, Mark, Plot};

use crate::check::Mean;

const CHECKPOINTS: u64 = 20;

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
    if !(2..=1_000_000).contains(&runs) {
        return Err(Error::Option {
            option: "runs",
            problem: "must be from 2 to 1000000".into(),
        });
    }
    let (mut samplers, mut notes, mut equal, mut subsample) =
        (vec![Sampler::Incomplete], Vec::new(), batch, None);
    match Batches::new(train.space(), Sampler::Complete, batch) {
        Ok(batches) => {
            (equal, subsample) = (
                (batches.divisor().round() as usize).max(1),
                batches.subsample_size(),
            );
            samplers.push(Sampler::Complete);
            notes.extend((equal != batch).then(|| format!("the largest complete subsample within {batch} tuples has {equal} on average, so every sampler gets {equal}")));
        }
        Err(refusal @ tuplewise_core::Error::NoSubsampling { .. }) => {
            notes.push(refusal.to_string())
        }
        Err(error) => return Err(error.into()),
    }
    samplers.extend(
        Some(polynomial.sampler)
            .filter(|extra| ![Sampler::Incomplete, Sampler::Complete].contains(extra)),
    );
    let schedule = polynomial.schedule(train.stable_step(equal), 1.0, 1000.0)?;
    let settings = Settings::new(schedule)
        .with_batch(equal)
        .with_averaging(polynomial.averaging.unwrap_or_default());
    let steps = polynomial.steps.unwrap_or(5_000);
    let mut checkpoints: Vec<u64> = (1..=CHECKPOINTS)
        .map(|k| (u128::from(steps) * u128::from(k)).div_ceil(CHECKPOINTS.into()) as u64)
        .collect();
    checkpoints.dedup();

    let (kernel, start) = (train.kernel(), train.start());
    let curve =
        |sampler: Sampler| {
            let settings = settings.clone().with_sampler(sampler).with_batch(
                if sampler == Sampler::Complete {
                    batch
                } else {
                    equal
                },
            );
            // The risks are taken after all the runs, so that they do not disturb the clock.
            let paths = replicate(runs, seed, |stream| {
                let (mut sgd, mut spent) = (
                    Sgd::new(train.problem(&*kernel)?, &settings, &start, stream)?,
                    Duration::ZERO,
                );
                let at = |&steps: &u64| {
                    let started = Instant::now();
                    sgd.run(steps - sgd.steps())?;
                    spent += started.elapsed();
                    Ok((spent.as_secs_f64(), sgd.solution().into_owned()))
                };
                checkpoints
                    .iter()
                    .map(at)
                    .collect::<Result<Vec<_>, Error>>()
            })?;
            let mut curve = Curve {
                sampler,
                means: Vec::new(),
                deviations: Vec::new(),
                seconds: Vec::new(),
            };
            for k in 0..checkpoints.len() {
                let risk = Mean::of(
                    paths
                        .par_iter()
                        .map(|path| test.value(&path[k].1))
                        .collect::<Result<Vec<_>, _>>()?,
                );
                curve.means.push(risk.value);
                curve
                    .deviations
                    .push(risk.standard_error * (runs as f64).sqrt());
                curve
                    .seconds
                    .push(Mean::of(paths.iter().map(|path| path[k].0)).value);
            }
            Ok::<_, Error>(curve)
        };
    let curves = samplers.into_iter().map(curve).collect::<Result<_, _>>()?;
    Ok(Comparison {
        settings,
        subsample,
        checkpoints,
        curves,
        notes,
    })
}

impl Comparison {
    /// The test risk against iterations, and against seconds.
    pub fn plots(&self) -> [Plot; 2] {
        ["iterations", "seconds"].map(|unit| {
            let plot = Plot::new(
                format!("Test risk against {unit}"),
                Axis::linear(unit),
                Axis::linear("test risk, mean ± standard deviation"),
            );
            self.curves.iter().fold(plot, |plot, curve| {
                let point = |k: usize| {
                    let x = if unit == "seconds" {
                        curve.seconds[k]
                    } else {
                        self.checkpoints[k] as f64
                    };
                    [
                        x,
                        curve.means[k],
                        curve.means[k] - curve.deviations[k],
                        curve.means[k] + curve.deviations[k],
                    ]
                };
                plot.with_ranges(
                    curve.sampler.name(),
                    Mark::Line,
                    (0..self.checkpoints.len()).map(point),
                )
            })
        })
    }
}
