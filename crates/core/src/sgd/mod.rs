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

use crate::{
    Batch, Batches, Constraint, Error, Kernel, Problem, Stream,
    error::{in_range, same_size},
    rows::widest_vectors,
};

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

    /// Adds `weight` times each tuple's gradient to that of the coming step.
    #[inline]
    fn add_gradients(&mut self, kernel: &dyn Kernel, batch: &mut Batch<'_>, weight: f64) {
        match self {
            Self::Dense(dense) => {
                kernel.add_gradients(&dense.theta, batch, weight, &mut dense.gradient);
            }
            Self::Lazy(lazy) => {
                if let Some(kernel) = kernel.sparse() {
                    let (theta, entries) = lazy.parts();
                    kernel.append_gradients(theta, batch, weight, entries);
                }
            }
        }
    }
}

fn check_step_size(step_size: f64) -> Result<f64, Error> {
    in_range("the step size", step_size, "positive", step_size > 0.0)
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
    /// The size of the step that left the range, if one did.
    diverging_step: Option<f64>,
    /// The rows of the last [`step_on`](Self::step_on), and whether that was the last step.
    given_rows: Vec<usize>,
    last_were_given: bool,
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
            diverging_step: None,
            given_rows: Vec::new(),
            last_were_given: false,
            arch: widest_vectors(start.len()),
        })
    }

    /// Takes one step.
    ///
    /// # Errors
    /// [`Error::Diverged`], from then on, once an entry of θ is NaN or passes 1e100.
    pub fn step(&mut self) -> Result<(), Error> {
        self.step_on_next_batch(self.settings.schedule.at(self.steps + 1))
    }

    /// Takes one step of the given size γ, for a schedule of your own.
    ///
    /// # Errors
    /// Unless γ is finite and positive; or as [`step`](Self::step).
    pub fn step_by(&mut self, step_size: f64) -> Result<(), Error> {
        self.step_on_next_batch(check_step_size(step_size)?)
    }

    /// Takes one step of size γ along Σ w_i·∇H(tuple_i; θ) + λθ, for a sampler of your own.
    ///
    /// `rows` holds the tuples one after another, and `weights` one w_i for each. The gradient is
    /// unbiased if every tuple of the space has an expected total weight of 1/N. The step projects
    /// and averages as any other, and draws nothing from the stream.
    ///
    /// ```
    /// use tuplewise_core::*;
    ///
    /// let rows = DenseRows::<f64>::from_values(&[3.0, 1.0, 2.0], 1)?;
    /// let pairs = Product::new([Sample::new(0..1, 1), Sample::new(1..3, 1)])?;
    /// let kernel = PairKernel::new(&rows, Loss::Logistic);
    /// let problem = Problem::new(&pairs, &kernel)?;
    /// let mut sgd = Sgd::new(problem, &Settings::new(Schedule::constant(1.0)?), &[0.0], Stream::new(0))?;
    ///
    /// // Both pairs, at half weight each, give the whole gradient.
    /// sgd.step_on(&[0, 1, 0, 2], &[0.5, 0.5], 2.0)?;
    /// assert_eq!(sgd.theta()[0], -2.0 * problem.gradient(&[0.0])?[0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless there is one finite weight for each tuple, no row is past the space's, and γ is finite
    /// and positive. Then nothing has moved. Or as [`step`](Self::step).
    pub fn step_on(
        &mut self,
        rows: &[usize],
        weights: &[f64],
        step_size: f64,
    ) -> Result<(), Error> {
        check_step_size(step_size)?;
        self.check_tuples(rows, weights)?;
        self.require_in_range()?;
        self.given_rows.clear();
        self.given_rows.extend_from_slice(rows);
        self.last_were_given = true;
        for (tuple, &weight) in rows.chunks_exact(self.arity).zip(weights) {
            let mut batch = Batch::new(tuple, self.arity, &mut self.scratch);
            self.iterate
                .add_gradients(self.problem.kernel(), &mut batch, weight);
        }
        self.descend(step_size, rows.len(), weights.iter().sum())
    }

    fn check_tuples(&self, rows: &[usize], weights: &[f64]) -> Result<(), Error> {
        let name = "the number of rows in the tuples";
        same_size(name, rows.len(), weights.len() * self.arity)?;
        for &weight in weights {
            in_range("each weight", weight, "finite", true)?;
        }
        let bound = self.problem.space().row_bound();
        match rows.iter().find(|&&row| row >= bound) {
            Some(&row) => Err(Error::RowOutOfRange { row, rows: bound }),
            None => Ok(()),
        }
    }

    #[inline]
    fn step_on_next_batch(&mut self, step_size: f64) -> Result<(), Error> {
        self.require_in_range()?;
        self.queue.advance();
        self.last_were_given = false;
        let length = self.queue.current().len();
        let rows = self.queue.current_and_upcoming();
        let mut batch = Batch::with_upcoming(rows, length, self.arity, &mut self.scratch);
        self.iterate
            .add_gradients(self.problem.kernel(), &mut batch, self.weight);
        let total_weight = self.weight * batch.tuples().len() as f64;
        self.descend(step_size, length, total_weight)
    }

    /// Ends a step whose gradients have been added, from tuples of so many `rows` in all.
    #[inline]
    fn descend(&mut self, step_size: f64, rows: usize, total_weight: f64) -> Result<(), Error> {
        self.steps += 1;
        self.rows_drawn += rows as u64;
        let step = Move {
            step_size,
            l2: self.problem.l2(),
            constraint: self.problem.constraint(),
            share: self.settings.averaging.share(self.steps),
        };
        let is_in_range = match &mut self.iterate {
            Iterate::Dense(dense) => self.arch.dispatch(Descend {
                dense,
                step,
                preconditioner: self.settings.preconditioner.as_deref(),
            }),
            Iterate::Lazy(lazy) => lazy.descend(step, total_weight),
        };
        if !is_in_range {
            self.diverging_step = Some(step_size);
        }
        self.require_in_range()
    }

    #[inline]
    fn require_in_range(&self) -> Result<(), Error> {
        match self.diverging_step {
            None => Ok(()),
            Some(step_size) => Err(Error::Diverged {
                step: self.steps,
                step_size,
            }),
        }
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
        let rows = if self.last_were_given {
            &self.given_rows
        } else {
            self.queue.current()
        };
        rows.chunks_exact(self.arity)
    }
}
