//! The formulas exactly as the paper and its supplement print them.
//!
//! Several are false at finite t. Each says whether it may be relied on; E1 to E11 are the
//! errata of the manual, and each has a test that computes a counterexample.

use crate::{
    Error, KernelClass, RiskBound, Schedule, Setting, WeightSums,
    azuma::Tails,
    error::{at_least_one, finite, in_range, probability},
    magnitude::{Magnitude, exp, power},
};

/// C₁ if β < 1, and C₂ if β = 1: the constant of Proposition 2.
///
/// ```text
/// C₁ = γ1·l·2^(β−1)·(1/(2α) + lγ1²/(2β−1))
/// C₂ = 2^(αγ1)·l·exp(2αlγ1²)·γ1²/(2αγ1 − 1)
/// ```
///
/// **Reliable as t → ∞**, where the mean excess risk is at most σ²C/t^β plus smaller terms.
/// It is no bound at a given t.
///
/// # Errors
/// Unless ½ < β < 1, or β = 1 and 2αγ1 > 1; or on overflow.
pub fn rate_constant(setting: &Setting) -> Result<f64, Error> {
    setting.require_rate()?;
    let (alpha, l, gamma, beta) = setting.symbols();
    if beta < 1.0 {
        let bracket = 1.0 / (2.0 * alpha) + l * gamma * gamma / (2.0 * beta - 1.0);
        finite(gamma * l * 2f64.powf(beta - 1.0) * bracket)
    } else {
        let rest = l * gamma * gamma / (2.0 * alpha * gamma - 1.0);
        (power(2.0, alpha * gamma) * exp(2.0 * alpha * l * gamma * gamma) * rest).value()
    }
}

/// The leading term of Proposition 2: σ²C₁/T^β, or σ²C₂/(T+1).
///
/// **Reliable only as T → ∞.** At a finite T the excess risk can be hundreds of times larger.
///
/// # Errors
/// As [`rate_constant`]; or if θ* is on the boundary, or `steps` is 0.
pub fn excess_risk_rate(setting: &Setting, steps: u64) -> Result<f64, Error> {
    setting.require_interior()?;
    let (t, beta) = (
        at_least_one("the number of steps", steps)?,
        setting.schedule.decay,
    );
    let divisor = if beta < 1.0 { t.powf(beta) } else { t + 1.0 };
    finite(setting.gradient_variance() * rate_constant(setting)? / divisor)
}

/// The finite-t bound on a_{T+1}: the last lines of §1.1 and §1.2, before the o(·).
///
/// **Not reliable.** For β < 1 both terms are false (E2 to E4), and for β = 1 the proof gives
/// 2^(2αγ1) where 2^(αγ1) is printed. Use [`corrected::mean_squared_error`](crate::corrected::mean_squared_error).
///
/// # Errors
/// Unless ½ < β ≤ 1, t0 = 0, lγ1 ≤ 1 and, for β = 1, 2αγ1 > 1; or on overflow.
pub fn mean_squared_error(setting: &Setting, steps: u64) -> Result<f64, Error> {
    setting.require_paper_schedule()?;
    let t = at_least_one("the number of steps", steps)?;
    let (alpha, l, gamma, beta) = setting.symbols();
    let growth = 2.0 * alpha * l * gamma * gamma;
    let (start, noise) = if beta < 1.0 {
        let half = (t + 1.0).powf(1.0 - beta) / (2.0 * (1.0 - beta));
        let growth = growth / (2.0 * beta - 1.0);
        let squares = 2.0 * beta * gamma * gamma / (2.0 * beta - 1.0);
        let late = gamma * (2.0 / t).powf(beta) * (1.0 / (2.0 * alpha) + l * squares);
        let noise = exp(growth - 2.0 * alpha * half) * squares + Magnitude::of(late);
        (exp(growth - 2.0 * alpha * gamma * half), noise)
    } else {
        let c = 2.0 * alpha * gamma;
        let rest = gamma * gamma / ((c - 1.0) * (t + 1.0));
        (
            exp(2.0 * growth) * power(t + 1.0, -c),
            power(2.0, alpha * gamma) * exp(growth) * rest,
        )
    };
    let a_1 = setting.constants.initial_squared_error;
    (start * a_1 + noise * (2.0 * setting.gradient_variance())).value()
}

/// η as the main text prints it: γ1 if β = 1, else 0.
///
/// **Not reliable** unless β < 1 or γ1 = 1 (E1). Use [`Schedule::eta`].
///
/// # Errors
/// Unless ½ < β ≤ 1.
pub fn eta(schedule: Schedule) -> Result<f64, Error> {
    schedule.require_decay()?;
    Ok(if schedule.decay == 1.0 {
        schedule.step_size
    } else {
        0.0
    })
}

/// Bounds on P(S₁ ≥ ε), P(S₂ ≥ ε) and P(S₃ ≥ ε), with the exact [`WeightSums`].
///
/// **The first two are reliable.** The third lacks l², and is false if l > 1 (E6).
/// Use [`corrected::azuma_tails`](crate::corrected::azuma_tails).
///
/// # Errors
/// Unless ε > 0, lγ_t ≤ 1, θ* is interior, and M and M1 are given.
pub fn azuma_tails(setting: &Setting, steps: u64, epsilon: f64) -> Result<[f64; 3], Error> {
    Tails::new(setting, steps, 1.0)?.at(epsilon)
}

