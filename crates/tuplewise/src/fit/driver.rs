//! The one loop that decides when a run stops, and why.

use std::time::Instant;

use tuplewise_core::Settings;

use super::{anchor::Anchor, landscape::Derivatives, run::Run};
use crate::{
    certificate::{Certificate, Certifier, Evidence},
    choice::choices,
    error::Error,
    objective::{Exact, Point},
};

/// After this many strides in a row with no gain, the sums' precision has been reached.
const PATIENCE: usize = 4;
/// A gap that is estimated to be over this is not lost in rounding, and earns twice the patience.
const WORTH_WAITING_FOR: f64 = 1e-12;

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The certificate is within the tolerance.
    Certified,
    /// Without a penalty there is no certificate, but the gap is estimated to be within the
    /// tolerance. That is no bound.
    Settled,
    /// The fixed number of steps was taken.
    Steps,
    /// The budget of tuples ran out.
    Budget,
    /// More steps no longer lower the objective or its bound, as far as their precision shows.
    Stalled,
    /// The observer ended the run.
    Interrupted,
}

choices!(Ending {
    Certified: "certified",
    Settled: "settled",
    Steps: "steps",
    Budget: "budget",
    Stalled: "stalled",
    Interrupted: "interrupted",
});

/// A way to take steps. It reports what it sees, and never decides to stop.
pub(super) trait Schedule {
    /// Whether the start is worth a certificate before any step.
    fn is_worth_a_first_look(&self, _: &Run<'_, '_>) -> bool {
        true
    }

    /// Takes the steps up to its next checkpoint, or as many as are left.
    fn advance(&mut self, run: &mut Run<'_, '_>) -> Result<Stride, Error>;

    /// Certifies where it stands. At the last look it spares no cost.
    fn look(&mut self, run: &mut Run<'_, '_>, is_last: bool) -> Result<Look, Error>;

    fn finish(self, run: &mut Run<'_, '_>) -> Position;
}

/// What the steps between two checkpoints did.
pub(super) struct Stride {
    pub(super) is_worth_a_look: bool,
    pub(super) has_steps_left: bool,
    /// It is set only by a schedule in which every stride should gain, and this one did not.
    pub(super) idle: Option<Idle>,
}

/// A stride without gain.
pub(super) struct Idle {
    pub(super) estimated_gap: Option<f64>,
}

/// What is known of the gap at one point.
pub(super) struct Look {
    pub(super) certificate: Certificate,
    /// An estimate that errs on the high side, if there is one.
    pub(super) estimated_gap: Option<f64>,
    /// Whether the steps seem to have arrived, and rounding leaves no proof of it.
    pub(super) is_hopeless: bool,
}

/// Where a schedule stands.
pub(super) struct Position {
    pub(super) point: Point,
    /// Those at the point, if a Hessian was formed there.
    pub(super) derivatives: Option<Derivatives>,
    /// Those of the paper's schedule, if that is the one.
    pub(super) settings: Option<Settings>,
}

impl From<Anchor> for Position {
    fn from(anchor: Anchor) -> Self {
        Self {
            point: anchor.point,
            derivatives: anchor.curvature.map(|curvature| Derivatives {
                gradient: anchor.gradient.values,
                hessian: curvature.hessian,
            }),
            settings: None,
        }
    }
}

pub(super) struct Stop {
    pub(super) position: Position,
    pub(super) certificate: Certificate,
    pub(super) ending: Ending,
}

impl Stop {
    /// Carries the `ending` of a run over to the same `point` in other coordinates. As in [`drive`],
    /// success comes first.
    pub(super) fn at(
        exact: Exact<'_>,
        point: Point,
        ending: Ending,
        run: &mut Run<'_, '_>,
    ) -> Self {
        let gradient = run.timed(|| exact.gradient(&point));
        let hessian = run.hessian_unless_interrupted(exact, &point);
        let certifier = Certifier::new(exact, &point, &gradient);
        let certificate = run.timed(|| certifier.certify(Evidence::fullest(hessian.as_ref())));
        let certificate = certificate.against(run.options.tolerance);
        run.monitor.certified_at = Instant::now();
        let derivatives = hessian.map(|hessian| Derivatives {
            gradient: gradient.values,
            hessian,
        });
        Self {
            position: Position {
                point,
                derivatives,
                settings: None,
            },
            certificate,
            ending: if certificate.reached {
                Ending::Certified
            } else {
                ending
            },
        }
    }
}

/// Advances `schedule` until it succeeds or meets a limit. Success comes first: a run that is
/// certified as its budget ends is certified.
pub(super) fn drive(
    mut schedule: impl Schedule,
    l2: f64,
    run: &mut Run<'_, '_>,
) -> Result<Stop, Error> {
    let tolerance = run.options.tolerance;
    let mut stride = Stride {
        is_worth_a_look: schedule.is_worth_a_first_look(run),
        has_steps_left: true,
        idle: None,
    };
    let mut idle_strides = 0;
    loop {
        let limit = limit_met(&stride, idle_strides, run);
        if stride.is_worth_a_look || limit.is_some() {
            let look = schedule.look(run, limit.is_some())?;
            let stall = look.is_hopeless.then_some(Ending::Stalled);
            if let Some(ending) = success(&look, l2, tolerance).or(limit).or(stall) {
                run.monitor.certified_at = Instant::now();
                return Ok(Stop {
                    position: schedule.finish(run),
                    certificate: look.certificate.against(tolerance),
                    ending,
                });
            }
        }
        stride = schedule.advance(run)?;
        idle_strides = if stride.idle.is_some() {
            idle_strides + 1
        } else {
            0
        };
    }
}

fn success(look: &Look, l2: f64, tolerance: f64) -> Option<Ending> {
    if look.certificate.against(tolerance).reached {
        Some(Ending::Certified)
    } else if l2 == 0.0 && look.estimated_gap.is_some_and(|gap| gap <= tolerance) {
        Some(Ending::Settled)
    } else {
        None
    }
}

fn limit_met(stride: &Stride, idle_strides: usize, run: &Run<'_, '_>) -> Option<Ending> {
    if run.is_interrupted() {
        return Some(Ending::Interrupted);
    }
    if !stride.has_steps_left {
        let were_fixed = run.options.fixed_steps().is_some();
        return Some(if were_fixed {
            Ending::Steps
        } else {
            Ending::Budget
        });
    }
    let patience = match stride.idle.as_ref()?.estimated_gap {
        Some(gap) if !(gap < WORTH_WAITING_FOR) => 2 * PATIENCE,
        _ => PATIENCE,
    };
    (idle_strides >= patience).then_some(Ending::Stalled)
}
