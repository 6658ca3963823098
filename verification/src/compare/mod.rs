//! The paper's experiment: samplers side by side, at equal cost.

mod course;
mod lineup;
mod plots;
mod prediction;

use std::ops::RangeInclusive;

use course::Course;
use lineup::Lineup;
pub use plots::plot_against_batch;
use prediction::Optimum;
use tuplewise::{Error, Objective, Polynomial, Remedy, Sampler};
use tuplewise_core::{Settings, replicate};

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
    /// The mean risk at each checkpoint by Theorem 1's forecast, if there is one. It is no bound.
    pub forecast: Option<Vec<f64>>,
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
    /// The test risk where every run starts.
    pub start_risk: f64,
    /// The test risk of the minimiser of the training objective, if that was found.
    pub optimum_risk: Option<f64>,
    /// Why a sampler or a forecast is missing, or the batch was changed.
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
    Ok(compare_batches(train, test, polynomial, &[batch], runs, seed)?.remove(0))
}

/// [`compare`] at each of `batches`. The optimum is found once.
///
/// # Errors
/// As [`compare`].
pub fn compare_batches(
    train: &Objective,
    test: &Objective,
    polynomial: &Polynomial,
    batches: &[usize],
    runs: usize,
    seed: u64,
) -> Result<Vec<Comparison>, Error> {
    if !ALLOWED_RUNS.contains(&runs) {
        return Err(Error::Option {
            option: "runs",
            problem: "must be from 2 to 1000000".into(),
        });
    }
    polynomial.check()?;
    let lineup = |&batch: &usize| Lineup::new(train.space(), polynomial.sampler, batch);
    let lineups: Vec<Lineup> = batches.iter().map(lineup).collect::<Result<_, _>>()?;

    let kernel = train.kernel();
    let problem = train.problem(&*kernel)?;
    let experiment = Experiment {
        train,
        test,
        polynomial,
        course: Course {
            problem,
            start: &train.start(),
            checkpoints: &evenly_spaced(polynomial.steps.unwrap_or(DEFAULT_STEPS)),
        },
        optimum: Optimum::find(train, &problem, test),
        runs,
        seed,
    };
    let at_batch = |(lineup, &batch)| experiment.run(lineup, batch);
    lineups.into_iter().zip(batches).map(at_batch).collect()
}

/// What every batch has in common.
struct Experiment<'a> {
    train: &'a Objective,
    test: &'a Objective,
    polynomial: &'a Polynomial,
    course: Course<'a>,
    optimum: Result<Optimum, Error>,
    runs: usize,
    seed: u64,
}

impl Experiment<'_> {
    fn run(&self, lineup: Lineup, batch: usize) -> Result<Comparison, Error> {
        let first_step = self.train.stable_step(lineup.cost);
        let schedule = (self.polynomial).schedule(first_step, DEFAULT_DECAY, DEFAULT_OFFSET)?;
        let settings = Settings::new(schedule)
            .with_batch(lineup.cost)
            .with_averaging(self.polynomial.averaging.unwrap_or_default());

        let mut notes = lineup.notes;
        let mut curves = Vec::new();
        for &sampler in &lineup.samplers {
            // The complete sampler takes its batch as a ceiling, which `cost` would lower again.
            let own_batch = if sampler == Sampler::Complete {
                batch
            } else {
                lineup.cost
            };
            let settings = settings.clone().with_sampler(sampler).with_batch(own_batch);
            let mut curve = self.observe(&settings)?;
            let note = self.add_forecast(&mut curve, &settings);
            notes.extend(note.filter(|note| !notes.contains(note)));
            curves.push(curve);
        }
        Ok(Comparison {
            settings,
            subsample: lineup.subsample,
            checkpoints: self.course.checkpoints.to_vec(),
            curves,
            start_risk: self.test.value(self.course.start)?,
            optimum_risk: self.optimum.as_ref().ok().map(|optimum| optimum.test_risk),
            notes,
        })
    }

    fn observe(&self, settings: &Settings) -> Result<Curve, Error> {
        let paths = replicate(self.runs, self.seed, |stream| {
            self.course.run(settings, stream)
        })?;
        // The risks are taken after all the runs, so that they do not disturb the clock.
        self.course.curve(settings.sampler, &paths, self.test)
    }

    /// Returns a note if there is no forecast, or it is far off.
    fn add_forecast(&self, curve: &mut Curve, settings: &Settings) -> Option<String> {
        let optimum = match &self.optimum {
            Ok(optimum) => optimum,
            Err(error) => return Some(format!("there is no optimum and no forecast: {error}")),
        };
        match optimum.forecast(&self.course, settings) {
            Ok(forecast) => curve.forecast = Some(forecast),
            Err(reason) => return Some(format!("there is no forecast: {reason}")),
        }
        optimum.misses(curve, self.runs).then(|| {
            format!(
                "a forecast is far off: it takes the risk for quadratic around the optimum, and \
                 these runs do not come near enough; take more or longer steps, or {}",
                Remedy::RaisePenalty
            )
        })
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
