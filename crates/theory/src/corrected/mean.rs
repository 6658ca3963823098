//! Bounds on a_{T+1} = E‖θ_{T+1} − θ*‖² from recursion (4).

use statrs::function::gamma::ln_gamma;

use super::Terms;
use crate::{
    Error, Setting,
    error::at_least_one,
    inverse::least,
    magnitude::{Magnitude, exp, power},
    walk::{Recursion, Walk},
};

/// Recursion (4), run for T steps: a_{t+1} ≤ (1 − 2αγ_t(1 − lγ_t))·a_t + 2γ_t²σ².
///
/// Where lγ_t > 1 the printed form is false (E9), and L takes the place of α.
///
/// # Errors
/// Past [`MAX_STEPS`](crate::MAX_STEPS), or on overflow.
pub fn recursion(setting: &Setting, steps: u64) -> Result<f64, Error> {
    Recursion::new(setting).after(setting, steps)?.bound()
}

/// A closed form above [`recursion`]. For ½ < β ≤ 1, t0 = 0 and lγ1 ≤ 1 it is the paper's, mended:
///
/// ```text
/// β < 1:  a_1·exp(2αlΩ − c_all·(y−1)) + 2σ²[Ω·exp(2αlΩ − c_late·y) + γ1(2/T)^β·Ξ]
/// β = 1:  a_1·exp(4αlγ1²)/(T+1)^c + 2^(c+1)σ²γ1²·exp(2αlγ1²)/((c−1)(T+1))
/// ```
///
/// For other schedules it is [`mean_squared_error_any_schedule`].
///
/// # Errors
/// If β = 1 and 2αγ1 ≤ 1; as the form for any schedule, where that is used; or on overflow.
pub fn mean_squared_error(setting: &Setting, steps: u64) -> Result<f64, Error> {
    if setting.require_paper_schedule().is_err() {
        return mean_squared_error_any_schedule(setting, steps);
    }
    let t = at_least_one("the number of steps", steps)?;
    let (alpha, l, gamma, beta) = setting.symbols();
    let (start, noise) = if beta < 1.0 {
        let Terms {
            squares,
            growth,
            late_weights,
            c_all,
            c_late,
        } = Terms::new(setting);
        let y_less_one = ((1.0 - beta) * t.ln_1p()).exp_m1();
        let late = Magnitude::of(gamma * (2.0 / t).powf(beta) * late_weights);
        (
            exp(growth - c_all * y_less_one),
            exp(growth - c_late * (y_less_one + 1.0)) * squares + late,
        )
    } else {
        let (c, growth) = (2.0 * alpha * gamma, 2.0 * alpha * l * gamma * gamma);
        let rest = gamma * gamma / ((c - 1.0) * (t + 1.0));
        (
            exp(2.0 * growth) * power(t + 1.0, -c),
            power(2.0, c) * exp(growth) * rest,
        )
    };
    let a_1 = setting.constants.initial_squared_error;
    (start * a_1 + noise * (2.0 * setting.gradient_variance())).value()
}

/// A closed form above [`recursion`] for any γ1, β and t0.
///
/// At a step s with c_s = 2α(1 − lγ_s) > h = β(s+t0)^(β−1)/γ1, let K = 2σ²/(c_s − h). Then Kγ_t
/// is a supersolution of (4), so for t ≥ s and any bound A_s on a_s,
///
/// ```text
/// a_t ≤ Kγ_t + max(A_s − Kγ_s, 0)·exp(−c_s·∫_s^t γ_u du)
/// ```
///
/// This takes the best s of a geometric grid, each giving the next its A_s, in O(log T).
///
/// # Errors
/// If no s up to T + 1 qualifies, as when β = 1 and 2αγ1 ≤ 1; or on overflow.
pub fn mean_squared_error_any_schedule(setting: &Setting, steps: u64) -> Result<f64, Error> {
    at_least_one("the number of steps", steps)?;
    setting.require_large_steps()?;
    let (schedule, end) = (setting.schedule, steps.saturating_add(1));
    let (alpha, l, ..) = setting.symbols();
    let contraction = |s: u64| 2.0 * alpha * (1.0 - l * schedule.at(s));
    let carry = |from: u64, bound: Magnitude, to: u64| {
        let margin = contraction(from) - schedule.eta_at(from);
        let level = Magnitude::of(2.0 * setting.gradient_variance() / margin);
        let forgotten = exp(-contraction(from) * schedule.integral(1, from, to));
        level * schedule.at(to) + bound.excess_over(level * schedule.at(from)) * forgotten
    };

    let first = least(end, |s| contraction(s) > schedule.eta_at(s));
    let mut s = first.ok_or(Error::TooEarly { steps })?;
    let mut bound = without_contraction(setting, s);
    let mut best = carry(s, bound, end);
    while let Some(next) = s.checked_add(s.div_ceil(2)).filter(|&next| next <= end) {
        bound = carry(s, bound, next).min(without_contraction(setting, next));
        s = next;
        best = best.min(carry(s, bound, end));
    }
    best.value()
}

/// A bound on a_s that lets no step contract: G·(a_1 + 2σ²Σγ_j²), over j < s.
///
/// A step with lγ_j > 1 has a factor of at most 2(lγ_j)², and G is the product of those.
fn without_contraction(setting: &Setting, s: u64) -> Magnitude {
    let (schedule, (_, l, gamma, beta)) = (setting.schedule, setting.symbols());
    let start = Magnitude::of(setting.constants.initial_squared_error);
    if s == 1 {
        return start;
    }
    let long = least(s, |j| l * schedule.at(j) <= 1.0).unwrap_or(s) as f64 - 1.0;
    let log_times = ln_gamma(long + schedule.offset + 1.0) - ln_gamma(schedule.offset + 1.0);
    let growth = power(2.0 * (l * gamma).powi(2), long) * exp(-2.0 * beta * log_times);
    let squares = schedule.at(1).powi(2) + schedule.integral(2, 1, s - 1);
    growth * (start + Magnitude::of(2.0 * setting.gradient_variance() * squares))
}
