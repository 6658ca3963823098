//! The accounts of a run: its budget, its streams, its clock and its learning curve.

use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

use tuplewise_core::{Sgd, Stream};

use super::{landscape::Cost, options::SolveOptions};
use crate::{
    linalg::{DMatrix, rounding},
    objective::{Exact, Point},
    preprocess::Basis,
};

/// The default budget, in tuples times the numbers that each one reads.
const WORK: f64 = 1e10;
/// Drawing a tuple costs about as much as reading this many numbers.
const DRAW_COST: f64 = 20.0;
/// Matrix products get through this many times more work in a second.
const MATRIX_SPEED: f64 = 8.0;
/// The work between two calls of the observer, which is a few milliseconds.
const SLICE: f64 = 4e6;
/// The default budget of a schedule whose every step visits all the tuples.
const WHOLE_STEPS: u64 = 1000;

/// How far a fit has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The tuples drawn so far.
    pub tuples: u64,
    /// The most that will be. It is 0 while a penalty is chosen without drawing any.
    pub budget: u64,
    /// The objective at the last checkpoint.
    pub objective: Option<f64>,
    /// What is being fitted, where the tuples do not show how far that has come.
    pub stage: Option<Stage>,
}

/// A trial of cross-validation, or a fit whose every step visits all the tuples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// The basis.
    pub basis: Basis,
    /// The penalty.
    pub l2: f64,
    /// Whether this is a trial, and not the model's own fit.
    pub is_trial: bool,
    /// A guess at how much of the trials, or else of that fit, is done: from 0 to 1.
    pub share_done: f64,
}

/// A point of the learning curve.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The steps taken.
    pub steps: u64,
    /// The tuples drawn.
    pub tuples: u64,
    /// The objective.
    pub objective: f64,
    /// A bound on its gap: the final certificate, plus the fall from here to the end.
    pub gap_bound: Option<f64>,
}

/// A checkpoint whose bound is not yet known.
struct Recorded {
    checkpoint: Checkpoint,
    /// The most that its objective is off.
    value_error: f64,
}

/// What lasts over all the runs of one fit, such as those of cross-validation.
pub(crate) struct Monitor<'a> {
    observer: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
    /// Whether the observer has broken, after which no run takes a step.
    pub(crate) is_interrupted: bool,
    /// The time spent on exact sums and certificates.
    pub(crate) certifying: Duration,
    /// When the last run had its last certificate.
    pub(crate) certified_at: Instant,
    pub(crate) stage: Option<Stage>,
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(observer: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>) -> Self {
        Self {
            observer,
            is_interrupted: false,
            certifying: Duration::ZERO,
            certified_at: Instant::now(),
            stage: None,
        }
    }

    /// Calls the observer from work that draws no tuple, and returns whether it has broken.
    pub(crate) fn look_up(&mut self) -> bool {
        self.notify(&Progress {
            tuples: 0,
            budget: 0,
            objective: None,
            stage: self.stage,
        });
        self.is_interrupted
    }

    fn notify(&mut self, progress: &Progress) {
        self.is_interrupted |= (self.observer)(progress).is_break();
    }
}

/// One minimisation. It starts afresh, so that a fit does not depend on the trials before it.
pub(super) struct Run<'a, 'm> {
    pub(super) options: &'a SolveOptions,
    pub(super) monitor: &'a mut Monitor<'m>,
    pub(super) steps: u64,
    pub(super) tuples: u64,
    pub(super) budget: u64,
    curve: Vec<Recorded>,
    /// The tuples between two calls of the observer.
    slice: u64,
    streams: u64,
    /// If each step visits all the tuples, their number.
    pub(super) whole_step: Option<u64>,
    /// The most such steps, unless the options have a budget.
    whole_steps_allowed: u64,
}

impl<'a, 'm> Run<'a, 'm> {
    pub(super) fn new(options: &'a SolveOptions, monitor: &'a mut Monitor<'m>, cost: Cost) -> Self {
        let work = cost.per_tuple + DRAW_COST;
        let speed = if cost.is_by_products {
            MATRIX_SPEED
        } else {
            1.0
        };
        Self {
            options,
            monitor,
            steps: 0,
            tuples: 0,
            budget: options.max_tuples.unwrap_or((WORK * speed / work) as u64),
            curve: Vec::new(),
            slice: (SLICE / work) as u64,
            streams: 0,
            whole_step: None,
            whole_steps_allowed: WHOLE_STEPS,
        }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.monitor.is_interrupted
    }

    /// A stream that nothing else in this run has.
    pub(super) fn stream(&mut self) -> Stream {
        let stream = Stream::numbered(self.options.seed, self.streams);
        self.streams += 1;
        stream
    }

    /// The steps of `batch` tuples that the budget still allows.
    pub(super) fn steps_left(&self, batch: usize) -> u64 {
        self.budget.saturating_sub(self.tuples) / batch as u64
    }