/// A bound on ‖e_{T+1}‖² with probability 1 − δ: recursion (4) plus the ε at which the three
/// [`azuma_tails`] at ε/3 add up to δ.
///
/// **Proven only if l ≤ 1**, since it uses the third tail (E6).
/// Use [`corrected::deviation`](crate::corrected::deviation).
///
/// # Errors
/// As [`azuma_tails`], or unless 0 < δ < 1.
pub fn deviation(setting: &Setting, steps: u64, delta: f64) -> Result<f64, Error> {
    Tails::new(setting, steps, 1.0)?.union_bound(delta)
}

/// The closed forms of §3.1 (β < 1) and §3.2 (β = 1, in three cases of 4αγ1).
///
/// **For β < 1, not reliable** (E5). **For β = 1, reliable**, and the printed condition
/// γ1 < 1/(2l), which no problem meets, is not needed (E10).
///
/// # Errors
/// As [`mean_squared_error`].
pub fn weight_sums(setting: &Setting, steps: u64) -> Result<WeightSums, Error> {
    setting.require_paper_schedule()?;
    let t = at_least_one("the number of steps", steps)?;
    let (alpha, l, gamma, beta) = setting.symbols();
    let (c, growth) = (4.0 * alpha * gamma, 4.0 * alpha * l * gamma * gamma);
    let (fourth, second) = if beta < 1.0 {
        let half = (t + 1.0).powf(1.0 - beta) / (2.0 * (1.0 - beta));
        let early = exp(growth / (2.0 * beta - 1.0) - c * half);
        let late = gamma * (2.0 / t).powf(beta);
        let bracket = 1.0 / (2.0 * alpha) + 2.0 * l * beta / (2.0 * beta - 1.0);
        (
            early * (4.0 * beta / (4.0 * beta - 1.0) * gamma.powi(4)) + power(late * bracket, 2.0),
            early * (8.0 * beta / (2.0 * beta - 1.0) * gamma * gamma) + Magnitude::of(late / alpha),
        )
    } else {
        let common = exp(2.0 * growth) * power(2.0, c);
        let by_case = match c.total_cmp(&3.0) {
            std::cmp::Ordering::Less => power(t + 1.0, -c) * ((4.0 - c) / (3.0 - c)),
            std::cmp::Ordering::Equal => power(t + 1.0, -3.0) * (1.0 + t.ln()),
            std::cmp::Ordering::Greater => power(t + 1.0, -3.0) * (c - 3.0).recip(),
        };
        (
            common * by_case * gamma.powi(4),
            common * (4.0 * gamma * gamma / ((c - 1.0) * (t + 1.0))),
        )
    };
    Ok(WeightSums {
        fourth: fourth.value()?,
        second: second.value()?,
    })
}

/// Proposition 3: E sup |L_n − L| ≤ 2M_Θ·√(2V·log(1+κ)/κ).
///
/// **Reliable for a kernel of one sign**, where it is above
/// [`corrected::mean_uniform_deviation`](crate::corrected::mean_uniform_deviation).
pub fn mean_uniform_deviation(class: &KernelClass) -> f64 {
    2.0 * class.bound() * (2.0 * class.log_growth() / class.blocks).sqrt()
}

/// Inequality (8): with probability 1 − δ, sup |L_n − L| is at most Proposition 3's bound plus
/// M_Θ·√(log(1/δ)/κ).
///
/// **Reliable for a kernel of one sign**, and false for one of both signs (E8).
///
/// # Errors
/// Unless 0 < δ < 1.
pub fn uniform_deviation(class: &KernelClass, delta: f64) -> Result<f64, Error> {
    let log = -probability("δ", delta)?.ln();
    finite(mean_uniform_deviation(class) + class.bound() * (log / class.blocks).sqrt())
}

/// Theorem 2 in mean, for θ_t with t = T + 1: Cσ²/t^β plus twice Proposition 3's bound.
///
/// **Not reliable**: it drops the o(·) term of Proposition 2 (E7).
///
/// # Errors
/// As [`rate_constant`], or if θ* is on the boundary.
pub fn mean_population_risk(
    setting: &Setting,
    class: &KernelClass,
    steps: u64,
) -> Result<RiskBound, Error> {
    setting.require_interior()?;
    let time = (at_least_one("the number of steps", steps)? + 1.0).powf(setting.schedule.decay);
    let optimization = rate_constant(setting)? * setting.gradient_variance() / time;
    RiskBound::new(optimization, 2.0 * mean_uniform_deviation(class))
}

/// Inequality (7), Theorem 2 with probability 1 − δ. The paper gives no formula for D_β, so the
/// caller supplies it as `deviation_constant`.
///
/// **Reliable only for a kernel of one sign** (E8), and with a valid D_β such as
/// [`corrected::deviation_constant`](crate::corrected::deviation_constant).
///
/// # Errors
/// As [`mean_population_risk`], or unless 0 < δ < 1 and D_β ≥ 0.
pub fn population_risk(
    setting: &Setting,
    class: &KernelClass,
    steps: u64,
    delta: f64,
    deviation_constant: f64,
) -> Result<RiskBound, Error> {
    probability("δ", delta)?;
    in_range(
        "D_β",
        deviation_constant,
        "at least 0",
        deviation_constant >= 0.0,
    )?;
    let mean = mean_population_risk(setting, class, steps)?.optimization;
    let time = (steps as f64 + 1.0).powf(setting.schedule.decay);
    let spread = (deviation_constant * (2f64.ln() - delta.ln()) / time).sqrt();
    RiskBound::new(mean + spread, 2.0 * uniform_deviation(class, delta / 4.0)?)
}
