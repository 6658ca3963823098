//! Tighter bounds, evaluated step by step. All of these may be relied on.
//!
//! They hold for any steps and B tuples with replacement, with or without projection, and also
//! when θ* is on the boundary. They use r = max(|1 − γα|, |1 − γL|), the contraction of an exact
//! gradient step, and whichever optional [`Constants`] are given.

mod deviation;
mod local;
mod mean;

pub(crate) use deviation::{Envelope, Radius};
pub use deviation::{deviation, envelope};
pub use local::LocalCurvature;
pub(crate) use mean::Mean;
pub use mean::mean_squared_error;

use crate::{Constants, Error, KernelClass, RiskBound, Setting, corrected, error::probability};

/// Theorem 2 in mean, with the optimisation error from [`mean_squared_error`].
/// The setting's constants must hold for every data set.
///
/// # Errors
/// As [`mean_squared_error`].
pub fn mean_population_risk(
    setting: &Setting,
    class: &KernelClass,
    steps: u64,
) -> Result<RiskBound, Error> {
    let optimization = setting.excess_risk(mean_squared_error(setting, steps)?)?;
    RiskBound::new(optimization, 2.0 * corrected::mean_uniform_deviation(class))
}

/// Theorem 2 with probability 1 − δ, half of δ going to [`deviation`] and half to
/// [`corrected::uniform_deviation`]. The setting's constants must hold for every data set.
///
/// # Errors
/// As [`deviation`].
pub fn population_risk(
    setting: &Setting,
    class: &KernelClass,
    steps: u64,
    delta: f64,
) -> Result<RiskBound, Error> {
    let half = probability("δ", delta)? / 2.0;
    let optimization = setting.excess_risk(deviation(setting, steps, half)?)?;
    RiskBound::new(
        optimization,
        2.0 * corrected::uniform_deviation(class, half)?,
    )
}

/// r, where the risk's curvature is at least `least_curvature`.
#[inline]
fn contraction(constants: &Constants, least_curvature: f64, gamma: f64) -> f64 {
    (1.0 - gamma * least_curvature).max(gamma * constants.risk_smoothness - 1.0)
}

/// (l − s)(s − μ): the most variance, over ‖e‖², of one tuple's gradient difference between θ
/// and θ*, when the risk has curvature s along e.
#[inline]
fn spread(constants: &Constants, s: f64) -> f64 {
    (constants.smoothness - s) * (s - constants.kernel_convexity)
}
