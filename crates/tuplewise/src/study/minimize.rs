//! The minimiser of a smooth convex function, by methods that share nothing with SGD.

use tuplewise_core::Constraint;

use crate::{
    error::{Error, Remedy},
    linalg::{DMatrix, DVector, Eigen, dot, minus, norm, plus, regular_inverse},
};

/// Either method takes far fewer steps wherever there is a minimum.
const NEWTON_STEPS: usize = 200;
const PROJECTED_STEPS: usize = 20_000;
/// Newton's method ends when a step promises under this share of the value, or moves θ by under
/// this share of itself.
const LAST_GAIN: f64 = 1e-13;
const LAST_NEWTON_MOVE: f64 = 1e-10;
/// Under this share of the value, a gain is too small for the values to confirm, and a full step
/// is safe.
const UNSEEN_GAIN: f64 = 1e-9;
/// A step must gain this share of what its slope promises (Armijo), and be at least this share of
/// Newton's.
const SUFFICIENT_GAIN: f64 = 0.1;
const LEAST_SHARE: f64 = 1e-12;
/// The projected method ends when a step moves θ by under this share of itself.
const LAST_PROJECTED_MOVE: f64 = 1e-9;

/// An objective with exact derivatives.
pub(super) trait Smooth {
    fn value(&self, theta: &[f64]) -> Result<f64, Error>;
    fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, Error>;
    fn hessian(&self, theta: &[f64]) -> Result<DMatrix<f64>, Error>;
}

pub(super) struct Minimum {
    pub(super) theta: Vec<f64>,
    pub(super) is_on_the_boundary: bool,
}

pub(super) fn minimize(
    objective: &dyn Smooth,
    constraint: Constraint,
    start: Vec<f64>,
) -> Result<Minimum, Error> {
    let free = newton(objective, start)?;
    let mut theta = free.clone();
    constraint.project(&mut theta);
    let is_on_the_boundary = theta != free;
    if is_on_the_boundary {
        theta = accelerated(objective, constraint, theta)?;
    }
    Ok(Minimum {
        theta,
        is_on_the_boundary,
    })
}

fn no_minimum() -> Error {
    Error::Limit(format!(
        "no minimum was found, as happens on separable data without a penalty; {}",
        Remedy::RaisePenalty
    ))
}

fn newton(objective: &dyn Smooth, mut theta: Vec<f64>) -> Result<Vec<f64>, Error> {
    let mut value = objective.value(&theta)?;
    for _ in 0..NEWTON_STEPS {
        let gradient = objective.gradient(&theta)?;
        let step =
            regular_inverse(&objective.hessian(&theta)?) * DVector::from_column_slice(&gradient);
        let step = step.as_slice();
        let promised = dot(step, &gradient);
        if promised <= LAST_GAIN * value.abs() || norm(step) <= LAST_NEWTON_MOVE * norm(&theta) {
            return Ok(minus(&theta, step));
        }
        (theta, value) = backtrack(objective, &theta, value, step, promised)?;
    }
    Err(no_minimum())
}

/// θ less the longest of `step`, its half, its quarter, … that gains enough, and the value there.
fn backtrack(
    objective: &dyn Smooth,
    theta: &[f64],
    value: f64,
    step: &[f64],
    promised: f64,
) -> Result<(Vec<f64>, f64), Error> {
    let is_unseen = promised <= UNSEEN_GAIN * value.abs();
    let mut share = 1.0;
    while share >= LEAST_SHARE {
        let moved = plus(theta, -share, step);
        let lower = objective.value(&moved)?;
        if is_unseen || lower <= value - SUFFICIENT_GAIN * share * promised {
            return Ok((moved, lower));
        }
        share /= 2.0;
    }
    Err(no_minimum())
}

/// Nesterov's projected gradient method, restarted whenever its momentum points uphill.
fn accelerated(
    objective: &dyn Smooth,
    constraint: Constraint,
    mut theta: Vec<f64>,
) -> Result<Vec<f64>, Error> {
    let mut curvature = Eigen::of(&objective.hessian(&theta)?).values.max();
    // Each step is taken from here, which is ahead of θ by some of its momentum.
    let mut ahead = theta.clone();
    let mut gradient = objective.gradient(&ahead)?;
    let mut steps_since_restart = 0.0;
    for _ in 0..PROJECTED_STEPS {
        let mut next = plus(&ahead, -curvature.recip(), &gradient);
        constraint.project(&mut next);
        let step = minus(&next, &ahead);
        if norm(&step) <= LAST_PROJECTED_MOVE * norm(&next) {
            return Ok(next);
        }

        let momentum = minus(&next, &theta);
        steps_since_restart = if dot(&step, &momentum) < 0.0 {
            0.0
        } else {
            steps_since_restart + 1.0
        };
        let further = plus(
            &next,
            steps_since_restart / (steps_since_restart + 3.0),
            &momentum,
        );
        let further_gradient = objective.gradient(&further)?;

        // The curvature along the move just made may be more than any seen before.
        let moved = minus(&further, &ahead);
        let change = minus(&further_gradient, &gradient);
        curvature = curvature.max(dot(&change, &moved) / dot(&moved, &moved));

        theta = next;
        ahead = further;
        gradient = further_gradient;
    }
    Err(no_minimum())
}
