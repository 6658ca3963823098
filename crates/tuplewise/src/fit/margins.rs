//! An [`Objective`], whose kernel is a loss of a margin θᵀz, as the schedules see it.

use tuplewise_core::{Kernel, Problem, Region, Stream};

use super::{
    landscape::{Cost, Landscape, Sums},
    stiffness::{Probe, SelfWeightedMean, Stiffness},
};
use crate::{
    certificate::{Certificate, Certifier, Evidence, as_saved},
    error::Error,
    linalg::{DMatrix, Rounded, at_most, norm, norm_at_most},
    objective::{Exact, Objective, Point},
};

/// A nudge moves a typical margin by this much, over which the loss is as good as quadratic.
const NUDGE: f64 = 1e-3;
/// Keeps the nudge finite where all features are constant.
const LEAST_LENGTH: f64 = 1e-30;
/// On the cone a Hessian cannot precondition, so it is formed at every checkpoint only if that takes
/// fewer multiplications than this.
const CHEAP_HESSIAN: f64 = 2e8;
/// The roundings in the bound on a gradient, beside those of its three norms.
const BOUND_STEPS: usize = 48;

pub(super) struct Margins<'a> {
    objective: &'a Objective,
    problem: Problem<'a>,
}

impl<'a> Margins<'a> {
    /// `kernel` is the objective's own.
    pub(super) fn new(objective: &'a Objective, kernel: &'a dyn Kernel) -> Result<Self, Error> {
        let problem = objective.problem(kernel)?;
        Ok(Self { objective, problem })
    }

    /// A typical ‖z‖². At θ = 0 a tuple's gradient is ℓ′(0)·z.
    fn squared_length(&self, probe: &Probe<'_>) -> f64 {
        let origin = vec![0.0; self.objective.dimension()];
        let mut mean = SelfWeightedMean::EMPTY;
        for tuple in probe.singles() {
            let length = norm(&probe.gradient(&origin, tuple)) / self.objective.loss.slope(0.0);
            mean.add(length * length);
        }
        mean.value()
    }
}

impl Landscape for Margins<'_> {
    fn problem(&self) -> Problem<'_> {
        self.problem
    }

    fn cost(&self) -> Cost {
        cost_of(self.objective)
    }

    fn point(&self, theta: Vec<f64>) -> Option<Point> {
        self.objective.point(theta)
    }

    fn first_point(&self, start: Vec<f64>) -> Result<Point, Error> {
        self.objective.first_point(start)
    }

    fn stiffness(&self, theta: &[f64], stream: &mut Stream) -> Stiffness {
        let probe = Probe::draw(self.problem, stream);
        let squared_length = self.squared_length(&probe);
        let nudge = NUDGE / squared_length.sqrt().max(LEAST_LENGTH);
        Stiffness {
            of_risk: probe.curvature(theta, &probe.tuples, nudge, stream) + self.objective.l2,
            of_tuple: self.objective.loss.max_curvature() * squared_length,
        }
    }

    /// Each loss is steepest at the least margin, which is at least −‖z‖‖θ‖.
    fn gradient_bound(&self, theta: &[f64]) -> f64 {
        let longest = self
            .objective
            .features()
            .diameter()
            .unwrap_or(f64::INFINITY);
        let computed = self.objective.loss.slope(-longest * norm(theta)).abs() * longest;
        at_most(computed, 3 * theta.len() + BOUND_STEPS)
    }

    fn as_saved(&self, certificate: Certificate, theta: &[f64]) -> Certificate {
        let length = self.gradient_bound(theta) + self.objective.l2 * norm_at_most(theta);
        as_saved(certificate, self.objective, theta, length)
    }
}

/// The sums of an objective that has them.
pub(super) struct MarginSums<'a> {
    pub(super) exact: Exact<'a>,
}

impl Sums for MarginSums<'_> {
    fn pass_length(&self) -> f64 {
        self.exact.sums.rows().len() as f64
    }

    fn loss_gradient(&self, point: &Point) -> Result<Rounded, Error> {
        Ok(self.exact.loss_gradient(point))
    }

    fn hessian(&self, point: &Point) -> Option<DMatrix<f64>> {
        self.exact.has_hessian().then(|| self.exact.hessian(point))
    }

    fn hessian_is_cheap(&self) -> bool {
        let objective = self.exact.objective;
        let multiplications = self.pass_length() * (objective.dimension() as f64).powi(2);
        self.exact.has_hessian() && (!is_on_the_cone(objective) || multiplications < CHEAP_HESSIAN)
    }

    fn certify(&self, point: &Point, gradient: &Rounded, evidence: Evidence<'_>) -> Certificate {
        Certifier::new(self.exact, point, gradient).certify(evidence)
    }

    fn is_hopeless(
        &self,
        point: &Point,
        gradient: &Rounded,
        hessian: &DMatrix<f64>,
        tolerance: f64,
    ) -> bool {
        Certifier::new(self.exact, point, gradient).is_hopeless(hessian, tolerance)
    }
}

pub(super) fn cost_of(objective: &Objective) -> Cost {
    Cost {
        per_tuple: objective.features().work(),
        is_by_products: is_on_the_cone(objective) && objective.is_exact(),
    }
}

fn is_on_the_cone(objective: &Objective) -> bool {
    match objective.constraint.region() {
        Region::Cone => true,
        Region::Everywhere | Region::Ball { .. } => false,
    }
}
