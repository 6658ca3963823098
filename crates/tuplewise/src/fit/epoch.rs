//! One epoch: SGD on sampled tuples, with a control variate anchored at an exact gradient (SVRG),
//! and preconditioned by the Hessian there.

use std::borrow::Cow;

use nalgebra::{DMatrix, DVector};
use tuplewise_core::{Constraint, ControlVariate, Schedule, Settings, Sgd};

use super::{run::Run, stiffness::Stiffness};
use crate::{
    Averaging, Error,
    numeric::{norm, plus},
    objective::{Exact, Point},
};

/// The tuples of the first epoch.
const FIRST_EPOCH: f64 = 32_768.0;
/// The sum of a preconditioned epoch's step sizes. A quadratic's error shrinks by e^−this.
const FLOW: f64 = 6.0;

/// The inverse of a Hessian. Without a penalty it may be singular, and is then made regular.
pub(crate) fn inverse(hessian: &DMatrix<f64>) -> DMatrix<f64> {
    let mut lifts = std::iter::successors(Some(1e-11), |lift| Some(lift * 100.0)).take(8);
    let lifted = |lift: f64| {
        let diagonal = hessian
            .diagonal()
            .map(|entry| lift * if entry > 0.0 { entry } else { 1.0 });
        Some(
            (hessian + DMatrix::from_diagonal(&diagonal))
                .cholesky()?
                .inverse(),
        )
    };
    lifts
        .find_map(lifted)
        .unwrap_or_else(|| DMatrix::identity(hessian.nrows(), hessian.ncols()))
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
pub(super) struct Anchor {
    pub(super) point: Point,
    loss_gradient: Vec<f64>,
    pub(super) gradient: Vec<f64>,
    /// The Hessian and its inverse.
    pub(super) hessian: Option<(DMatrix<f64>, DMatrix<f64>)>,
}

impl Anchor {
    pub(super) fn new(exact: Exact<'_>, point: Point) -> Self {
        let hessian = exact
            .hessian_is_cheap()
            .then(|| exact.hessian(&point, None));
        let inverse = hessian.as_ref().map(inverse);
        Self {
            hessian: hessian.zip(inverse),
            ..Self::without_hessian(exact, point)
        }
    }

    pub(super) fn without_hessian(exact: Exact<'_>, point: Point) -> Self {
        let loss_gradient = exact.loss_gradient(&point);
        let gradient = plus(&loss_gradient, exact.objective.l2, &point.theta);
        Self {
            hessian: None,
            point,
            loss_gradient,
            gradient,
        }
    }

    /// The quadratic model's estimate of the unconstrained gap.
    pub(super) fn estimate(&self) -> Option<f64> {
        self.hessian
            .as_ref()
            .map(|(_, inverse)| squared_decrement(inverse, &self.gradient) / 2.0)
    }
}

pub(super) struct Epochs<'a> {
    exact: Exact<'a>,
    tuples: f64,
    /// Whether the constraint has been met, which rules out a preconditioner.
    pub(super) projecting: bool,
    /// Without a preconditioner, the share of the measured step size that is used.
    caution: f64,
    /// The share of the Hessian at θ = 0 that is mixed into the preconditioner.
    damping: f64,
    stiffest: Option<DMatrix<f64>>,
}

impl<'a> Epochs<'a> {
    pub(super) fn new(exact: Exact<'a>) -> Self {
        Self {
            exact,
            tuples: FIRST_EPOCH.max(exact.sums.rows().len() as f64 / 2.0),
            projecting: exact.objective.constraint == Constraint::PositiveSemidefinite,
            caution: 1.0,
            damping: 0.0,
            stiffest: None,
        }
    }

    /// Where a rare feature has pushed its rows into the loss's flat tail, the Hessian promises a
    /// curvature that the first step leaves behind. No loss is more curved than it is at θ = 0.
    fn preconditioner<'b>(&mut self, anchor: &'b Anchor) -> Option<Cow<'b, DMatrix<f64>>> {
        let (hessian, undamped) = anchor.hessian.as_ref().filter(|_| !self.projecting)?;
        if self.damping == 0.0 {
            return Some(Cow::Borrowed(undamped));
        }
        if self.stiffest.is_none() {
            let origin = self.exact.objective.point(vec![0.0; hessian.nrows()])?;
            self.stiffest = Some(self.exact.hessian(&origin, None));
        }
        let mixed = hessian * (1.0 - self.damping) + self.stiffest.as_ref()? * self.damping;
        Some(Cow::Owned(inverse(&mixed)))
    }

    /// Runs one epoch, adapts the next, and returns the result if it is better than the anchor.
    pub(super) fn run(
        &mut self,
        anchor: &Anchor,
        run: &mut Run<'_>,
    ) -> Result<Option<Point>, Error> {
        let (objective, theta) = (self.exact.objective, &anchor.point.theta);
        let inverse = run.timed(|| self.preconditioner(anchor));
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
        let constraint = if inverse.is_some() {
            Constraint::None
        } else {
            objective.constraint
        };
        let problem = objective.problem(&variate)?.with_constraint(constraint)?;
        let mut settings = Settings::new(Schedule::constant(step_size)?)
            .with_batch(batch)
            .with_averaging(Averaging::Weighted);
        settings.preconditioner = inverse.as_ref().map(|inverse| inverse.as_slice().to_vec());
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
            let (Some(result), Some(share)) = (&result, shares.next()) else {
                break (0.0, None);
            };
            let moved = plus(theta, share, &plus(result, -1.0, theta));
            if let Some(point) = run
                .timed(|| objective.point(moved))
                .filter(|point| point.value < anchor.point.value)
            {
                break (share, Some(point));
            }
        };
        let gain = better
            .as_ref()
            .map_or(0.0, |point| anchor.point.value - point.value);
        if let Some(inverse) = inverse {
            let promised = squared_decrement(&inverse, &anchor.gradient) / 2.0;
            self.tuples *= if gain < 0.7 * promised { 4.0 } else { 1.2 };
            self.damping = match self.damping {
                damping if gain < 0.1 * promised => (4.0 * damping).clamp(0.1, 1.0),
                damping if damping > 0.05 => damping / 10.0,
                _ => 0.0,
            };
        } else {
            self.caution = if share < 1.0 {
                self.caution / 2.0
            } else {
                self.caution
            };
            self.tuples = 2.0 * steps * batch as f64;
        }
        Ok(better)
    }
}
