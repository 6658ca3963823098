//! The choices that define a run.

use crate::{Error, Sampler, error::in_range};

/// The step sizes γ_t = γ1 / (t + t0)^β, for t from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    step_size: f64,
    decay: f64,
    offset: f64,
}

impl Schedule {
    /// The schedule with `step_size` γ1, `decay` β and `offset` t0.
    /// The paper's theorems take ½ < β ≤ 1.
    ///
    /// # Errors
    /// Unless γ1 > 0, 0 ≤ β ≤ 1 and t0 ≥ 0, all finite.
    pub fn polynomial(step_size: f64, decay: f64, offset: f64) -> Result<Self, Error> {
        Ok(Self {
            step_size: in_range("the step size", step_size, "positive", step_size > 0.0)?,
            decay: in_range(
                "the decay",
                decay,
                "from 0 to 1",
                (0.0..=1.0).contains(&decay),
            )?,
            offset: in_range("the offset", offset, "at least 0", offset >= 0.0)?,
        })
    }

    /// The same step size at every step.
    ///
    /// # Errors
    /// Unless it is finite and positive.
    pub fn constant(step_size: f64) -> Result<Self, Error> {
        Self::polynomial(step_size, 0.0, 0.0)
    }

    /// γ1.
    pub fn step_size(&self) -> f64 {
        self.step_size
    }

    /// β.
    pub fn decay(&self) -> f64 {
        self.decay
    }

    /// t0.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// γ_t.
    #[inline]
    pub fn at(&self, step: u64) -> f64 {
        let time = step as f64 + self.offset;
        // A general power costs as much as two pairs, so the usual decays avoid it.
        self.step_size
            / match self.decay {
                0.0 => 1.0,
                0.75 => (time * time.sqrt()).sqrt(),
                1.0 => time,
                decay => time.powf(decay),
            }
    }
}

/// Which mean of the iterates θ_2, …, θ_{T+1} a run reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Averaging {
    /// The last iterate.
    #[default]
    None,
    /// The plain mean (Polyak and Ruppert).
    Uniform,
    /// The mean with weight t on the result of step t, which forgets the start sooner.
    Weighted,
}

impl Averaging {
    /// The share of the result of step t in the mean so far.
    #[inline]
    pub(super) fn share(self, step: u64) -> Option<f64> {
        match self {
            Self::None => None,
            Self::Uniform => Some(1.0 / step as f64),
            Self::Weighted => Some(2.0 / (step as f64 + 1.0)),
        }
    }
}

/// How [`Sgd`](super::Sgd) runs. They are checked against the problem when it starts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The step sizes.
    pub schedule: Schedule,
    /// The gradient estimator; incomplete by default.
    pub sampler: Sampler,
    /// The tuples in a step, B; 16 by default.
    pub batch: usize,
    /// The mean to report; none by default.
    pub averaging: Averaging,
    /// A symmetric positive-definite matrix P, row by row, to step along P·g in place of g.
    pub preconditioner: Option<Vec<f64>>,
}

impl Settings {
    /// The defaults, with the given schedule.
    pub fn new(schedule: Schedule) -> Self {
        let (sampler, averaging) = Default::default();
        Self {
            schedule,
            sampler,
            batch: 16,
            averaging,
            preconditioner: None,
        }
    }

    /// Sets the sampler.
    #[must_use]
    pub fn with_sampler(self, sampler: Sampler) -> Self {
        Self { sampler, ..self }
    }

    /// Sets the batch.
    #[must_use]
    pub fn with_batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Sets the averaging.
    #[must_use]
    pub fn with_averaging(self, averaging: Averaging) -> Self {
        Self { averaging, ..self }
    }
}
