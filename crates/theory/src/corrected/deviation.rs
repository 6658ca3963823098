//! Bounds in probability from Azuma's inequality.

use std::f64::consts::{E, LN_2};

use super::Terms;
use crate::{
    Error, Setting, WeightSums,
    azuma::{Tails, Weights},
    error::{at_least_one, finite, probability},
    magnitude::{Magnitude, exp, power},
    published,
    walk::Walk,
};

/// The exact sums, in O(T).
///
/// # Errors
/// Unless lγ_t ≤ 1; or past [`MAX_STEPS`](crate::MAX_STEPS).
pub fn weight_sums(setting: &Setting, steps: u64) -> Result<WeightSums, Error> {
    WeightSums::exact(setting, steps)
}

/// Closed forms above [`weight_sums`]. For β = 1 they are the printed ones. For β < 1, with
/// E = exp(4αlΩ − 2c_late·y) and g = γ1(2/T)^β:
///
/// ```text
/// Σ γ_j⁴P_j² ≤ E·4βγ1⁴/(4β−1) + g³Ξ        Σ γ̃_j²P_j² ≤ E·Ω + g·Ξ
/// ```
///
/// # Errors
/// Unless ½ < β ≤ 1, t0 = 0, lγ1 ≤ 1 and, for β = 1, 2αγ1 > 1; or on overflow.
pub fn closed_weight_sums(setting: &Setting, steps: u64) -> Result<WeightSums, Error> {
    setting.require_paper_schedule()?;
    let (_, _, gamma, beta) = setting.symbols();
    if beta == 1.0 {
        return published::weight_sums(setting, steps);
    }
    let t = at_least_one("the number of steps", steps)?;
    let Terms {
        squares,
        growth,
        late_weights,
        c_late,
        ..
    } = Terms::new(setting);
    let early = exp(2.0 * (growth - c_late * (t + 1.0).powf(1.0 - beta)));
    let late = gamma * (2.0 / t).powf(beta);
    let fourths = 4.0 * beta * gamma.powi(4) / (4.0 * beta - 1.0);
    Ok(WeightSums {
        fourth: (early * fourths + power(late, 3.0) * late_weights).value()?,
        second: (early * squares + Magnitude::of(late * late_weights)).value()?,
    })
}

/// Bounds on the probability that S₁, S₂ or S₃ is at least ε. The same hold for −S₁, −S₂, −S₃.
///
/// ```text
/// exp(−ε²/(4M⁴·Σγ⁴P²))    exp(−ε²/(8M1²(2lM1+M)²·Σγ̃²P²))    exp(−ε²/(8l²M²M1²·Σγ⁴P²))
/// ```
///
/// # Errors
/// Unless ε > 0, lγ_t ≤ 1, θ* is interior, and M and M1 are given.
pub fn azuma_tails(setting: &Setting, steps: u64, epsilon: f64) -> Result<[f64; 3], Error> {
    Tails::new(setting, steps, setting.constants.smoothness.powi(2))?.at(epsilon)
}

/// A bound on ‖e_{T+1}‖² with probability 1 − δ, from the three martingales merged into one:
///
/// ```text
/// â + W·√(Q·log(1/δ)/2),    W = 2γM² + 4MM1 + 8lM1²,    Q = Σ γ_j²P_j²
/// ```
///
/// â is [`recursion`](super::recursion), and γ is the first step.
///
/// # Errors
/// Unless 0 < δ < 1, lγ_t ≤ 1, θ* is interior, and M and M1 are given; or past
/// [`MAX_STEPS`](crate::MAX_STEPS).
pub fn deviation(setting: &Setting, steps: u64, delta: f64) -> Result<f64, Error> {
    Merged::new(setting, delta)?.after(setting, steps)?.bound()
}

pub(crate) struct Merged<'a> {
    weights: Weights<'a>,
    /// W·√(log(1/δ)/2).
    width: f64,
}

impl<'a> Merged<'a> {
    pub(crate) fn new(setting: &'a Setting, delta: f64) -> Result<Self, Error> {
        let log = -probability("δ", delta)?.ln();
        let width = increment_range(setting)? * (log / 2.0).sqrt();
        Ok(Self {
            weights: Weights::new(setting)?,
            width,
        })
    }
}

impl Walk for Merged<'_> {
    #[inline]
    fn step(&mut self, step: u64, step_size: f64) {
        self.weights.step(step, step_size);
    }

    fn bound(&self) -> Result<f64, Error> {
        finite(self.weights.bound()? + self.width * self.weights.undamped.sqrt())
    }
}

/// W: the merged martingale's increment at step j lies in an interval of length W·γ_jP_j.
fn increment_range(setting: &Setting) -> Result<f64, Error> {
    setting.require_interior()?;
    let (m, m1) = (setting.noise_bound()?, setting.error_bound()?);
    let (gamma, l) = (setting.schedule.at(1), setting.constants.smoothness);
    Ok(2.0 * gamma * m * m + 4.0 * m * m1 + 8.0 * l * m1 * m1)
}

/// D_β, for which the paper gives no formula. With probability 1 − δ/2 the empirical excess risk
/// of θ_t, t ≥ 2, is at most √(D_β·log(2/δ)/t^β).
///
/// ```text
/// D_β = (l²/4)·[W√(D_Q/2) + D_a/√(log 2)]²
/// β < 1:  D_Q = 3^β·γ1·Ξ + Ω·exp(4αlΩ)·peak(2c_late)
///         peak(x) = (p/(e·x))^p,  p = β/(1−β)
///         D_a = a_1·exp(2αlΩ + c_all)·peak(c_all)
///               + 2M²[3^β·γ1·Ξ + Ω·exp(2αlΩ)·peak(c_late)]
/// β = 1:  D_Q = γ1²·4^c·exp(4αlγ1²)/(2c−1)
///         D_a = a_1·exp(4αlγ1²) + 2^(c+1)M²γ1²·exp(2αlγ1²)/(c−1)
/// ```
///
/// # Errors
/// As [`closed_weight_sums`]; or unless θ* is interior, and M and M1 are given.
pub fn deviation_constant(setting: &Setting) -> Result<f64, Error> {
    setting.require_paper_schedule()?;
    let (range, m) = (increment_range(setting)?, setting.noise_bound()?);
    let (alpha, l, gamma, beta) = setting.symbols();
    let (d_q, start, noise) = if beta < 1.0 {
        let Terms {
            squares,
            growth,
            late_weights,
            c_all,
            c_late,
        } = Terms::new(setting);
        // G(x) is the supremum over t of t^β·exp(−x·t^(1−β)).
        let p = beta / (1.0 - beta);
        let peak = |x: f64| power(p / (E * x), p);
        let late = power(3.0, beta) * (gamma * late_weights);
        (
            late + exp(2.0 * growth) * peak(2.0 * c_late) * squares,
            exp(growth + c_all) * peak(c_all),
            late + exp(growth) * peak(c_late) * squares,
        )
    } else {
        let (c, growth) = (2.0 * alpha * gamma, 2.0 * alpha * l * gamma * gamma);
        (
            power(4.0, c) * exp(2.0 * growth) * (gamma * gamma / (2.0 * c - 1.0)),
            exp(2.0 * growth),
            power(2.0, c) * exp(growth) * (gamma * gamma / (c - 1.0)),
        )
    };
    let d_a = start * setting.constants.initial_squared_error + noise * (2.0 * m * m);
    let bracket = (d_q * 0.5).powf(0.5) * range + d_a * LN_2.sqrt().recip();
    (bracket * (l / 2.0)).powf(2.0).value()
}
