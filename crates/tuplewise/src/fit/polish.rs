//! Newton's method at the end of a fit to very few pairs.
//!
//! It takes the fit to the optimum itself. Tables that differ only in the order of their rows, or in
//! copies against weights, then give the same model to many digits.

use tuplewise_core::Region;

use super::{
    anchor::Anchor,
    driver::{Ending, Position, Stop},
    landscape::Sums,
    margins::{MarginSums, Margins},
    run::Run,
};
use crate::{
    certificate::Evidence,
    error::Error,
    linalg::{DVector, plus},
    objective::{Objective, Point},
};

/// With no more pairs than this, the first epoch alone has drawn each of them 32 times.
const FEW_PAIRS: u128 = 1024;
/// From a certified point a handful of steps reach the rounding.
const MOST_STEPS: usize = 30;
/// A step that overshoots is halved up to this many times.
const HALVINGS: i32 = 8;

/// A certified `stop` on few pairs, moved to the optimum if that gives a better bound.
pub(super) fn polished(
    landscape: &Margins<'_>,
    sums: &MarginSums<'_>,
    stop: Stop,
    run: &mut Run<'_, '_>,
) -> Result<Stop, Error> {
    let objective = sums.exact.objective;
    let is_free = matches!(objective.constraint.region(), Region::Everywhere);
    if stop.ending != Ending::Certified || !is_free || objective.space().count() > FEW_PAIRS {
        return Ok(stop);
    }
    let start = stop.position.point.clone();
    let Some(anchor) = run.timed(|| converge(landscape, sums, start))? else {
        return Ok(stop);
    };
    let hessian = anchor.curvature.as_ref().map(|inverted| &inverted.hessian);
    let evidence = Evidence::fullest(hessian);
    let certificate = run.timed(|| sums.certify(&anchor.point, &anchor.gradient, evidence));
    if !(certificate.gap() < stop.certificate.gap()) {
        return Ok(stop);
    }
    run.record(&anchor.point);
    Ok(Stop {
        position: Position::from(anchor),
        certificate: certificate.against(run.options.tolerance),
        ending: stop.ending,
    })
}

/// Steps until neither the objective nor its estimated gap falls. `None` if no step was taken.
fn converge(
    landscape: &Margins<'_>,
    sums: &MarginSums<'_>,
    start: Point,
) -> Result<Option<Anchor>, Error> {
    let mut anchor = Anchor::new(landscape, sums, start)?;
    let mut has_moved = false;
    for _ in 0..MOST_STEPS {
        let Some(point) = newton_step(sums.exact.objective, &anchor) else {
            break;
        };
        let next = Anchor::new(landscape, sums, point)?;
        let has_fallen = next.point.value + next.point.value_error < anchor.point.value;
        if !(has_fallen || next.estimated_gap() < anchor.estimated_gap()) {
            break;
        }
        anchor = next;
        has_moved = true;
    }
    Ok(has_moved.then_some(anchor))
}

/// Near the optimum the objective's fall is lost in its error, so a step only must not raise it by
/// more.
fn newton_step(objective: &Objective, anchor: &Anchor) -> Option<Point> {
    let inverse = &anchor.curvature.as_ref()?.inverse;
    let step = inverse * DVector::from_column_slice(&anchor.gradient.values);
    let from = &anchor.point;
    (0..=HALVINGS).find_map(|halvings| {
        let theta = plus(&from.theta, -0.5f64.powi(halvings), step.as_slice());
        let point = objective.point(theta)?;
        (point.value <= from.value + from.value_error).then_some(point)
    })
}
