//! The paper's proofs with their slips mended. All of these may be relied on.
//!
//! The closed forms use the symbols of the book's Lemma 4.3:
//!
//! ```text
//! c = 2αγ1           Ω = 2βγ1²/(2β−1)               Ξ = 1/(2α) + lΩ
//! c_all = c/(1−β)    c_late = c_all(1 − 2^(β−1))    y = (T+1)^(1−β)
//! ```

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
    /// Ω, a bound on Σ γ_t².
    squares: f64,
    /// 2αlΩ.
    growth: f64,
    /// Ξ, a bound on the late steps' Σ γ_jP_j.
    late_weights: f64,
    c_all: f64,
    c_late: f64,
}

impl Terms {
    fn new(setting: &Setting) -> Self {
        let (alpha, l, gamma, beta) = setting.symbols();
        let squares = 2.0 * beta * gamma * gamma / (2.0 * beta - 1.0);
        let c_all = 2.0 * alpha * gamma / (1.0 - beta);
        Self {
            squares,
            growth: 2.0 * alpha * l * squares,
            late_weights: 1.0 / (2.0 * alpha) + l * squares,
            c_all,
            c_late: -c_all * ((beta - 1.0) * std::f64::consts::LN_2).exp_m1(),
        }
    }
}
