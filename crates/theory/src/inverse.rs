//! The steps, or the batch, that a target error needs.

use crate::{
    Error, MAX_STEPS, Setting, corrected,
    error::{at_least_one, in_range},
    sharp,
    walk::{Recursion, Walk},
};

const MAX_BATCH: u64 = 1 << 32;

/// A reliable bound on ‖θ_{T+1} − θ*‖², to be evaluated or inverted.
///
/// ```
/// use tuplewise_theory::{Constants, Guarantee, Schedule, Setting};
///
/// let constants = Constants::new(1.0, 2.0)
///     .with_variance(1.0)
///     .with_initial_squared_error(1.0);
/// let setting = Setting::new(constants, Schedule::polynomial(0.25, 0.75, 0.0)?, 4)?;
/// let steps = Guarantee::SharpMean.steps_needed(&setting, 1e-3, 1_000_000)?;
/// assert!(Guarantee::SharpMean.at(&setting, steps)? <= 1e-3);
/// assert!(Guarantee::SharpMean.at(&setting, steps - 1)? > 1e-3);
/// # Ok::<(), tuplewise_theory::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Guarantee {
    /// [`corrected::mean_squared_error`], a closed form.
    CorrectedMean,
    /// [`corrected::recursion`].
    RecursionMean,
    /// [`sharp::mean_squared_error`].
    SharpMean,
    /// [`corrected::deviation`] at this δ.
    CorrectedDeviation(f64),
    /// [`sharp::deviation`] at this δ.
    SharpDeviation(f64),
    /// [`sharp::envelope`] at this δ.
    SharpEnvelope(f64),
}

impl Guarantee {
    /// The bound after `steps` steps.
    ///
    /// # Errors
    /// Those of the bound.
    pub fn at(self, setting: &Setting, steps: u64) -> Result<f64, Error> {
        match self {
            Self::CorrectedMean => corrected::mean_squared_error(setting, steps),
            Self::RecursionMean => corrected::recursion(setting, steps),
            Self::SharpMean => sharp::mean_squared_error(setting, steps),
            Self::CorrectedDeviation(delta) => corrected::deviation(setting, steps, delta),
            Self::SharpDeviation(delta) => sharp::deviation(setting, steps, delta),
            Self::SharpEnvelope(delta) => sharp::envelope(setting, steps, delta),
        }
    }

    /// The bound after each of `steps`, at the cost of the largest alone.
    ///
    /// # Errors
    /// Those of the bound: for all the steps, if it is evaluated step by step and a hypothesis fails
    /// or one of them is out of range, and otherwise for each.
    pub fn along(self, setting: &Setting, steps: &[u64]) -> Result<Vec<Result<f64, Error>>, Error> {
        match self {
            Self::CorrectedMean => Ok(steps.iter().map(|&at| self.at(setting, at)).collect()),
            Self::RecursionMean => Recursion::new(setting).along(setting, steps),
            Self::SharpMean => sharp::Mean::new(setting).along(setting, steps),
            Self::CorrectedDeviation(delta) => {
                corrected::Merged::new(setting, delta)?.along(setting, steps)
            }
            Self::SharpDeviation(delta) => {
                sharp::Radius::new(setting, delta)?.along(setting, steps)
            }
            Self::SharpEnvelope(delta) => {
                sharp::Envelope::new(setting, delta)?.along(setting, steps)
            }
        }
    }

    /// The first number of steps, up to `limit`, at which the bound falls to `target`.
    /// Step-by-step bounds stop at [`MAX_STEPS`] if that comes sooner.
    ///
    /// # Errors
    /// [`Error::Unreachable`], or a hypothesis of the bound.
    pub fn steps_needed(self, setting: &Setting, target: f64, limit: u64) -> Result<u64, Error> {
        in_range("the target", target, "positive", target > 0.0)?;
        at_least_one("the limit on the steps", limit)?;
        let limit = if self == Self::CorrectedMean {
            limit
        } else {
            limit.min(MAX_STEPS)
        };
        let found = match self {
            Self::CorrectedMean => {
                setting.require_large_steps()?;
                least(limit, |steps| {
                    self.at(setting, steps).is_ok_and(|bound| bound <= target)
                })
            }
            Self::RecursionMean => first(Recursion::new(setting), setting, target, limit),
            Self::SharpMean => first(sharp::Mean::new(setting), setting, target, limit),
            Self::CorrectedDeviation(delta) => first(
                corrected::Merged::new(setting, delta)?,
                setting,
                target,
                limit,
            ),
            Self::SharpDeviation(delta) => {
                first(sharp::Radius::new(setting, delta)?, setting, target, limit)
            }
            Self::SharpEnvelope(delta) => first(
                sharp::Envelope::new(setting, delta)?,
                setting,
                target,
                limit,
            ),
        };
        found.ok_or(Error::Unreachable {
            target,
            limit,
            unit: "steps",
        })
    }

    /// The least batch, up to 2^32, at which the bound after `steps` steps is at most `target`.
    /// The setting's own batch is not used.
    ///
    /// # Errors
    /// [`Error::Unreachable`] if the steps are too few for any batch, or a hypothesis of the bound.
    pub fn batch_needed(self, setting: &Setting, steps: u64, target: f64) -> Result<u64, Error> {
        in_range("the target", target, "positive", target > 0.0)?;
        let with = |batch: u64| {
            self.at(
                &Setting {
                    batch: batch as f64,
                    ..*setting
                },
                steps,
            )
        };
        let reachable = with(MAX_BATCH)? <= target;
        let enough = |batch| with(batch).is_ok_and(|bound| bound <= target);
        let found = if reachable {
            least(MAX_BATCH, enough)
        } else {
            None
        };
        found.ok_or(Error::Unreachable {
            target,
            limit: MAX_BATCH,
            unit: "tuples in a batch",
        })
    }
}

fn first(mut walk: impl Walk, setting: &Setting, target: f64, limit: u64) -> Option<u64> {
    (1..=limit).find(|&step| {
        walk.step(step, setting.schedule.at(step));
        walk.bound().is_ok_and(|bound| bound <= target)
    })
}

/// The least of `1..=limit` that passes a test which, once passed, stays so.
pub(crate) fn least(limit: u64, passes: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut failed, mut passed) = (0, 1);
    while !passes(passed) {
        if passed >= limit {
            return None;
        }
        (failed, passed) = (passed, passed.saturating_mul(2).min(limit));
    }
    while passed - failed > 1 {
        let middle = failed.midpoint(passed);
        *(if passes(middle) {
            &mut passed
        } else {
            &mut failed
        }) = middle;
    }
    Some(passed)
}
