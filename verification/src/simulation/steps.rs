//! How an experiment steps, and when it looks.

use tuplewise::Error;
use tuplewise_core::{Schedule, Settings};

/// The steps γ_t = γ1/(t + t0)^β on batches of B, in a form that a constant can hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepRule {
    /// γ1.
    pub(crate) step_size: f64,
    /// β.
    pub(crate) decay: f64,
    /// t0.
    pub(crate) offset: f64,
    /// B.
    pub(crate) batch: usize,
}

impl StepRule {
    /// The given γ1 and β, with no offset and one tuple in a step.
    pub(crate) const fn new(step_size: f64, decay: f64) -> Self {
        Self {
            step_size,
            decay,
            offset: 0.0,
            batch: 1,
        }
    }

    /// For a run of a single step, of this size.
    pub(crate) const fn one_step(step_size: f64) -> Self {
        Self::new(step_size, 1.0)
    }

    pub(crate) const fn with_offset(self, offset: f64) -> Self {
        Self { offset, ..self }
    }

    pub(crate) const fn with_batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// The same steps as the theory takes them.
    pub(crate) fn theory_schedule(
        self,
    ) -> Result<tuplewise_theory::Schedule, tuplewise_theory::Error> {
        tuplewise_theory::Schedule::polynomial(self.step_size, self.decay, self.offset)
    }

    pub(crate) fn settings(self) -> Result<Settings, Error> {
        let schedule = Schedule::polynomial(self.step_size, self.decay, self.offset)?;
        Ok(Settings::new(schedule).with_batch(self.batch))
    }
}

/// 1, 2, 4, …, and `steps` itself.
pub(crate) fn doubling(steps: u64) -> Vec<u64> {
    (0..u64::BITS)
        .map(|power| 1 << power)
        .take_while(|&checkpoint| checkpoint < steps)
        .chain([steps])
        .collect()
}
