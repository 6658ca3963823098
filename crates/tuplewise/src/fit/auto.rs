//! The default schedule: epochs of SGD on sampled tuples, with a control variate anchored at the
//! exact gradient of the last epoch's result (SVRG), and preconditioned by its Hessian.

use nalgebra::{DMatrix, DVector};
use tuplewise_core::{Constraint, ControlVariate, Schedule, Settings, Sgd};

use super::{
    run::{Ending, Run, Solution},
    stiffness::Stiffness,
};
use crate::{
    Averaging, Error, Objective,
    certificate::{Certifier, Effort},
    numeric::{norm, plus},
    objective::{Exact, Point},
};

/// The tuples of the first epoch.
const FIRST_EPOCH: f64 = 32_768.0;
/// The sum of a preconditioned epoch's step sizes. A quadratic's error shrinks by e^−this.
const FLOW: f64 = 6.0;
/// The share of the tolerance under which an estimated gap is worth a quick proof.
const WORTH_PROVING: f64 = 0.1;
/// The same for the row-by-row proof. Above it, that takes more Hessians than another epoch does.
const WORTH_FULL_EFFORT: f64 = 0.01;
/// After this many epochs in a row with no gain, the sums' precision has been reached.
const PATIENCE: usize = 4;

/// The inverse of a Hessian. Without a penalty it may be singular, and is then made regular.
pub(crate) fn inverse(hessian: &DMatrix<f64>) -> DMatrix<f64> {
    let mut lifts = std::iter::successors(Some(1e-11), |lift| Some(lift * 100.0)).take(8);
    let lifted = |lift: f64| {
        let diagonal = hessian.diagonal().map(|entry| lift * if entry > 0.0 { entry } else { 1.0 });
        Some((hessian + DMatrix::from_diagonal(&diagonal)).cholesky()?.inverse())
    };
    lifts.find_map(lifted).unwrap_or_else(|| DMatrix::identity(hessian.nrows(), hessian.ncols()))
}

/// ν² = gᵀH⁻¹g. Half of it estimates the gap.
pub(crate) fn squared_decrement(inverse: &DMatrix<f64>, gradient: &[f64]) -> f64 {
    let gradient = DVector::from_column_slice(gradient);
    gradient.dot(&(inverse * &gradient))
}

impl Exact<'_> {
    /// Whether a Hessian at every checkpoint costs less than it saves.
    pub(super) fn hessian_is_cheap(self) -> bool {
        let work = self.sums.rows().len() as f64 * (self.objective.dimension() as f64).powi(2);
        self.has_hessian()
            && (self.objective.constraint != Constraint::PositiveSemidefinite || work < 2e8)
    }
}

/// The point at which an epoch's control variate is anchored.
struct Anchor {
    point: Point,
    loss_gradient: Vec<f64>,
    gradient: Vec<f64>,
    /// The Hessian and its inverse.
    hessian: Option<(DMatrix<f64>, DMatrix<f64>)>,
}

impl Anchor {
    fn new(exact: Exact<'_>, point: Point) -> Self {
        let loss_gradient = exact.loss_gradient(&point);
        let gradient = plus(&loss_gradient, exact.objective.l2, &point.theta);
        let hessian = exact.hessian_is_cheap().then(|| exact.hessian(&point, None));
        let inverse = hessian.as_ref().map(inverse);
        Self { hessian: hessian.zip(inverse), point, loss_gradient, gradient }
    }

    /// The quadratic model's estimate of the unconstrained gap.
    fn estimate(&self) -> Option<f64> {
        self.hessian.as_ref().map(|(_, inverse)| squared_decrement(inverse, &self.gradient) / 2.0)
    }
}

struct Epochs<'a> {
    exact: Exact<'a>,
    tuples: f64,
    /// Whether the constraint has been met, which rules out a preconditioner.
    projecting: bool,
    /// Without a preconditioner, the share of the measured step size that is used.
    caution: f64,
}

pub(super) fn solve(
    exact: Exact<'_>,
    start: Vec<f64>,
    run: &mut Run<'_>,
) -> Result<Solution, Error> {
    let (objective, tolerance) = (exact.objective, run.options.tolerance);
    let certifier = run.timed(|| Certifier::new(exact));
    let mut anchor = run.timed(|| {
        Ok::<_, Error>(Anchor::new(exact, shrunk(objective, objective.first_point(start)?)))
    })?;
    let mut epochs = Epochs {
        exact,
        tuples: FIRST_EPOCH.max(exact.sums.rows().len() as f64 / 2.0),
        projecting: objective.constraint == Constraint::PositiveSemidefinite,
        caution: 1.0,
    };
    run.record(&anchor.point);
    let (mut gain, mut idle, mut ending) = (f64::INFINITY, 0, None);
    loop {
        let estimate = anchor.estimate().filter(|_| !epochs.projecting).unwrap_or(gain);
        let hessian = anchor
            .hessian
            .as_ref()
            .map(|hessian| &hessian.0)
            .filter(|_| ending.is_some() || estimate <= WORTH_PROVING * tolerance);
        let is_last = ending.is_some() || estimate <= WORTH_FULL_EFFORT * tolerance;
        let effort = if is_last { Effort::Full } else { Effort::Quick };
        let certificate = run
            .timed(|| certifier.certify(&anchor.point, &anchor.gradient, hessian, effort))
            .against(tolerance);
        if certificate.reached || objective.l2 == 0.0 && estimate <= WORTH_PROVING * tolerance {
            ending = Some(Ending::Converged);
        }
        if let Some(ending) = ending {
            let derivatives = anchor.hessian.map(|hessian| (anchor.gradient, hessian.0));
            return Ok(Solution {
                point: anchor.point,
                derivatives,
                certificate,
                ending,
                settings: None,
            });
        }
        let better = loop {
            let before = run.steps;
            let better = epochs.run(&anchor, run)?;
            gain = better.as_ref().map_or(0.0, |point| anchor.point.value - point.value);
            idle = if gain > 1e-15 * anchor.point.value { 0 } else { idle + 1 };
            ending = match () {
                () if run.interrupted => Some(Ending::Interrupted),
                () if run.steps == before => Some(Ending::Budget),
                () => (idle >= PATIENCE && epochs.is_hopeless(&anchor, idle))
                    .then_some(Ending::Stalled),
            };
            if better.is_some() || ending.is_some() {
                break better;
            }
        };
        if let Some(point) = better {
            run.record(&point);
            anchor = run.timed(|| Anchor::new(exact, point));
        }
    }
}

