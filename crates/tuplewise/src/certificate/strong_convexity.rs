//! The bound from the gradient and the penalty alone, for any convex kernel on any convex set.
//!
//! F(θ + Δ) ≥ F(θ) + gᵀΔ + (λ/2)‖Δ‖², so the gap is at most the depth of that bowl.

use tuplewise_core::{Constraint, Problem, Region};

use super::bound::{Certificate, Method};
use crate::{
    error::Error,
    linalg::{dot, minus, norm, plus},
};

/// A gradient g, and a bound e on its distance from the true one.
#[derive(Clone, Copy)]
pub(super) struct Gradient<'a> {
    pub(super) computed: &'a [f64],
    pub(super) error: f64,
}

/// The depth of the bowl within the constraint. It is infinite without a penalty.
pub(super) fn gap(theta: &[f64], gradient: Gradient<'_>, l2: f64, constraint: Constraint) -> f64 {
    if l2 == 0.0 {
        return f64::INFINITY;
    }
    match constraint.region() {
        Region::Everywhere => free_depth(gradient, l2),
        Region::Ball { .. } | Region::Cone => projected_depth(theta, gradient, l2, constraint),
    }
}

/// (‖g‖ + e)²/(2λ).
fn free_depth(gradient: Gradient<'_>, l2: f64) -> f64 {
    (norm(gradient.computed) + gradient.error).powi(2) / (2.0 * l2)
}

/// gᵀ(θ − θ⁺) − (λ/2)‖θ − θ⁺‖² + e(‖θ − θ⁺‖ + e/λ), with θ⁺ the projection of θ − g/λ.
fn projected_depth(theta: &[f64], gradient: Gradient<'_>, l2: f64, constraint: Constraint) -> f64 {
    let Gradient { computed, error } = gradient;
    let mut lowest = plus(theta, -l2.recip(), computed);
    constraint.project(&mut lowest);
    let step = minus(theta, &lowest);
    let depth = dot(computed, &step) - 0.5 * l2 * dot(&step, &step);
    // A projection does not expand, so the true gradient's θ⁺ is within e/λ of this one.
    let longest_true_step = norm(&step) + error / l2;
    depth + error * longest_true_step
}

/// The certificate for a `gradient` that was summed over all the problem's tuples.
pub(crate) fn from_exact_gradient(
    problem: &Problem<'_>,
    theta: &[f64],
    gradient: &[f64],
) -> Certificate {
    // Under a tiny λ, θ − g/λ is so far out that its projection is mostly rounding. That is the
    // same as an error in the last digits of g.
    let gradient = Gradient {
        computed: gradient,
        error: f64::EPSILON * gradient.len() as f64 * norm(gradient),
    };
    let gap = gap(theta, gradient, problem.l2(), problem.constraint());
    Certificate::sure(gap, Method::StrongConvexity)
}

/// Certifies a feasible `theta` for any problem whose kernel is convex, by visiting all its tuples.
///
/// # Errors
/// If `theta` has the wrong length or is not finite.
pub fn certify(problem: &Problem<'_>, theta: &[f64], tolerance: f64) -> Result<Certificate, Error> {
    let gradient = problem.gradient(theta)?;
    Ok(from_exact_gradient(problem, theta, &gradient).against(tolerance))
}
