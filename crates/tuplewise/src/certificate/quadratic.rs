//! The depth of the bowl gᵀΔ + ½ΔᵀHΔ.
//!
//! For the squared loss the bowl is exact, so its depth is the gap.

use super::sum_errors::NewtonStep;

/// ν²/2, since the bowl is lowest at Δ = −H⁻¹g.
pub(super) fn gap(newton: &NewtonStep) -> f64 {
    newton.decrement.powi(2) / 2.0
}
