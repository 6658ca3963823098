//! The one training loop.

mod dense;
mod lazy;
mod queue;
mod settings;

use std::{borrow::Cow, ops::ControlFlow};

use dense::{Dense, Descend};
use lazy::Lazy;
use queue::Queue;
pub use settings::{Averaging, Schedule, Settings};

use crate::{Batch, Batches, Constraint, Error, Problem, Stream, error::same_size};

/// An entry of θ past this has diverged. Its square is still far from overflow.
const DIVERGED: f64 = 1e100;

/// What a step does besides finding the kernel's gradient.
#[derive(Clone, Copy)]
struct Move {
    step_size: f64,
    l2: f64,
    constraint: Constraint,
    /// The new iterate's share of the average, if one is kept.
    share: Option<f64>,
}

#[derive(Debug)]
enum Iterate<'a> {
    Dense(Dense),
    Lazy(Lazy<'a>),
}

impl<'a> Iterate<'a> {
    /// The lazy form serves a sparse kernel, unless each step must read the whole of θ.
    fn new(theta: Vec<f64>, problem: Problem<'a>, settings: &Settings) -> Self {
        let radius = match problem.constraint() {
            Constraint::None => f64::INFINITY,
            Constraint::Ball(radius) => radius,
            Constraint::PositiveSemidefinite => return Self::Dense(Dense::new(theta)),
        };
        match problem.kernel().sparse() {
            Some(kernel) if settings.preconditioner.is_none() => {
                let direction = kernel.dense_term().unwrap_or_default();
                Self::Lazy(Lazy::new(theta, direction, radius))
            }
            _ => Self::Dense(Dense::new(theta)),
        }
    }
}

/// Watches a run, and may end it. A closure of the same signature is one.
pub trait Observer {
    /// Called after each step. [`ControlFlow::Break`] ends the run.
    fn after_step(&mut self, _sgd: &Sgd<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Observer for () {}

impl<F: FnMut(&Sgd<'_>) -> ControlFlow<()>> Observer for F {
    fn after_step(&mut self, sgd: &Sgd<'_>) -> ControlFlow<()> {
        self(sgd)
    }
}

/// A run of θ_{t+1} = Π(θ_t − γ_t·g_t), where Π is the projection on the constraint and g_t is
/// the sampler's estimate of the kernel's mean gradient, plus λθ_t.
///
/// After the first, a step allocates nothing, unless its kernel or the projection on the cone
/// does. The iterates depend on the stream alone, not on how the steps are grouped into calls.
#[derive(Debug)]
pub struct Sgd<'a> {
    problem: Problem<'a>,
    settings: Settings,
    queue: Queue<'a>,
    weight: f64,
    arity: usize,
    iterate: Iterate<'a>,
    scratch: Vec<f64>,
    steps: u64,
    rows_drawn: u64,
    diverged: bool,
    arch: pulp::Arch,
}

impl<'a> Sgd<'a> {
    /// Starts at θ_1, the projection of `start`.
    ///
    /// # Errors
    /// If `start` or the settings do not suit the problem.
    pub fn new(
        problem: Problem<'a>,
        settings: &Settings,
        start: &[f64],
        stream: Stream,
    ) -> Result<Self, Error> {
        problem.check(start)?;
        if let Some(matrix) = &settings.preconditioner {
            same_size(
                "the size of the preconditioner",
                matrix.len(),
                start.len() * start.len(),
            )?;
            match problem.constraint() {
                Constraint::None => {}
                Constraint::Ball(_) | Constraint::PositiveSemidefinite => {
                    return Err(Error::PreconditionedConstraint);
                }
            }
        }
        let batches = Batches::new(problem.space(), settings.sampler, settings.batch)?;
        let mut theta = start.to_vec();
        problem.constraint().project(&mut theta);
        let iterate = Iterate::new(theta, problem, settings);
        Ok(Self {
            problem,
            settings: settings.clone(),
            weight: batches.divisor().recip(),
            queue: Queue::new(batches, stream),
            arity: problem.space().arity(),
            iterate,
            scratch: Vec::new(),
            steps: 0,
            rows_drawn: 0,
            diverged: false,
            arch: pulp::Arch::new(),
        })
    }

    /// Takes one step.
    ///
    /// # Errors
    /// [`Error::Diverged`], from then on, once an entry of θ is NaN or passes 1e100.
    pub fn step(&mut self) -> Result<(), Error> {
        if !self.diverged {
            self.steps += 1;
            self.queue.advance();
            let length = self.queue.current().len();
            self.rows_drawn += length as u64;
            let rows = self.queue.current_and_upcoming();
            let mut batch = Batch::with_upcoming(rows, length, self.arity, &mut self.scratch);
            let step = Move {
                step_size: self.settings.schedule.at(self.steps),
                l2: self.problem.l2(),
                constraint: self.problem.constraint(),
                share: self.settings.averaging.share(self.steps),
            };
            let (kernel, weight) = (self.problem.kernel(), self.weight);
            self.diverged = !match &mut self.iterate {
                Iterate::Dense(dense) => {
                    kernel.add_gradients(&dense.theta, &mut batch, weight, &mut dense.gradient);
                    let preconditioner = self.settings.preconditioner.as_deref();
                    self.arch.dispatch(Descend {
                        dense,
                        step,
                        preconditioner,
                    })
                }
                Iterate::Lazy(lazy) => {
                    if let Some(kernel) = kernel.sparse() {
                        let (theta, entries) = lazy.parts();
                        kernel.append_gradients(theta, &batch, weight, entries);
                    }
                    lazy.descend(step, weight * batch.tuples().len() as f64)
                }
            };
        }
        if self.diverged {
            let step_size = self.settings.schedule.at(self.steps);
            return Err(Error::Diverged {
                step: self.steps,
                step_size,
            });
        }
        Ok(())
    }

    /// Takes `steps` more steps.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn run(&mut self, steps: u64) -> Result<(), Error> {
        self.run_observed(steps, &mut ())
    }

    /// Takes `steps` more steps, or fewer if the observer ends the run.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn run_observed(&mut self, steps: u64, observer: &mut impl Observer) -> Result<(), Error> {
        for _ in 0..steps {
            self.step()?;
            if observer.after_step(self).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// The steps taken, t.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The tuples that those steps used.
    pub fn tuples_drawn(&self) -> u64 {
        self.rows_drawn / self.arity as u64
    }

    /// The current iterate, θ_{t+1}. For a sparse kernel it is computed, in O(dimension).
    pub fn theta(&self) -> Cow<'_, [f64]> {
        match &self.iterate {
            Iterate::Dense(dense) => Cow::Borrowed(&dense.theta),
            Iterate::Lazy(lazy) => Cow::Owned(lazy.theta()),
        }
    }

    /// The run's answer: the chosen mean of the iterates, or the last one.
    pub fn solution(&self) -> Cow<'_, [f64]> {
        match &self.iterate {
            _ if self.settings.averaging == Averaging::None => self.theta(),
            Iterate::Dense(dense) => Cow::Borrowed(&dense.average),
            Iterate::Lazy(lazy) => Cow::Owned(lazy.average()),
        }
    }

    /// The last step's tuples.
    pub fn last_tuples(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.queue.current().chunks_exact(self.arity)
    }
}
