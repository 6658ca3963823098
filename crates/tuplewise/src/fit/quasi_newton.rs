//! Steps along the whole gradient, scaled by an earlier Hessian and by the secants since.

use serde::{Deserialize, Serialize};

use super::{line_search::Line, secants::Secants};
use crate::{
    linalg::{DMatrix, Factor, Rounded, dot, minus, plus},
    objective::{Exact, Point},
};

/// A Hessian costs about this many steps, and its products run this many times as fast as a step's
/// passes. It is measured again once the steps since the last have cost as much.
const STEPS_PER_HESSIAN: f64 = 3.0;
const PRODUCT_SPEED: f64 = 24.0;
/// In a diagonal, a row counts with at least this share of the mean curvature. A feature whose rows are
/// all in the loss's flat tail would otherwise get a step that no halving brings back.
const LEAST_CURVATURE: f64 = 1e-3;

/// The mean loss at one θ, which is the same under any penalty.
#[derive(Clone)]
pub(super) struct Station {
    pub(super) theta: Vec<f64>,
    loss: f64,
    loss_gradient: Rounded,
}

impl Station {
    pub(super) fn at(exact: Exact<'_>, point: &Point) -> Self {
        Self {
            loss_gradient: exact.loss_gradient(point),
            loss: point.value - exact.objective.penalty_at(&point.theta),
            theta: point.theta.clone(),
        }
    }

    pub(super) fn value(&self, exact: Exact<'_>) -> f64 {
        self.loss + exact.objective.penalty_at(&self.theta)
    }

    pub(super) fn gradient(&self, exact: Exact<'_>) -> Rounded {
        self.loss_gradient.plus(exact.objective.l2, &self.theta)
    }
}

/// The Hessian of the mean loss at some point.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum LossCurvature {
    Whole(DMatrix<f64>),
    Diagonal(Vec<f64>),
}

impl LossCurvature {
    fn measure(exact: Exact<'_>, point: &Point) -> Self {
        if let Some(rows) = exact.sketched_rows() {
            Self::Whole(exact.sketch(point, rows))
        } else if exact.has_hessian() {
            Self::Whole(exact.loss_hessian(point, None))
        } else {
            Self::diagonal(exact, point)
        }
    }

    fn diagonal(exact: Exact<'_>, point: &Point) -> Self {
        let mut curvatures = exact.row_curvatures(point);
        let least = LEAST_CURVATURE * curvatures.iter().sum::<f64>() / curvatures.len() as f64;
        for curvature in &mut curvatures {
            *curvature = curvature.max(least);
        }
        Self::Diagonal(exact.loss_diagonal(&curvatures))
    }

    /// The sum of two of one form, as the shards of a table give.
    pub(crate) fn plus(self, other: &Self) -> Self {
        match (self, other) {
            (Self::Whole(own), Self::Whole(more)) => Self::Whole(own + more),
            (Self::Diagonal(own), Self::Diagonal(more)) => Self::Diagonal(plus(&own, 1.0, more)),
            _ => unreachable!("the features settle the form"),
        }
    }

    /// From a sum over pairs of this `mass` to their mean.
    pub(crate) fn over(self, mass: f64) -> Self {
        match self {
            Self::Whole(sum) => Self::Whole(sum / mass),
            Self::Diagonal(sums) => Self::Diagonal(sums.iter().map(|sum| sum / mass).collect()),
        }
    }

    /// That of the objective under the penalty `l2`, if this is whole.
    pub(super) fn hessian(&self, l2: f64) -> Option<DMatrix<f64>> {
        let Self::Whole(of_the_loss) = self else {
            return None;
        };
        let mut hessian = of_the_loss.clone();
        hessian.set_diagonal(&of_the_loss.diagonal().add_scalar(l2));
        Some(hessian)
    }

    pub(super) fn factor(&self, l2: f64) -> Factor {
        match self {
            Self::Whole(hessian) => Factor::of_lifted(hessian, l2),
            Self::Diagonal(entries) => Factor::of_diagonal(entries, l2),
        }
    }
}

