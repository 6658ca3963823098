//! Many runs of SGD, side by side.

use tuplewise_core::{Problem, Sampler, Settings, Sgd, replicate};
use tuplewise_theory::{DVector, Schedule};

use crate::Error;

/// Every figure uses the same streams, so that a control changes only what it names.
const SEED: u64 = 0;
/// Enough for a curve on a logarithmic axis to look smooth.
const CHECKPOINTS_PER_DECADE: u32 = 8;

/// How a run takes its steps, with no offset.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// γ1.
    pub step_size: f64,
    /// β.
    pub decay: f64,
    /// B.
    pub batch: usize,
    /// How the batch is drawn.
    pub sampler: Sampler,
}

impl Rule {
    /// With the incomplete sampler.
    pub(crate) const fn new(step_size: f64, decay: f64, batch: usize) -> Self {
        Self {
            step_size,
            decay,
            batch,
            sampler: Sampler::Incomplete,
        }
    }

    /// The steps, as the theory takes them.
    pub(crate) fn schedule(self) -> Result<Schedule, Error> {
        Ok(Schedule::polynomial(self.step_size, self.decay, 0.0)?)
    }

    /// For each run from zero, its error after each of the rising numbers of steps.
    pub(crate) fn errors(
        self,
        problem: Problem<'_>,
        minimizer: &DVector<f64>,
        runs: usize,
        checkpoints: &[u64],
    ) -> Result<Vec<Vec<DVector<f64>>>, Error> {
        let schedule = tuplewise_core::Schedule::polynomial(self.step_size, self.decay, 0.0)?;
        let settings = Settings::new(schedule)
            .with_sampler(self.sampler)
            .with_batch(self.batch);
        let start = vec![0.0; problem.dimension()];
        replicate(runs, SEED, |stream| {
            let mut sgd = Sgd::new(problem, &settings, &start, stream)?;
            let error_after = |&steps: &u64| {
                sgd.run(steps - sgd.steps())?;
                Ok(DVector::from_column_slice(&sgd.theta()) - minimizer)
            };
            checkpoints.iter().map(error_after).collect()
        })
    }
}

/// Numbers of steps from 1 to `last`, evenly spaced in their logarithm.
pub(crate) fn checkpoints(last: u64) -> Vec<u64> {
    let at = |index: u32| 10f64.powf(f64::from(index) / f64::from(CHECKPOINTS_PER_DECADE));
    let rounded = (0..).map(|index| at(index).round() as u64);
    let mut steps: Vec<u64> = rounded.take_while(|&steps| steps < last).collect();
    steps.push(last);
    steps.dedup();
    steps
}

/// The points of a curve with one value for each checkpoint.
pub(crate) fn along(checkpoints: &[u64], values: impl IntoIterator<Item = f64>) -> Vec<[f64; 2]> {
    let point = |(&steps, value): (&u64, f64)| [steps as f64, value];
    checkpoints.iter().zip(values).map(point).collect()
}

/// At each checkpoint, a summary of the runs' squared errors.
pub(crate) fn summarise(
    errors: &[Vec<DVector<f64>>],
    summary: impl Fn(Vec<f64>) -> f64,
) -> Vec<f64> {
    let at = |checkpoint: usize| {
        summary(
            errors
                .iter()
                .map(|run| run[checkpoint].norm_squared())
                .collect(),
        )
    };
    (0..errors[0].len()).map(at).collect()
}

pub(crate) fn mean(values: Vec<f64>) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The least of the values that at least the given share of them is not above.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(share * values.len() as f64).ceil() as usize - 1]
}
