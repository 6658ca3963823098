//! The one training loop.

mod queue;
mod settings;

use std::ops::ControlFlow;

use queue::Queue;
pub use settings::{Averaging, Schedule, Settings};

use crate::{Batch, Batches, Constraint, Error, Problem, Stream, error::same_size};

/// An entry of θ past this has diverged. Its square is still far from overflow.
const DIVERGED: f64 = 1e100;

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
/// After the first, a step allocates nothing. The iterates depend on the stream alone, not on how
/// the steps are grouped into calls.
#[derive(Debug)]
pub struct Sgd<'a> {
    problem: Problem<'a>,
    settings: Settings,
    queue: Queue<'a>,
    weight: f64,
    arity: usize,
    theta: Vec<f64>,
    average: Vec<f64>,
    gradient: Vec<f64>,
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
            same_size("the size of the preconditioner", matrix.len(), start.len() * start.len())?;
            if problem.constraint() != Constraint::None {
                return Err(Error::PreconditionedConstraint);
            }
        }
        let batches = Batches::new(problem.space(), settings.sampler, settings.batch)?;
        let mut theta = start.to_vec();
        problem.constraint().project(&mut theta);
        Ok(Self {
            problem,
            settings: settings.clone(),
            weight: batches.divisor().recip(),
            queue: Queue::new(batches, stream),
            arity: problem.space().arity(),
            average: theta.clone(),
            gradient: vec![0.0; theta.len()],
            theta,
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
            let l2 = self.problem.l2();
            self.gradient.iter_mut().zip(&self.theta).for_each(|(g, x)| *g = l2 * x);
            let kernel = self.problem.kernel();
            kernel.add_gradients(&self.theta, &mut batch, self.weight, &mut self.gradient);
            let arch = self.arch;
            self.diverged = !arch.dispatch(
                #[inline(always)]
                || self.descend(),
            );
        }
        if self.diverged {
            let step_size = self.settings.schedule.at(self.steps);
            return Err(Error::Diverged { step: self.steps, step_size });
        }
        Ok(())
    }

    /// Moves along the gradient, projects and averages. Returns whether θ is still in range.
    #[inline(always)]
    fn descend(&mut self) -> bool {
        let step_size = self.settings.schedule.at(self.steps);
        let theta = self.theta.as_mut_slice();
        if let Some(matrix) = &self.settings.preconditioner {
            // P is symmetric, so P·g is a sum of its rows.
            for (row, g) in matrix.chunks_exact(theta.len()).zip(&self.gradient) {
                theta.iter_mut().zip(row).for_each(|(x, p)| *x -= step_size * g * p);
            }
        } else {
            theta.iter_mut().zip(&self.gradient).for_each(|(x, g)| *x -= step_size * g);
        }
        let in_range = theta.iter().fold(true, |all, x| all & (x.abs() <= DIVERGED));
        self.problem.constraint().project(theta);
        if let Some(share) = self.settings.averaging.share(self.steps) {
            self.average.iter_mut().zip(&*theta).for_each(|(mean, x)| *mean += share * (x - *mean));
        }
        in_range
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

    /// The current iterate, θ_{t+1}.
    pub fn theta(&self) -> &[f64] {
        &self.theta
    }

    /// The run's answer: the chosen mean of the iterates, or the last one.
    pub fn solution(&self) -> &[f64] {
        if self.settings.averaging == Averaging::None { &self.theta } else { &self.average }
    }

    /// The last step's gradient estimate g_t(θ_t), penalty included.
    pub fn last_gradient(&self) -> &[f64] {
        &self.gradient
    }

    /// The last step's tuples.
    pub fn last_tuples(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.queue.current().chunks_exact(self.arity)
    }
}
