//! The step sizes.

use crate::error::{Error, in_range};
use crate::input::Input;

/// The step sizes γ_t = γ1 / (t + t0)^β, for t from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    pub(crate) step_size: f64,
    pub(crate) decay: f64,
    pub(crate) offset: f64,
}

impl Schedule {
    /// The schedule with `step_size` γ1, `decay` β and `offset` t0. The paper has t0 = 0.
    ///
    /// # Errors
    /// Unless γ1 > 0, 0 ≤ β ≤ 1 and t0 ≥ 0, all finite.
    pub fn polynomial(step_size: f64, decay: f64, offset: f64) -> Result<Self, Error> {
        Ok(Self {
            step_size: in_range(
                Input::StepSize.name(),
                step_size,
                "positive",
                step_size > 0.0,
            )?,
            decay: in_range(
                Input::Decay.name(),
                decay,
                "from 0 to 1",
                (0.0..=1.0).contains(&decay),
            )?,
            offset: in_range(Input::Offset.name(), offset, "at least 0", offset >= 0.0)?,
        })
    }

    /// γ_t.
    #[inline]
    pub fn at(&self, step: u64) -> f64 {
        self.at_time(step as f64)
    }

    #[inline]
    pub(crate) fn at_time(&self, step: f64) -> f64 {
        let time = step + self.offset;
        self.step_size
            / if self.decay == 1.0 {
                time
            } else {
                time.powf(self.decay)
            }
    }

    /// η = lim (1/γ_{t+1} − 1/γ_t), the term of Lyapunov's equation: 1/γ1 if β = 1, else 0.
    ///
    /// # Errors
    /// Unless ½ < β ≤ 1.
    pub fn eta(&self) -> Result<f64, Error> {
        self.require_decay()?;
        Ok(if self.decay == 1.0 {
            self.step_size.recip()
        } else {
            0.0
        })
    }

    /// η_t = β(t+t0)^(β−1)/γ1, the rate of 1/γ_t at step t. It tends to [`eta`](Self::eta), and
    /// in Lyapunov's equation it gives a far better covariance at finite t.
    pub fn eta_at(&self, step: u64) -> f64 {
        self.decay * (step as f64 + self.offset).powf(self.decay - 1.0) / self.step_size
    }

    /// The integral of γ_u^power from u = `from` to `to`, without cancellation.
    pub(crate) fn integral(&self, power: i32, from: u64, to: u64) -> f64 {
        let start = from as f64 + self.offset;
        let log_ratio = ((to - from) as f64 / start).ln_1p();
        let exponent = 1.0 - f64::from(power) * self.decay;
        let growth = if exponent == 0.0 {
            log_ratio
        } else {
            (exponent * log_ratio).exp_m1() / exponent
        };
        self.at(from).powi(power) * start * growth
    }

    pub(crate) fn require_decay(&self) -> Result<(), Error> {
        if self.decay > 0.5 {
            Ok(())
        } else {
            Err(Error::Decay { decay: self.decay })
        }
    }
}
