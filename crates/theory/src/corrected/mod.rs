//! The paper's proofs with their slips mended. All of these may be relied on.
//!
//! The closed forms use c = 2αγ1, S = 2βγ1²/(2β−1), w = 1/(2α) + lS, k0 = c/(1−β),
//! k = k0(1 − 2^(β−1)) and y = (T+1)^(1−β).

mod deviation;
mod mean;
mod risk;

pub(crate) use deviation::Merged;
pub use deviation::{azuma_tails, closed_weight_sums, deviation, deviation_constant, weight_sums};
pub use mean::{mean_squared_error, mean_squared_error_any_schedule, recursion};
pub use risk::{mean_population_risk, mean_uniform_deviation, population_risk, uniform_deviation};

use crate::Setting;

/// The abbreviations of the closed forms for β < 1.
struct Terms {
    /// S, a bound on Σ γ_t².
    squares: f64,
    /// 2αlS.
    growth: f64,
    w: f64,
    k0: f64,
    k: f64,
}

impl Terms {
    fn new(setting: &Setting) -> Self {
        let (alpha, l, gamma, beta) = setting.symbols();
        let squares = 2.0 * beta * gamma * gamma / (2.0 * beta - 1.0);
        let k0 = 2.0 * alpha * gamma / (1.0 - beta);
        Self {
            squares,
            growth: 2.0 * alpha * l * squares,
            w: 1.0 / (2.0 * alpha) + l * squares,
            k0,
            k: -k0 * ((beta - 1.0) * std::f64::consts::LN_2).exp_m1(),
        }
    }
}