/// The best of θ, θ/2, θ/4, …: the Euclidean distance has the right shape but not the right size.
fn shrunk(objective: &Objective, mut point: Point) -> Point {
    while norm(&point.theta) > 0.0
        && let Some(half) = objective.point(plus(&point.theta, -0.5, &point.theta))
        && half.value < point.value
    {
        point = half;
    }
    point
}

impl Epochs<'_> {
    /// Whether more tuples cannot help, since the gain that is left is lost in rounding.
    fn is_hopeless(&self, anchor: &Anchor, idle: usize) -> bool {
        anchor.estimate().is_none_or(|left| left < 1e-12) || idle >= 2 * PATIENCE
    }

    /// Runs one epoch, adapts the next, and returns the result if it is better than the anchor.
    fn run(&mut self, anchor: &Anchor, run: &mut Run<'_>) -> Result<Option<Point>, Error> {
        let (objective, theta) = (self.exact.objective, &anchor.point.theta);
        let inverse =
            anchor.hessian.as_ref().map(|hessian| &hessian.1).filter(|_| !self.projecting);
        let (batch, step_size, steps) = if inverse.is_some() {
            // A batch of q tuples costs about as much as applying the preconditioner once.
            let batch = run.options.batch.unwrap_or(theta.len().max(16));
            let steps = (self.tuples / batch as f64).max(2.0 * FLOW).ceil();
            (batch, FLOW / steps, steps)
        } else {
            let stiffness = Stiffness::measure(objective, theta, &mut run.stream());
            let batch = run
                .options
                .batch
                .unwrap_or(((stiffness.tuple / stiffness.risk) as usize).clamp(16, 1024));
            let step_size = self.caution * stiffness.step_size(batch);
            // By then the penalty alone has undone the anchor's error.
            (
                batch,
                step_size,
                (self.tuples / batch as f64)
                    .min(FLOW / (step_size * objective.l2))
                    .max(2.0 * FLOW)
                    .ceil(),
            )
        };

        let kernel = objective.kernel();
        let variate = ControlVariate::new(&*kernel, theta, &anchor.loss_gradient)?;
        let constraint = if inverse.is_some() { Constraint::None } else { objective.constraint };
        let problem = objective.problem(&variate)?.with_constraint(constraint)?;
        let mut settings = Settings::new(Schedule::constant(step_size)?)
            .with_batch(batch)
            .with_averaging(Averaging::Weighted);
        settings.preconditioner = inverse.map(|inverse| inverse.as_slice().to_vec());
        let mut sgd = Sgd::new(problem, &settings, theta, run.stream())?;
        let mut result =
            match run.advance(&mut sgd, (steps as u64).min(run.steps_left(batch)), batch) {
                Err(tuplewise_core::Error::Diverged { .. }) => None,
                outcome => outcome.map(|()| Some(sgd.solution().into_owned()))?,
            };
        if let (Some(result), Constraint::Ball(radius)) = (&mut result, objective.constraint)
            && norm(result) > radius
        {
            objective.constraint.project(result);
            self.projecting = true;
        }

        // A result that overshoots still points downhill, so shorter moves towards it are tried.
        let mut shares = [1.0, 0.3, 0.1].into_iter().filter(|_| sgd.steps() > 0);
        let (share, better) = loop {
            let (Some(result), Some(share)) = (&result, shares.next()) else { break (0.0, None) };
            let moved = plus(theta, share, &plus(result, -1.0, theta));
            if let Some(point) = run
                .timed(|| objective.point(moved))
                .filter(|point| point.value < anchor.point.value)
            {
                break (share, Some(point));
            }
        };
        let gain = better.as_ref().map_or(0.0, |point| anchor.point.value - point.value);
        if inverse.is_some() {
            self.tuples *=
                if anchor.estimate().is_some_and(|left| gain < 0.7 * left) { 4.0 } else { 1.2 };
        } else {
            self.caution = if share < 1.0 { self.caution / 2.0 } else { self.caution };
            self.tuples = 2.0 * steps * batch as f64;
        }
        Ok(better)
    }
}
