//! How a study runs where it is not told.

use tuplewise::{Error, Polynomial};
use tuplewise_core::{Problem, Region, Schedule};
use tuplewise_theory::Constants;

pub(super) const BATCH: usize = 16;
pub(super) const RUNS: usize = 200;
pub(super) const DELTA: f64 = 0.05;

/// β = 1 has the best rate.
const DECAY: f64 = 1.0;
/// Stands in for t0 = l/α where α is zero.
const OFFSET_WITHOUT_CONVEXITY: f64 = 1000.0;

/// The work of one run, counted in coefficients of one tuple's gradient.
const BUDGET: usize = 100_000_000;
/// What drawing a tuple costs, in the same unit.
const DRAW_COST: usize = 10;
/// A step's own work makes a smaller batch cost as much as this one.
const LEAST_BATCH: usize = 8;
/// How many times dearer a step is if its projection takes an eigendecomposition.
const EIGENDECOMPOSITION_FACTOR: usize = 8;
const FEWEST_STEPS: usize = 100;
const MOST_STEPS: usize = 100_000;
/// A step size that keeps this share of the first has hardly fallen.
const HARDLY_FALLEN: f64 = 0.5;

/// `polynomial`, with what it leaves unset taken from γ_t = 1/(α(t + l/α)).
pub(super) fn schedule(polynomial: &Polynomial, constants: &Constants) -> Result<Schedule, Error> {
    let Constants {
        strong_convexity,
        smoothness,
        ..
    } = *constants;
    let first_step = (smoothness + strong_convexity).recip();
    let offset = if strong_convexity > 0.0 {
        smoothness / strong_convexity
    } else {
        OFFSET_WITHOUT_CONVEXITY
    };
    polynomial.schedule(first_step, DECAY, offset)
}

/// The largest power of ten that the budget affords. If the `schedule`'s steps have hardly begun to
/// fall by then, neither limit can be seen, and a tenth of them show the rest as well.
pub(super) fn steps(problem: &Problem<'_>, batch: usize, schedule: Schedule) -> u64 {
    let tuple_cost = problem.dimension() + DRAW_COST;
    let step_cost = tuple_cost * batch.max(LEAST_BATCH) * projection_factor(problem);
    let affordable = (BUDGET / step_cost).clamp(FEWEST_STEPS, MOST_STEPS);
    let steps = 10u64.pow(affordable.ilog10());
    let share_kept = schedule.at(steps) / schedule.at(1);
    if (HARDLY_FALLEN..1.0).contains(&share_kept) {
        (steps / 10).max(FEWEST_STEPS as u64)
    } else {
        steps
    }
}

fn projection_factor(problem: &Problem<'_>) -> usize {
    match problem.constraint().region() {
        Region::Cone => EIGENDECOMPOSITION_FACTOR,
        Region::Everywhere | Region::Ball { .. } => 1,
    }
}
