//! The bound from the gradient and the penalty alone, for any convex kernel on any convex set.
//!
//! F(θ + Δ) ≥ F(θ) + gᵀΔ + (λ/2)‖Δ‖², so the gap is at most the depth of that bowl.

use tuplewise_core::{Constraint, Region};

use super::multiplier::Split;
use crate::linalg::{Rounded, norm_at_most};

/// A gradient g, and all that is known of its distance from the true one.
#[derive(Clone, Copy)]
pub(super) struct Gradient<'a> {
    pub(super) computed: &'a Rounded,
    /// A bound on the norm of what it is off beside the rounding of its entries.
    pub(super) error: f64,
}

impl Gradient<'_> {
    /// e, a bound on the whole distance.
    fn whole_error(self) -> f64 {
        self.error + norm_at_most(&self.computed.errors)
    }

    /// A bound on the norm of the true one.
    pub(super) fn length(self) -> f64 {
        norm_at_most(&self.computed.values) + self.whole_error()
    }
}

/// The depth of the bowl within the constraint. It is infinite without a penalty.
pub(super) fn gap(theta: &[f64], gradient: Gradient<'_>, l2: f64, constraint: Constraint) -> f64 {
    let split = Split::for_penalty(theta, gradient.computed, l2, constraint);
    let rest = Gradient {
        computed: &split.gradient,
        ..gradient
    };
    split.linear_gap + depth(theta, rest.length(), l2, constraint)
}

/// The least that [`gap`] can give, however small the computed gradient is.
pub(super) fn floor(theta: &[f64], gradient: Gradient<'_>, l2: f64, constraint: Constraint) -> f64 {
    depth(theta, gradient.whole_error(), l2, constraint)
}

/// The most that the bowl falls from a gradient of this `length`. Across a ball it falls no further
/// than its tangent, which keeps a faint penalty from magnifying the gradient's error. With no
/// penalty at all, no fit has a certificate.
fn depth(theta: &[f64], length: f64, l2: f64, constraint: Constraint) -> f64 {
    match constraint.region() {
        Region::Ball { radius } if l2 > 0.0 => {
            let longest_move = norm_at_most(theta) + radius;
            free_depth(length, l2).min(length * longest_move)
        }
        Region::Everywhere | Region::Ball { .. } | Region::Cone => free_depth(length, l2),
    }
}

/// ‖g‖²/(2λ), for a gradient of this `length`.
fn free_depth(length: f64, l2: f64) -> f64 {
    0.5 * length * length / l2
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The true gradient may be the whole error, along θ. The minimum is then opposite θ on the ball.
    #[test]
    fn on_a_ball_an_error_counts_for_the_fall_across_it_and_no_more() {
        const RADIUS: f64 = 3.0;
        const ERROR: f64 = 1e-3;
        let computed = Rounded {
            values: vec![0.0; 2],
            errors: vec![0.0; 2],
        };
        let gradient = Gradient {
            computed: &computed,
            error: ERROR,
        };
        let bound = gap(&[RADIUS, 0.0], gradient, 1e-20, Constraint::Ball(RADIUS));
        let true_gap = 2.0 * RADIUS * ERROR;
        assert!((true_gap..1.000_001 * true_gap).contains(&bound), "{bound}");
    }
}
