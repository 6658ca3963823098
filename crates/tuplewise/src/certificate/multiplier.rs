//! Bounds from the Hessian under a constraint, where the gradient need not vanish at the minimum.
//!
//! For any w, split F(x) into wᵀx and the rest. The gap is at most that of wᵀx on the set, plus the
//! unconstrained gap of the rest, whose gradient is g − w and whose Hessian is that of F.

use tuplewise_core::{Constraint, Region};

use crate::linalg::{dot, minus, norm, plus};

/// θ counts as at the edge of a ball past this share of its radius.
const EDGE: f64 = 0.999;

pub(crate) fn is_at_the_edge(theta: &[f64], radius: f64) -> bool {
    norm(theta) > EDGE * radius
}

/// The two parts that a multiplier w leaves.
pub(super) struct Split {
    /// wᵀθ, less the least wᵀx on the set.
    pub(super) linear_gap: f64,
    /// g − w.
    pub(super) gradient: Vec<f64>,
}

impl Split {
    /// Takes for w the part of the gradient that the constraint holds back.
    pub(super) fn new(theta: &[f64], gradient: &[f64], constraint: Constraint) -> Self {
        match constraint.region() {
            Region::Ball { radius } if is_at_the_edge(theta, radius) => {
                Self::at_the_edge_of_a_ball(theta, gradient, radius)
            }
            Region::Cone => Self::on_the_cone(theta, gradient),
            Region::Everywhere | Region::Ball { .. } => Self {
                linear_gap: 0.0,
                gradient: gradient.to_vec(),
            },
        }
    }

    /// w = −cθ is the part of g that points to the centre. The least wᵀx on the ball is −ρ‖w‖, so
    /// the linear gap is c‖θ‖(ρ − ‖θ‖).
    fn at_the_edge_of_a_ball(theta: &[f64], gradient: &[f64], radius: f64) -> Self {
        let pull = (-dot(gradient, theta)).max(0.0) / dot(theta, theta);
        let length = norm(theta);
        Self {
            linear_gap: pull * length * (radius - length).max(0.0),
            gradient: plus(gradient, pull, theta),
        }
    }

    /// w is g with its negative eigenvalues set to zero, so the least wᵀx on the cone is 0.
    fn on_the_cone(theta: &[f64], gradient: &[f64]) -> Self {
        let mut multiplier = gradient.to_vec();
        Constraint::PositiveSemidefinite.project(&mut multiplier);
        Self {
            linear_gap: dot(&multiplier, theta).max(0.0),
            gradient: minus(gradient, &multiplier),
        }
    }
}
