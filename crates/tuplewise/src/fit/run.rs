//! What both schedules share: the budget, the observer, the clock and the learning curve.

use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

use nalgebra::DMatrix;
use tuplewise_core::{Constraint, Settings, Sgd, Stream};

use crate::{Certificate, FitOptions, Objective, objective::Point};

/// The default budget, in tuples times the numbers that each one reads.
const WORK: f64 = 1e10;
/// Matrix products get through this many times more of that work in a second.
const MATRIX_SPEED: f64 = 8.0;
/// The work between two calls of the observer.
const SLICE: f64 = 4e6;

/// How far a fit has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The tuples drawn so far.
    pub tuples: u64,
    /// The most that will be.
    pub budget: u64,
    /// The objective at the last checkpoint.
    pub objective: Option<f64>,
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
    /// Its distance from the lower bound on the minimum that the final certificate proves.
    pub gap_bound: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Converged,
    Steps,
    Budget,
    Stalled,
    Interrupted,
}

pub(super) struct Solution {
    pub(super) point: Point,
    /// The gradient and the Hessian there, if the second was formed.
    pub(super) derivatives: Option<(Vec<f64>, DMatrix<f64>)>,
    pub(super) certificate: Certificate,
    pub(super) ending: Ending,
    pub(super) settings: Option<Settings>,
}

pub(super) struct Run<'a> {
    pub(super) options: &'a FitOptions,
    observer: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
    pub(super) steps: u64,
    pub(super) tuples: u64,
    pub(super) budget: u64,
    pub(super) interrupted: bool,
    pub(super) certifying: Duration,
    /// The tuples between two calls of the observer.
    slice: f64,
    streams: u64,
    curve: Vec<Checkpoint>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        options: &'a FitOptions,
        observer: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Self {
        let (certifying, curve) = Default::default();
        Self {
            options,
            observer,
            steps: 0,
            tuples: 0,
            budget: 0,
            interrupted: false,
            certifying,
            slice: 0.0,
            streams: 0,
            curve,
        }
    }

    /// Starts the counts afresh, so that a fit does not depend on the trials before it.
    pub(super) fn begin(&mut self, objective: &Objective) {
        let work = objective.features().work() + 20.0;
        (self.steps, self.tuples, self.streams, self.slice) = (0, 0, 0, SLICE / work);
        let by_products =
            objective.constraint == Constraint::PositiveSemidefinite && objective.is_exact();
        let allowed = WORK * if by_products { MATRIX_SPEED } else { 1.0 };
        self.budget = self.options.max_tuples.unwrap_or((allowed / work) as u64);
        self.curve.clear();
    }

    pub(super) fn stream(&mut self) -> Stream {
        self.streams += 1;
        Stream::numbered(self.options.seed, self.streams - 1)
    }

    /// The steps of `batch` tuples that the budget still allows.
    pub(super) fn steps_left(&self, batch: usize) -> u64 {
        self.budget.saturating_sub(self.tuples) / batch as u64
    }

    /// Takes `steps` steps, or fewer if the observer breaks.
    pub(super) fn advance(
        &mut self,
        sgd: &mut Sgd<'_>,
        mut steps: u64,
        batch: usize,
    ) -> Result<(), tuplewise_core::Error> {
        while steps > 0 && !self.interrupted {
            let (slice, before) = (
                steps.min(1 + self.slice as u64 / batch as u64),
                (sgd.steps(), sgd.tuples_drawn()),
            );
            let outcome = sgd.run(slice);
            self.steps += sgd.steps() - before.0;
            self.tuples += sgd.tuples_drawn() - before.1;
            outcome?;
            let objective = self.curve.last().map(|checkpoint| checkpoint.objective);
            self.interrupted = (self.observer)(&Progress {
                tuples: self.tuples,
                budget: self.budget,
                objective,
            })
            .is_break();
            steps -= slice;
        }
        Ok(())
    }

    /// Counts the time of `work` as certifying.
    pub(super) fn timed<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.certifying += started.elapsed();
        result
    }

    pub(super) fn record(&mut self, point: &Point) {
        self.curve.push(Checkpoint {
            steps: self.steps,
            tuples: self.tuples,
            objective: point.value,
            gap_bound: None,
        });
    }

    pub(super) fn finished_curve(&self, solution: &Solution) -> Vec<Checkpoint> {
        let sure = solution
            .certificate
            .gap_bound
            .filter(|_| solution.certificate.confidence == 1.0);
        let bounded = |checkpoint: &Checkpoint| Checkpoint {
            gap_bound: sure.map(|gap| gap + (checkpoint.objective - solution.point.value)),
            ..*checkpoint
        };
        self.curve.iter().map(bounded).collect()
    }
}
