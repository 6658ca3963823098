//! The depth of the quadratic model Q(Δ) = gᵀΔ + ½ΔᵀHΔ.
//!
//! For the squared loss Q is exact, so its depth is the gap.

use super::sum_errors::NewtonStep;

/// ν²/2, since Q is least at Δ = −H⁻¹g.
pub(super) fn gap(newton: &NewtonStep) -> f64 {
    newton.decrement.powi(2) / 2.0
}
