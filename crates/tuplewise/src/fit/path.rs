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

/// A step whose estimated gain is under this share of the tolerance is the last, and is taken
/// unchecked. It leaves about a hundredth of the tolerance, as a certified fit does.
const LAST_GAIN: f64 = 0.3;
/// The same where a diagonal stands in for the Hessian, so that a step gains far less of the gap.
const LAST_GAIN_BY_DIAGONAL: f64 = 0.01;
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
    /// The last minimiser, where SGD finds them.
    theta: Option<Vec<f64>>,
    /// Where the last checked step ended, where these steps do.
    station: Option<Station>,
    curvature: Option<LossCurvature>,
    steps_since_measuring: usize,
    secants: Secants,
}

/// The mean loss at one θ, which is the same under any penalty.
#[derive(Clone)]
struct Station {
    theta: Vec<f64>,
    loss: f64,
    loss_gradient: Vec<f64>,
}

impl Station {
    fn at(exact: Exact<'_>, point: &Point) -> Self {
        Self {
            loss_gradient: exact.loss_gradient(point).values,
            loss: point.value - penalty(exact.objective, &point.theta),
            theta: point.theta.clone(),
        }
    }

    fn value(&self, objective: &Objective) -> f64 {
        self.loss + penalty(objective, &self.theta)
    }
}

fn penalty(objective: &Objective, theta: &[f64]) -> f64 {
    0.5 * objective.l2 * dot(theta, theta)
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
    /// The minimiser of `objective`, which differs from the last one in its penalty alone, and
    /// about the objective there.
    pub(crate) fn advance(
        &mut self,
        objective: &Objective,
        options: &SolveOptions,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Vec<f64>, f64), Error> {
        let is_free = matches!(objective.constraint.region(), Region::Everywhere);
        let minimum = match objective.exact() {
            Some(exact) if is_free && options.polynomial.is_none() => {
                self.descend(exact, options.tolerance, monitor)?
            }
            // A constraint needs projected steps, and a chosen schedule is part of what is judged.
            _ => {
                let start = self.theta.take().unwrap_or_else(|| objective.start());
                let solved = solve_objective(objective, start, options, monitor)?;
                (
                    self.theta.insert(solved.point.theta).clone(),
                    solved.point.value,
                )
            }
        };
        if monitor.is_interrupted {
            return Err(Error::Interrupted);
        }
        Ok(minimum)
    }

    fn descend(
        &mut self,
        exact: Exact<'_>,
        tolerance: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Vec<f64>, f64), Error> {
        let objective = exact.objective;
        let last_gain = if exact.has_hessian() {
            LAST_GAIN
        } else {
            LAST_GAIN_BY_DIAGONAL
        };
        let mut station = match self.station.take() {
            Some(station) => station,
            None => Station::at(exact, &objective.first_point(objective.start())?),
        };
        let mut factor = self.factor(exact, &station)?;
        let mut last_step = vec![0.0; objective.dimension()];
        for _ in 0..MOST_STEPS {
            let gradient = plus(&station.loss_gradient, objective.l2, &station.theta);
            let step = self
                .secants
                .solve(&gradient, objective.l2, |rest| factor.solve(rest));
            let slope = dot(&gradient, &step);
            if slope / 2.0 <= last_gain * tolerance {
                last_step = step;
                break;
            }
            let next = search_line(objective, &station, &step, slope);
            let Some(next) = next.filter(|_| !monitor.look_up()) else {
                break;
            };
            let previous = std::mem::replace(&mut station, Station::at(exact, &next));
            self.remember(&previous, &station);
            if self.is_stale(exact) {
                factor = self.measure(exact, &next).factor(objective.l2);
            }
        }
        let station = self.station.insert(station);
        Ok((minus(&station.theta, &last_step), station.value(objective)))
    }

    /// That of the last curvature, or else of the one at `station`, under this penalty.
    fn factor(&mut self, exact: Exact<'_>, station: &Station) -> Result<Factor, Error> {
        let curvature = match &self.curvature {
            Some(curvature) => curvature,
            None => self.measure(exact, &exact.objective.first_point(station.theta.clone())?),
        };
        Ok(curvature.factor(exact.objective.l2))
    }

    fn remember(&mut self, from: &Station, to: &Station) {
        let step = minus(&to.theta, &from.theta);
        self.secants
            .push(step, minus(&to.loss_gradient, &from.loss_gradient));
        self.steps_since_measuring += 1;
    }

    fn is_stale(&self, exact: Exact<'_>) -> bool {
        let features = if exact.has_hessian() {
            exact.objective.dimension()
        } else {
            0
        };
        self.steps_since_measuring >= STEPS_PER_HESSIAN + features / FEATURES_PER_STEP
    }

    fn measure(&mut self, exact: Exact<'_>, point: &Point) -> &LossCurvature {
        self.steps_since_measuring = 0;
        // A whole Hessian knows all that the secants did.
        if exact.has_hessian() {
            self.secants = Secants::default();
        }
        self.curvature.insert(LossCurvature::measure(exact, point))
    }
}

/// The longest of `step`, its half, its quarter, … that gains enough when it is taken off `from`.
fn search_line(objective: &Objective, from: &Station, step: &[f64], slope: f64) -> Option<Point> {
    let value = from.value(objective);
    (0..=HALVINGS).find_map(|halvings| {
        let share = 0.5f64.powi(halvings);
        let point = objective.point(plus(&from.theta, -share, step))?;
        (point.value <= value - LEAST_GAIN * share * slope).then_some(point)
    })
}
