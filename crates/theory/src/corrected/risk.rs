//! Theorem 2: the population excess risk. The setting's constants must hold for every data set.

use std::f64::consts::LN_2;

use super::{deviation_constant, mean_squared_error};
use crate::{
    Error, KernelClass, RiskBound, Setting,
    error::{at_least_one, probability},
};

/// E sup |L_n − L| ≤ R·√(2(V·log(1+κ) + log 2)/κ), for a kernel of range R.
pub fn mean_uniform_deviation(class: &KernelClass) -> f64 {
    class.range() * (2.0 * (class.log_growth() + LN_2) / class.blocks).sqrt()
}

/// With probability 1 − δ, sup |L_n − L| is at most [`mean_uniform_deviation`] plus
/// R·√(log(1/δ)/(2κ)).
///
/// # Errors
/// Unless 0 < δ < 1.
pub fn uniform_deviation(class: &KernelClass, delta: f64) -> Result<f64, Error> {
    let log = -probability("δ", delta)?.ln();
    Ok(mean_uniform_deviation(class) + class.range() * (log / (2.0 * class.blocks)).sqrt())
}

/// Theorem 2 in mean: (l/2)·[`mean_squared_error`] + 2·[`mean_uniform_deviation`].
///
/// # Errors
/// As [`mean_squared_error`]; or if θ* is on the boundary, where
/// [`sharp::mean_population_risk`](crate::sharp::mean_population_risk) applies.
pub fn mean_population_risk(
    setting: &Setting,
    class: &KernelClass,
    steps: u64,
) -> Result<RiskBound, Error> {
    setting.require_interior()?;
    let optimization = 0.5 * setting.constants.smoothness * mean_squared_error(setting, steps)?;
    RiskBound::new(optimization, 2.0 * mean_uniform_deviation(class))
}

/// Theorem 2 with probability 1 − δ: √(D_β·log(2/δ)/(T+1)^β) + 2·[`uniform_deviation`] at δ/2.
///
/// # Errors
/// As [`deviation_constant`], or unless 0 < δ < 1.
pub fn population_risk(
    setting: &Setting,
    class: &KernelClass,
    steps: u64,
    delta: f64,
) -> Result<RiskBound, Error> {
    let log = LN_2 - probability("δ", delta)?.ln();
    let time = (at_least_one("the number of steps", steps)? + 1.0).powf(setting.schedule.decay);
    let optimization = (deviation_constant(setting)? * log / time).sqrt();
    RiskBound::new(optimization, 2.0 * uniform_deviation(class, delta / 2.0)?)
}
