//! The schedule for wide rows: quasi-Newton steps on all the pairs.
//!
//! An epoch of SGD would read each such row many times before its noise died down, and would need a
//! Hessian too. A sum over all the pairs reads each once.

use super::{
    driver::{Idle, Look, Position, Schedule, Stride},
    ladder::Ladder,
    landscape::Derivatives,
    quasi_newton::{Descent, Memory, Station, Step},
    run::Run,
};
use crate::{
    certificate::{Certifier, Evidence},
    error::Error,
    linalg::{DMatrix, dot, norm},
    objective::{Exact, Objective, Point},
    preprocess::Basis,
};

/// From θ = 0, a small penalty would need a new Hessian at nearly every step. So it comes down from
/// this one.
const FIRST_PENALTY: f64 = 1e-2;
/// It falls by this factor at a time.
const RUNG: f64 = 10.0;
/// Under this, it goes straight to the objective's own.
const LAST_PENALTY: f64 = 1e-12;
/// Each is solved to this gap, which is small beside the change from one to the next.
const ROUGH_TOLERANCE: f64 = 1e-3;
/// On separable rows the whole objective can be under the tolerance. The slopes say what leaving a row
/// out would do only once they balance the penalty, and so prove a gap of this share of the objective.
const BALANCED_SHARE: f64 = 1e-2;
/// A fit waits for that no longer than this, which leaves most of its budget for the certificate.
const MOST_STEPS_TO_BALANCE: u64 = 300;
/// On the way down this many rows are enough, so a table of over twice as many is thinned.
const LADDER_ROWS: usize = 1 << 16;
/// Steps aim at a proof from the gradient alone. Once the gap is estimated at under this share of
/// the tolerance and that proof still fails, the Hessian's are tried.
const WORTH_A_HESSIAN: f64 = 1e-5;
/// Steps by a diagonal can seem to have arrived while a faint direction is yet to be found. So their
/// gap is estimated at no less than the fall over the later half of them, and over at least so many.
const FEWEST_JUDGED: usize = 20;

pub(super) struct Whole<'a> {
    exact: Exact<'a>,
    descent: Descent<'a>,
    point: Point,
    next_step: Step,
    /// The objective at each point so far.
    values: Vec<f64>,
    is_idle: bool,
    /// That at the point, once a look has needed it.
    hessian: Option<DMatrix<f64>>,
}

impl<'a> Whole<'a> {
    /// From 0 it first comes down to the objective's penalty. Any other `start` is taken to be near.
    pub(super) fn new(
        exact: Exact<'a>,
        start: Point,
        run: &mut Run<'_, '_>,
    ) -> Result<Self, Error> {
        run.visit_all(exact.objective.space().count());
        let (point, memory) = if norm(&start.theta) == 0.0 {
            warmed_up(exact, start, run)?
        } else {
            let memory = Memory::at(exact, &start);
            (start, memory)
        };
        let descent = Descent::new(exact, Station::at(exact, &point), memory);
        Ok(Self {
            exact,
            next_step: descent.next_step(),
            descent,
            values: vec![point.value],
            is_idle: false,
            point,
            hessian: None,
        })
    }

    fn measure_again(&mut self) {
        self.descent.measure_again(&self.point);
        self.next_step = self.descent.next_step();
    }

    /// One that errs on the high side.
    fn estimated_gap(&self) -> f64 {
        // An old Hessian is too stiff, so its promise can be far too low.
        let by_promise = self.next_step.promise / WORTH_A_HESSIAN.sqrt();
        if !self.descent.memory.is_diagonal() || self.is_idle {
            return by_promise;
        }
        let judged = FEWEST_JUDGED.max(self.values.len() / 2);
        let earlier = self.values.iter().rev().nth(judged);
        by_promise.max(earlier.map_or(f64::INFINITY, |value| value - self.point.value))
    }

    /// Whether a certificate could end the fit before its optimism can be estimated. A basis does not
    /// wait, since its steps are dear, and cross-validation nearly always judges it instead.
    fn awaits_balance(&self, run: &Run<'_, '_>) -> bool {
        let objective = self.exact.objective;
        let can_wait = objective.basis() == Basis::Linear
            && objective.l2 > 0.0
            && self.exact.has_hessian()
            && run.steps < MOST_STEPS_TO_BALANCE;
        let needed = BALANCED_SHARE * self.point.value;
        can_wait && needed < run.options.tolerance && self.gradient_bound() > needed
    }

