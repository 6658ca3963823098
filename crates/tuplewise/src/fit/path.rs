//! One objective's minimisers along a sequence of penalties, each found from the last.
//!
//! They only choose λ, so they need no certificate. A neighbour's minimiser is so near that a few
//! quasi-Newton steps on the exact sums cost less than one epoch of SGD.

use tuplewise_core::Region;

use super::{options::SolveOptions, run::Monitor, secants::Secants, solve::solve_objective};
use crate::{
    error::Error,
    linalg::{DMatrix, Factor, dot, minus, plus},
    objective::{Exact, Objective, Point},
};

/// The search ends at an estimated gap of this share of the tolerance, which is about where a
/// certified fit ends.
const ESTIMATED_SHARE: f64 = 0.01;
const MOST_STEPS: usize = 200;
/// A step must gain this share of what its slope promises (Armijo), or is halved up to so many times.
const LEAST_GAIN: f64 = 1e-4;
const HALVINGS: i32 = 20;
/// A Hessian costs about this many steps, and one more for each so many features. It is measured
/// again once the steps since the last have cost as much.
const STEPS_PER_HESSIAN: usize = 3;
const FEATURES_PER_STEP: usize = 8;

/// What is carried from one penalty to the next.
#[derive(Clone, Default)]
pub(crate) struct Path {
    /// The last minimiser.
    theta: Option<Vec<f64>>,
    /// That of the mean loss there, if these steps found it.
    loss_gradient: Option<Vec<f64>>,
    curvature: Option<LossCurvature>,
    steps_since_measuring: usize,
    secants: Secants,
}

/// The Hessian of the mean loss at some earlier point.
#[derive(Clone)]
enum LossCurvature {
    Whole(DMatrix<f64>),
    Diagonal(Vec<f64>),
}

impl LossCurvature {
    fn measure(exact: Exact<'_>, point: &Point) -> Self {
        if exact.has_hessian() {
            Self::Whole(exact.loss_hessian(point, None))
        } else {
            Self::Diagonal(exact.loss_diagonal(&exact.row_curvatures(point)))
        }
    }

    fn factor(&self, l2: f64) -> Factor {
        match self {
            Self::Whole(hessian) => Factor::of_lifted(hessian, l2),
            Self::Diagonal(entries) => Factor::Diagonal(entries.iter().map(|x| x + l2).collect()),
        }
    }
}

impl Path {
    /// The minimiser of `objective`, which differs from the last one in its penalty alone.
    pub(crate) fn advance(
        &mut self,
        objective: &Objective,
        options: &SolveOptions,
        monitor: &mut Monitor<'_>,
    ) -> Result<&[f64], Error> {
        let start = self.theta.take().unwrap_or_else(|| objective.start());
        let is_free = matches!(objective.constraint.region(), Region::Everywhere);
        let end = match objective.exact() {
            Some(exact) if is_free && options.polynomial.is_none() => {
                let start = objective.first_point(start)?;
                self.descend(exact, start, ESTIMATED_SHARE * options.tolerance, monitor)
            }
            // A constraint needs projected steps, and a chosen schedule is part of what is judged.
            _ => solve_objective(objective, start, options, monitor)?.point,
        };
        if monitor.is_interrupted {
            return Err(Error::Interrupted);
        }
        Ok(self.theta.insert(end.theta))
    }

    fn descend(
        &mut self,
        exact: Exact<'_>,
        mut point: Point,
        wanted_gap: f64,
        monitor: &mut Monitor<'_>,
    ) -> Point {
        let l2 = exact.objective.l2;
        let known = self.loss_gradient.take();
        let mut loss_gradient = known.unwrap_or_else(|| exact.loss_gradient(&point).values);
        let mut factor = None;
        for _ in 0..MOST_STEPS {
            if self.is_stale(exact) {
                self.curvature = None;
                factor = None;
            }
            let factor = factor.get_or_insert_with(|| self.curvature(exact, &point).factor(l2));
            let gradient = plus(&loss_gradient, l2, &point.theta);
            let step = self.secants.solve(&gradient, l2, |rest| factor.solve(rest));
            let slope = dot(&gradient, &step);
            if monitor.look_up() || !(slope / 2.0 > wanted_gap) {
                break;
            }
            let Some(next) = search_line(exact.objective, &point, &step, slope) else {
                break;
            };
            let next_gradient = exact.loss_gradient(&next).values;
            let change = minus(&next_gradient, &loss_gradient);
            self.secants.push(minus(&next.theta, &point.theta), change);
            self.steps_since_measuring += 1;
            point = next;
            loss_gradient = next_gradient;
        }
        self.loss_gradient = Some(loss_gradient);
        point
    }

    fn is_stale(&self, exact: Exact<'_>) -> bool {
        let features = if exact.has_hessian() {
            exact.objective.dimension()
        } else {
            0
        };
        self.steps_since_measuring >= STEPS_PER_HESSIAN + features / FEATURES_PER_STEP
    }

    /// The last one, or else that at `point`.
    fn curvature(&mut self, exact: Exact<'_>, point: &Point) -> &LossCurvature {
        self.curvature.get_or_insert_with(|| {
            self.steps_since_measuring = 0;
            // A whole Hessian knows all that the secants did.
            if exact.has_hessian() {
                self.secants = Secants::default();
            }
            LossCurvature::measure(exact, point)
        })
    }
}

/// The longest of `step`, its half, its quarter, … that gains enough when it is taken off `from`.
fn search_line(objective: &Objective, from: &Point, step: &[f64], slope: f64) -> Option<Point> {
    (0..=HALVINGS).find_map(|halvings| {
        let share = 0.5f64.powi(halvings);
        let point = objective.point(plus(&from.theta, -share, step))?;
        (point.value <= from.value - LEAST_GAIN * share * slope).then_some(point)
    })
}