/// What is known of the loss's curvature. None of it depends on the penalty.
#[derive(Clone)]
pub(super) struct Memory {
    curvature: LossCurvature,
    secants: Secants,
    steps_since_measuring: usize,
}

impl Memory {
    /// On wide columns it begins with the diagonal, which is often enough to finish before a Hessian
    /// would have paid.
    pub(super) fn at(exact: Exact<'_>, point: &Point) -> Self {
        Self {
            curvature: if exact.objective.is_wide_and_linear() {
                LossCurvature::diagonal(exact, point)
            } else {
                LossCurvature::measure(exact, point)
            },
            secants: Secants::default(),
            steps_since_measuring: 0,
        }
    }

    pub(super) fn is_diagonal(&self) -> bool {
        matches!(self.curvature, LossCurvature::Diagonal(_))
    }

    fn is_stale(&self, exact: Exact<'_>) -> bool {
        let features = exact.objective.features();
        let all = exact.sums.rows().len();
        let rows_multiplied = match exact.sketched_rows() {
            Some(rows) => rows,
            None if exact.has_hessian() => all,
            None => 0,
        };
        let share = rows_multiplied as f64 / all as f64;
        let of_products = share * (features.dimension() as f64).powi(2) / features.work().max(1.0);
        self.steps_since_measuring as f64 >= STEPS_PER_HESSIAN + of_products / PRODUCT_SPEED
    }

    fn measure_again(&mut self, exact: Exact<'_>, point: &Point) {
        self.curvature = LossCurvature::measure(exact, point);
        self.steps_since_measuring = 0;
        // A whole Hessian knows all that the secants did, and a stand-in does not.
        if exact.has_hessian() && exact.sketched_rows().is_none() {
            self.secants = Secants::default();
        }
    }
}

/// What is to be taken off θ.
pub(super) struct Step {
    pub(super) vector: Vec<f64>,
    /// How far the quadratic model falls along it.
    pub(super) promise: f64,
}

/// A descent under one penalty.
pub(super) struct Descent<'a> {
    exact: Exact<'a>,
    pub(super) station: Station,
    pub(super) memory: Memory,
    factor: Factor,
}

impl<'a> Descent<'a> {
    pub(super) fn new(exact: Exact<'a>, station: Station, memory: Memory) -> Self {
        Self {
            exact,
            station,
            factor: memory.curvature.factor(exact.objective.l2),
            memory,
        }
    }

    pub(super) fn next_step(&self) -> Step {
        let gradient = self.station.gradient(self.exact).values;
        let l2 = self.exact.objective.l2;
        let vector = self.memory.secants.solve(&gradient, l2, &self.factor);
        Step {
            promise: dot(&gradient, &vector) / 2.0,
            vector,
        }
    }

    /// Takes `step`, or a part of it that gains enough, if any does.
    pub(super) fn take(&mut self, step: &Step) -> Option<Point> {
        let point = self.search_line(step)?;
        let next = Station::at(self.exact, &point);
        let previous = std::mem::replace(&mut self.station, next);
        let [from, to] = [&previous, &self.station];
        let change = minus(&to.loss_gradient.values, &from.loss_gradient.values);
        let memory = &mut self.memory;
        memory.secants.push(minus(&to.theta, &from.theta), change);
        memory.steps_since_measuring += 1;
        if memory.is_stale(self.exact) {
            self.measure_again(&point);
        }
        Some(point)
    }

    /// Renews the curvature at the `point` where it stands.
    pub(super) fn measure_again(&mut self, point: &Point) {
        self.memory.measure_again(self.exact, point);
        self.factor = self.memory.curvature.factor(self.exact.objective.l2);
    }

    fn search_line(&self, step: &Step) -> Option<Point> {
        let line = Line {
            theta: &self.station.theta,
            direction: &Vec::from_iter(step.vector.iter().map(|x| -x)),
            slope: -2.0 * step.promise,
        };
        line.search_past_kinks(self.exact.objective, self.station.value(self.exact))
    }
}
