//! Bounds under a constraint, where the gradient need not vanish at the minimum.
//!
//! For any w, split F(x) into wᵀx and the rest. The gap is at most that of wᵀx on the set, plus the
//! unconstrained gap of the rest, whose gradient is g − w and whose Hessian is that of F. So a w
//! that is chosen with rounding can make a bound loose, and never false.

use tuplewise_core::{Constraint, Region, pack_symmetric, unpack_symmetric};

use crate::linalg::{
    DMatrix, LEAST_SIZE, Rounded, dot, dot_of_sizes, norm, norm_at_most, plus, rounding,
    without_negative_part,
};

/// θ counts as at the edge of a ball past this share of its radius.
const EDGE: f64 = 0.999;
/// The roundings in an entry of a projection on the cone, beside one for each of its terms.
const PACKING_STEPS: usize = 8;

pub(crate) fn is_at_the_edge(theta: &[f64], radius: f64) -> bool {
    norm(theta) > EDGE * radius
}

/// The two parts that a multiplier w leaves.
pub(super) struct Split {
    /// A bound on wᵀθ, less the least wᵀx on the set.
    pub(super) linear_gap: f64,
    /// g − w.
    pub(super) gradient: Rounded,
}

impl Split {
    /// For the bounds with a Hessian, w is the part of g that the constraint holds back.
    pub(super) fn for_hessian(theta: &[f64], gradient: &Rounded, constraint: Constraint) -> Self {
        match constraint.region() {
            Region::Ball { radius } if is_at_the_edge(theta, radius) => {
                let pull = (-dot(&gradient.values, theta)).max(0.0) / dot(theta, theta);
                Self::on_a_ball(theta, gradient, scaled(theta, -pull), radius)
            }
            Region::Cone => Self::on_the_cone(theta, gradient, &gradient.values),
            Region::Everywhere | Region::Ball { .. } => Self::without_multiplier(gradient),
        }
    }

    /// For strong convexity the best w is g − λ(θ − θ⁺), with θ⁺ the projection of θ − g/λ. It is
    /// found without dividing by λ.
    pub(super) fn for_penalty(
        theta: &[f64],
        gradient: &Rounded,
        l2: f64,
        constraint: Constraint,
    ) -> Self {
        let of_the_loss = plus(&gradient.values, -l2, theta);
        match constraint.region() {
            Region::Ball { radius } if norm(&of_the_loss) > l2 * radius => {
                let share = 1.0 - l2 * radius / norm(&of_the_loss);
                Self::on_a_ball(theta, gradient, scaled(&of_the_loss, share), radius)
            }
            Region::Cone => Self::on_the_cone(theta, gradient, &of_the_loss),
            Region::Everywhere | Region::Ball { .. } => Self::without_multiplier(gradient),
        }
    }

    fn without_multiplier(gradient: &Rounded) -> Self {
        Self {
            linear_gap: 0.0,
            gradient: gradient.clone(),
        }
    }

    /// The least wᵀx on the ball is −ρ‖w‖.
    fn on_a_ball(theta: &[f64], gradient: &Rounded, multiplier: Vec<f64>, radius: f64) -> Self {
        let least = -radius * norm_at_most(&multiplier);
        Self::new(theta, gradient, &multiplier, least)
    }

    /// w is `wanted` with its negative eigenvalues set to zero, so the least wᵀx on the cone is 0.
    fn on_the_cone(theta: &[f64], gradient: &Rounded, wanted: &[f64]) -> Self {
        let matrix = without_negative_part(&unpack_symmetric(wanted));
        // That is RRᵀ but for the product's rounding, whose norm is at most this share of the
        // trace. Adding as much to each eigenvalue leaves none negative.
        let side = matrix.nrows();
        let lift = rounding(side + PACKING_STEPS) * matrix.trace() + LEAST_SIZE;
        let identity = pack_symmetric(&DMatrix::identity(side, side));
        Self::new(
            theta,
            gradient,
            &plus(&pack_symmetric(&matrix), lift, &identity),
            0.0,
        )
    }

    /// `least` is at most wᵀx anywhere on the set.
    fn new(theta: &[f64], gradient: &Rounded, multiplier: &[f64], least: f64) -> Self {
        let sizes = dot_of_sizes(multiplier, theta) + least.abs();
        let linear_gap = dot(multiplier, theta) - least + rounding(theta.len() + 3) * sizes;
        Self {
            // Unlike `max`, this keeps a NaN.
            linear_gap: linear_gap.clamp(0.0, f64::INFINITY),
            gradient: gradient.plus(-1.0, multiplier),
        }
    }
}

fn scaled(vector: &[f64], factor: f64) -> Vec<f64> {
    vector.iter().map(|x| factor * x).collect()
}