    /// About what strong convexity would prove.
    fn gradient_bound(&self) -> f64 {
        let gradient = self.descent.station.gradient(self.exact).values;
        dot(&gradient, &gradient) / (2.0 * self.exact.objective.l2)
    }
}

/// The end of the way down, or `start` if that was of no use, and what it showed of the curvature.
fn warmed_up(
    exact: Exact<'_>,
    start: Point,
    run: &mut Run<'_, '_>,
) -> Result<(Point, Memory), Error> {
    let objective = exact.objective;
    // A part of sparse rows lacks most of their rare features.
    let thinning = exact.sums.rows().len().div_ceil(LADDER_ROWS);
    let part = (!objective.features().is_sparse())
        .then(|| objective.thinned(thinning))
        .flatten();
    let ladder = come_down(part.as_ref().unwrap_or(objective), run)?;
    let warm = objective.point(ladder.minimizer());
    let Some(warm) = warm.filter(|warm| warm.value < start.value) else {
        return Ok((start, ladder.memory));
    };
    run.count_whole_steps(ladder.steps + 1, &warm, f64::INFINITY);
    Ok((warm, ladder.memory))
}

fn come_down(objective: &Objective, run: &mut Run<'_, '_>) -> Result<Ladder, Error> {
    let higher = std::iter::successors(Some(FIRST_PENALTY), |l2| Some(l2 / RUNG));
    // A rung that is nearer than half a step would save nothing.
    let lowest = RUNG.sqrt() * objective.l2.max(LAST_PENALTY);
    let higher = higher.take_while(|&l2| l2 > lowest);
    let mut ladder = Ladder::new(objective.require_exact()?)?;
    // One is for its unchecked step, and one for the schedule's first.
    ladder.budget = run.whole_steps_left().saturating_sub(2);
    for l2 in higher.chain([objective.l2]) {
        let rung = objective.with_l2(l2);
        ladder = ladder.descend(rung.require_exact()?, ROUGH_TOLERANCE, run.monitor);
    }
    Ok(ladder)
}

impl Schedule for Whole<'_> {
    fn is_worth_a_first_look(&self, run: &Run<'_, '_>) -> bool {
        !self.awaits_balance(run)
    }

    fn advance(&mut self, run: &mut Run<'_, '_>) -> Result<Stride, Error> {
        let next = self.descent.take(&self.next_step);
        self.is_idle = next.is_none();
        if let Some(point) = next {
            self.values.push(point.value);
            self.point = point;
            self.next_step = self.descent.next_step();
            self.hessian = None;
            run.count_whole_steps(1, &self.point, self.gradient_bound());
        }
        Ok(Stride {
            is_worth_a_look: !self.is_idle && !self.awaits_balance(run),
            has_steps_left: run.whole_steps_left() > 0,
            idle: self.is_idle.then_some(Idle {
                estimated_gap: None,
            }),
        })
    }

    fn look(&mut self, run: &mut Run<'_, '_>, is_last: bool) -> Result<Look, Error> {
        let tolerance = run.options.tolerance;
        let gradient = self.descent.station.gradient(self.exact);
        let certifier = Certifier::new(self.exact, &self.point, &gradient);
        let mut certificate = run.timed(|| certifier.certify(Evidence::GradientAlone));
        let mut is_hopeless = false;
        let has_arrived = self.next_step.promise <= WORTH_A_HESSIAN * tolerance;
        let wants_a_hessian = certificate.gap() > tolerance && (is_last || has_arrived);
        if wants_a_hessian
            && let Some(hessian) = run.hessian_unless_interrupted(self.exact, &self.point)
        {
            certificate = run.timed(|| certifier.certify(Evidence::ManyHessians(&hessian)));
            is_hopeless = certifier.is_hopeless(&hessian, tolerance);
            self.hessian = Some(hessian);
            if certificate.gap() > tolerance && self.descent.memory.is_diagonal() {
                // Such steps only seemed to have arrived.
                self.measure_again();
            }
        }
        Ok(Look {
            certificate,
            // No loss is negative.
            estimated_gap: Some(self.estimated_gap().min(self.point.value)),
            is_hopeless,
        })
    }

    fn finish(self, run: &mut Run<'_, '_>) -> Position {
        let has_time = self.hessian.is_some() || !run.monitor.look_up();
        let derivatives = (self.exact.has_hessian() && has_time).then(|| Derivatives {
            gradient: self.descent.station.gradient(self.exact).values,
            hessian: (self.hessian).unwrap_or_else(|| self.exact.hessian(&self.point)),
        });
        Position {
            point: self.point,
            derivatives,
            settings: None,
        }
    }
}
