//! The default schedule: [epochs](super::epoch), each from the best point so far.

use super::{
    anchor::Anchor,
    driver::{Idle, Look, Position, Schedule, Stride},
    epoch::Epochs,
    landscape::{Landscape, Sums},
    run::Run,
};
use crate::{certificate::Evidence, error::Error, objective::Point};

/// The share of the tolerance under which an estimated gap is worth a proof from the Hessian.
/// An estimate is trusted only that far, since it can be low by a good factor.
const WORTH_PROVING: f64 = 0.1;
/// The same for the row-by-row proof. Above it, that takes more Hessians than another epoch does.
const WORTH_MANY_HESSIANS: f64 = 0.01;
/// A gain of under this share of the objective is rounding.
const LEAST_GAIN: f64 = 1e-15;

pub(super) struct Auto<'a> {
    landscape: &'a dyn Landscape,
    sums: &'a dyn Sums,
    anchor: Anchor,
    epochs: Epochs<'a>,
    /// That of the last epoch, if it ran whole and gained. A failed one says nothing of the gap.
    last_gain: Option<f64>,
}

impl<'a> Auto<'a> {
    pub(super) fn new(
        landscape: &'a dyn Landscape,
        sums: &'a dyn Sums,
        start: Point,
        run: &mut Run<'_, '_>,
    ) -> Result<Self, Error> {
        Ok(Self {
            landscape,
            sums,
            anchor: run.timed(|| Anchor::new(landscape, sums, start))?,
            epochs: Epochs::new(landscape, sums),
            last_gain: None,
        })
    }

    /// The quadratic model knows nothing of a constraint that binds. There, and without a Hessian,
    /// the last gain stands in for it.
    fn estimated_gap(&self) -> Option<f64> {
        let by_model = self
            .anchor
            .estimated_gap()
            .filter(|_| !self.epochs.is_projecting);
        by_model.or(self.last_gain)
    }

    /// As much as the estimated gap suggests will pay.
    fn evidence(&self, tolerance: f64, is_last: bool) -> Evidence<'_> {
        let Some(curvature) = &self.anchor.curvature else {
            return Evidence::GradientAlone;
        };
        let is_under = |share: f64| {
            self.estimated_gap()
                .is_some_and(|gap| gap <= share * tolerance)
        };
        if is_last || is_under(WORTH_MANY_HESSIANS) {
            Evidence::ManyHessians(&curvature.hessian)
        } else if is_under(WORTH_PROVING) {
            Evidence::OneHessian(&curvature.hessian)
        } else {
            Evidence::GradientAlone
        }
    }
}

impl Schedule for Auto<'_> {
    fn advance(&mut self, run: &mut Run<'_, '_>) -> Result<Stride, Error> {
        let epoch = self.epochs.run(&self.anchor, run)?;
        self.last_gain = (epoch.is_whole && epoch.better.is_some()).then_some(epoch.gain);
        let has_gained = epoch.gain > LEAST_GAIN * self.anchor.point.value.abs();
        let stride = Stride {
            is_worth_a_look: epoch.better.is_some(),
            has_steps_left: epoch.steps > 0,
            idle: (!has_gained).then(|| Idle {
                estimated_gap: self.anchor.estimated_gap(),
            }),
        };
        if let Some(point) = epoch.better {
            run.record(&point);
            self.anchor = run.timed(|| Anchor::new(self.landscape, self.sums, point))?;
        }
        Ok(stride)
    }

    fn look(&mut self, run: &mut Run<'_, '_>, is_last: bool) -> Result<Look, Error> {
        let Anchor {
            point, gradient, ..
        } = &self.anchor;
        let tolerance = run.options.tolerance;
        let evidence = self.evidence(tolerance, is_last);
        let is_hopeless = match evidence {
            Evidence::ManyHessians(hessian) => {
                self.sums.is_hopeless(point, gradient, hessian, tolerance)
            }
            Evidence::GradientAlone | Evidence::OneHessian(_) => false,
        };
        Ok(Look {
            certificate: run.timed(|| self.sums.certify(point, gradient, evidence)),
            estimated_gap: self.estimated_gap().map(|gap| gap / WORTH_PROVING),
            is_hopeless,
        })
    }

    fn finish(self, _: &mut Run<'_, '_>) -> Position {
        self.anchor.into()
    }
}
