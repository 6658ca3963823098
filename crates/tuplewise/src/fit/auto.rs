//! The default schedule: epochs, each from the last one's result, until the certificate suffices.

use super::{
    epoch::{Anchor, Epochs},
    pilot,
    run::{Ending, Run, Solution},
};
use crate::{
    Error,
    certificate::{Certifier, Effort},
    objective::Exact,
};

/// The share of the tolerance under which an estimated gap is worth a quick proof.
const WORTH_PROVING: f64 = 0.1;
/// The same for the row-by-row proof. Above it, that takes more Hessians than another epoch does.
const WORTH_FULL_EFFORT: f64 = 0.01;
/// After this many epochs in a row with no gain, the sums' precision has been reached.
const PATIENCE: usize = 4;

pub(super) fn solve(
    exact: Exact<'_>,
    start: Vec<f64>,
    run: &mut Run<'_>,
) -> Result<Solution, Error> {
    let (objective, tolerance) = (exact.objective, run.options.tolerance);
    let certifier = run.timed(|| Certifier::new(exact));
    let first = run.timed(|| objective.first_point(start))?;
    let point = run.timed(|| objective.shrunk(first));
    run.record(&point);
    let point = pilot::improve(exact, point, run)?;
    let (mut anchor, mut epochs) = (run.timed(|| Anchor::new(exact, point)), Epochs::new(exact));
    let (mut gain, mut idle, mut ending) = (f64::INFINITY, 0, None);
    loop {
        let estimate = anchor
            .estimate()
            .filter(|_| !epochs.projecting)
            .unwrap_or(gain);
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
            gain = better
                .as_ref()
                .map_or(0.0, |point| anchor.point.value - point.value);
            idle = if gain > 1e-15 * anchor.point.value {
                0
            } else {
                idle + 1
            };
            ending = match () {
                () if run.interrupted => Some(Ending::Interrupted),
                () if run.steps == before => Some(Ending::Budget),
                () => (idle >= PATIENCE && is_hopeless(&anchor, idle)).then_some(Ending::Stalled),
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

/// Whether more tuples cannot help, since the gain that is left is lost in rounding.
fn is_hopeless(anchor: &Anchor, idle: usize) -> bool {
    anchor.estimate().is_none_or(|left| left < 1e-12) || idle >= 2 * PATIENCE
}
