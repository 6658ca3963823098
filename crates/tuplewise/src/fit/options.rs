//! What a user can choose of a run. Every default is meant to be left alone.

use tuplewise_core::{Averaging, MAX_BATCH, Sampler, Schedule as StepSizes};

use crate::error::{Error, option_name, require, require_some};

/// The paper's SGD, with γ_t = γ1/(t + t0)^β. What is unset comes from the measured constants.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Polynomial {
    /// Run exactly this many steps, and not until the tolerance.
    pub steps: Option<u64>,
    /// γ1.
    pub step_size: Option<f64>,
    /// β.
    pub decay: Option<f64>,
    /// t0. It is 0 if only γ1 is given.
    pub offset: Option<f64>,
    /// The gradient estimator.
    pub sampler: Sampler,
    /// The mean of the iterates that is reported; weighted by default.
    pub averaging: Option<Averaging>,
}

impl Polynomial {
    /// Fixes the number of steps.
    #[must_use]
    pub fn with_steps(mut self, steps: impl Into<Option<u64>>) -> Self {
        self.steps = steps.into();
        self
    }

    /// Sets γ1.
    #[must_use]
    pub fn with_step_size(mut self, step_size: impl Into<Option<f64>>) -> Self {
        self.step_size = step_size.into();
        self
    }

    /// Sets β.
    #[must_use]
    pub fn with_decay(mut self, decay: impl Into<Option<f64>>) -> Self {
        self.decay = decay.into();
        self
    }

    /// Sets t0.
    #[must_use]
    pub fn with_offset(mut self, offset: impl Into<Option<f64>>) -> Self {
        self.offset = offset.into();
        self
    }

    /// Sets the gradient estimator.
    #[must_use]
    pub fn with_sampler(mut self, sampler: Sampler) -> Self {
        self.sampler = sampler;
        self
    }

    /// Sets the mean that is reported.
    #[must_use]
    pub fn with_averaging(mut self, averaging: impl Into<Option<Averaging>>) -> Self {
        self.averaging = averaging.into();
        self
    }

    /// Checks each number's range.
    ///
    /// # Errors
    /// The first that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(steps) = self.steps {
            require_some("steps", steps)?;
        }
        if let Some(step_size) = self.step_size {
            require("step-size", step_size, "positive", step_size > 0.0)?;
        }
        if let Some(decay) = self.decay {
            require("decay", decay, "from 0 to 1", (0.0..=1.0).contains(&decay))?;
        }
        if let Some(offset) = self.offset {
            require("offset", offset, "at least 0", offset >= 0.0)?;
        }
        Ok(())
    }

    /// The schedule whose unset parts are the given `decay` and `offset`, and the γ1 at which the
    /// steps begin at `first_step`.
    ///
    /// # Errors
    /// If a number is out of range.
    pub fn schedule(&self, first_step: f64, decay: f64, offset: f64) -> Result<StepSizes, Error> {
        self.check()?;
        let decay = self.decay.unwrap_or(decay);
        let default_offset = if self.step_size.is_some() {
            0.0
        } else {
            offset
        };
        let offset = self.offset.unwrap_or(default_offset);
        let step_size = self
            .step_size
            .unwrap_or(first_step * (1.0 + offset).powf(decay));
        Ok(StepSizes::polynomial(step_size, decay, offset)?)
    }
}

/// How [`solve`](crate::solve) runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolveOptions {
    /// Where SGD starts, after projection on the constraint; at zero by default.
    pub start: Option<Vec<f64>>,
    /// The paper's schedule, in place of the default, which uses control variates.
    pub polynomial: Option<Polynomial>,
    /// The tuples in a step, B. The default is 16, which the default schedule raises as needed.
    pub batch: Option<usize>,
    /// Stop once the objective is certified to be this close to its minimum; 1e-4 by default.
    pub tolerance: f64,
    /// Stop after this many tuples. The default falls as a tuple costs more, from about 4e8.
    pub max_tuples: Option<u64>,
    /// A bound on the norm of every tuple's gradient, at every θ. With it, no pass visits all the
    /// tuples: the schedule is the paper's, and the certificate is sampled.
    pub gradient_bound: Option<f64>,
    /// The chance that a sampled certificate is wrong; 0.05 by default.
    pub delta: f64,
    /// The seed of every random choice; 0 by default.
    pub seed: u64,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            start: None,
            polynomial: None,
            batch: None,
            tolerance: 1e-4,
            max_tuples: None,
            gradient_bound: None,
            delta: 0.05,
            seed: 0,
        }
    }
}

impl SolveOptions {
    /// Sets where SGD starts.
    #[must_use]
    pub fn with_start(mut self, start: impl Into<Vec<f64>>) -> Self {
        self.start = Some(start.into());
        self
    }

    /// Chooses the paper's schedule.
    #[must_use]
    pub fn with_polynomial(mut self, polynomial: impl Into<Option<Polynomial>>) -> Self {
        self.polynomial = polynomial.into();
        self
    }

    /// Sets the batch.
    #[must_use]
    pub fn with_batch(mut self, batch: impl Into<Option<usize>>) -> Self {
        self.batch = batch.into();
        self
    }

    /// Sets the tolerance.
    #[must_use]
    pub fn with_tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = tolerance;
        self
    }

    /// Sets the budget of tuples.
    #[must_use]
    pub fn with_max_tuples(mut self, max_tuples: impl Into<Option<u64>>) -> Self {
        self.max_tuples = max_tuples.into();
        self
    }

    /// States a bound on every tuple's gradient, so that the certificate is sampled.
    #[must_use]
    pub fn with_gradient_bound(mut self, bound: impl Into<Option<f64>>) -> Self {
        self.gradient_bound = bound.into();
        self
    }

    /// Sets the chance that a sampled certificate is wrong.
    #[must_use]
    pub fn with_delta(mut self, delta: f64) -> Self {
        self.delta = delta;
        self
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Checks each number's range, and that no two options contradict each other.
    ///
    /// # Errors
    /// The first fault.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(polynomial) = &self.polynomial {
            polynomial.check()?;
        }
        if let Some(batch) = self.batch {
            let range = format!("from 1 to {MAX_BATCH}");
            require(
                "batch",
                batch as f64,
                &range,
                (1..=MAX_BATCH).contains(&batch),
            )?;
        }
        require(
            "tolerance",
            self.tolerance,
            "positive",
            self.tolerance > 0.0,
        )?;
        require(
            "delta",
            self.delta,
            "between 0 and 1",
            0.0 < self.delta && self.delta < 1.0,
        )?;
        if let Some(bound) = self.gradient_bound {
            require("gradient-bound", bound, "positive", bound > 0.0)?;
        }
        if let Some(max_tuples) = self.max_tuples {
            require_some("max-tuples", max_tuples)?;
            if self.fixed_steps().is_some() {
                let steps = option_name("steps");
                let fault = format!("contradicts {steps}, which runs exactly that many");
                return Err(Error::option("max-tuples", fault));
            }
        }
        Ok(())
    }

    pub(super) fn fixed_steps(&self) -> Option<u64> {
        self.polynomial.as_ref()?.steps
    }
}