    /// Takes `steps` steps of `batch` tuples, or fewer if the observer breaks.
    pub(super) fn take_steps(
        &mut self,
        sgd: &mut Sgd<'_>,
        mut steps: u64,
        batch: usize,
    ) -> Result<(), tuplewise_core::Error> {
        while steps > 0 && !self.is_interrupted() {
            let slice = steps.min(1 + self.slice / batch as u64);
            self.take_slice(sgd, slice)?;
            self.notify();
            steps -= slice;
        }
        Ok(())
    }

    /// Makes this a run whose every step visits all of this many `tuples`.
    pub(super) fn visit_all(&mut self, tuples: u128) {
        self.whole_step = Some(u64::try_from(tuples).unwrap_or(u64::MAX));
        self.allow_whole_steps(WHOLE_STEPS);
    }

    /// Raises the default budget of such a run to this many `steps`.
    pub(super) fn allow_whole_steps(&mut self, steps: u64) {
        self.whole_steps_allowed = self.whole_steps_allowed.max(steps);
        let by_default = (self.whole_step.unwrap_or(0)).saturating_mul(self.whole_steps_allowed);
        self.budget = self.options.max_tuples.unwrap_or(by_default);
    }

    /// Those that the budget has left. The last may pass it.
    pub(super) fn whole_steps_left(&self) -> u64 {
        if self.options.max_tuples.is_none() {
            // The tuples of so many steps can be more than the budget can count.
            return self.whole_steps_allowed.saturating_sub(self.steps);
        }
        let tuples_left = self.budget.saturating_sub(self.tuples);
        tuples_left.div_ceil(self.whole_step.unwrap_or(1))
    }

    /// Counts some such `steps`, which have come to a `point` whose gap is about `gap` at most.
    pub(super) fn count_whole_steps(&mut self, steps: u64, point: &Point, gap: f64) {
        let tuples = self.whole_step.unwrap_or(0).saturating_mul(steps);
        self.steps += steps;
        self.tuples = self.tuples.saturating_add(tuples);
        self.record(point);
        // The gap falls by about the same factor at each step, from about 1.
        let share = (gap.ln() / self.options.tolerance.ln()).min(1.0);
        if let Some(stage) = self.monitor.stage.as_mut().filter(|stage| !stage.is_trial) {
            stage.share_done = stage.share_done.max(share);
        }
        self.notify();
    }

    /// Counts the steps that were taken, even if the last one diverged.
    fn take_slice(&mut self, sgd: &mut Sgd<'_>, steps: u64) -> Result<(), tuplewise_core::Error> {
        let steps_before = sgd.steps();
        let tuples_before = sgd.tuples_drawn();
        let outcome = sgd.run(steps);
        self.steps += sgd.steps() - steps_before;
        self.tuples += sgd.tuples_drawn() - tuples_before;
        outcome
    }

    fn notify(&mut self) {
        let progress = Progress {
            tuples: self.tuples,
            budget: self.budget,
            objective: self.curve.last().map(|last| last.checkpoint.objective),
            stage: self.monitor.stage,
        };
        self.monitor.notify(&progress);
    }

    /// Counts the time of `work` as certifying.
    pub(super) fn timed<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.monitor.certifying += started.elapsed();
        result
    }

    /// The Hessian for a certificate, if there can be one. It may take longer than Ctrl-C should.
    pub(super) fn hessian_unless_interrupted(
        &mut self,
        exact: Exact<'_>,
        point: &Point,
    ) -> Option<DMatrix<f64>> {
        (exact.has_hessian() && !self.is_interrupted()).then(|| self.timed(|| exact.hessian(point)))
    }

    /// Adds a point to the learning curve.
    pub(super) fn record(&mut self, point: &Point) {
        let checkpoint = Checkpoint {
            steps: self.steps,
            tuples: self.tuples,
            objective: point.value,
            gap_bound: None,
        };
        self.curve.push(Recorded {
            checkpoint,
            value_error: point.value_error,
        });
    }

    /// Replaces the curve's last point with the same one in other coordinates.
    pub(super) fn record_again(&mut self, point: &Point) {
        self.curve.pop();
        self.record(point);
    }

    /// The learning curve of a run that ended at `last`, the last point recorded. A bound on its
    /// `gap` bounds every earlier one, unless the objectives are estimates.
    pub(super) fn curve(&self, last: &Point, gap: Option<f64>) -> Vec<Checkpoint> {
        let gap = gap.filter(|_| last.value_error.is_finite());
        let with_bound = |(place, recorded): (usize, &Recorded)| {
            let fall = recorded.checkpoint.objective - last.value;
            let error = recorded.value_error + last.value_error;
            let is_last = place + 1 == self.curve.len();
            let bound = |gap: f64| gap + fall + error + rounding(3) * (gap + fall.abs());
            Checkpoint {
                gap_bound: if is_last { gap } else { gap.map(bound) },
                ..recorded.checkpoint
            }
        };
        self.curve.iter().enumerate().map(with_bound).collect()
    }
}
