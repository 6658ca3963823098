//! The curvatures that limit the step size, and the sampled tuples that estimate them.

use std::cell::RefCell;

use tuplewise_core::{Batch, Problem, Stream};

use crate::linalg::{minus, norm, plus};

/// Enough tuples, and rounds of the power method, for a curvature to within a small factor.
const TUPLES: usize = 4096;
const ITERATIONS: usize = 8;
/// A flat objective gets the step of this curvature, and not an infinite one.
const LEAST_CURVATURE: f64 = 1e-100;
/// Tuples that are measured one by one read about this many numbers in all, but are at least so many.
const SINGLES_BUDGET: usize = 1 << 24;
const LEAST_SINGLES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stiffness {
    /// The largest eigenvalue of the objective's Hessian.
    pub(super) of_risk: f64,
    /// The largest curvature of one tuple, in a mean that weights each by itself.
    pub(super) of_tuple: f64,
}

impl Stiffness {
    /// The inverse of a batch's expected smoothness.
    pub(super) fn step_size(self, batch: usize) -> f64 {
        (self.of_risk + self.of_tuple / batch as f64)
            .max(LEAST_CURVATURE)
            .recip()
    }
}

/// Some tuples of a problem. Nothing here includes the penalty.
pub(super) struct Probe<'a> {
    problem: Problem<'a>,
    /// The rows of the tuples, one tuple after another.
    pub(super) tuples: Vec<usize>,
    /// The kernel's working space, which on wide data costs as much to make as to use.
    scratch: RefCell<Vec<f64>>,
}

impl<'a> Probe<'a> {
    pub(super) fn draw(problem: Problem<'a>, stream: &mut Stream) -> Self {
        let mut tuples = vec![0; TUPLES * problem.space().arity()];
        problem.space().draw(stream, &mut tuples);
        Self {
            problem,
            tuples,
            scratch: RefCell::default(),
        }
    }

    /// As many of the tuples as can be afforded one by one.
    pub(super) fn singles(&self) -> impl Iterator<Item = &[usize]> {
        let affordable = SINGLES_BUDGET / self.problem.dimension() + LEAST_SINGLES;
        self.tuples
            .chunks_exact(self.problem.space().arity())
            .take(affordable)
    }

    /// The mean gradient of some `tuples`.
    pub(super) fn gradient(&self, theta: &[f64], tuples: &[usize]) -> Vec<f64> {
        let arity = self.problem.space().arity();
        let share = arity as f64 / tuples.len() as f64;
        let mut sum = vec![0.0; theta.len()];
        let mut scratch = self.scratch.borrow_mut();
        let mut batch = Batch::new(tuples, arity, &mut scratch);
        self.problem
            .kernel()
            .add_gradients(theta, &mut batch, share, &mut sum);
        sum
    }

    /// The largest eigenvalue of the mean Hessian of some `tuples`. It is the power method, with
    /// the change in their gradient over a move of length `nudge` for each product.
    pub(super) fn curvature(
        &self,
        theta: &[f64],
        tuples: &[usize],
        nudge: f64,
        stream: &mut Stream,
    ) -> f64 {
        let base = self.gradient(theta, tuples);
        let mut direction: Vec<f64> = theta.iter().map(|_| stream.unit() - 0.5).collect();
        for _ in 0..ITERATIONS {
            let length = norm(&direction).max(f64::MIN_POSITIVE.sqrt());
            let moved = plus(theta, nudge / length, &direction);
            direction = minus(&self.gradient(&moved, tuples), &base);
        }
        norm(&direction) / nudge
    }
}

/// Σx²/Σx of positive values: a mean in which each weighs as much as it is. That is how much a
/// tuple's curvature matters to SGD, since a stiff tuple has a large gradient too.
pub(super) struct SelfWeightedMean {
    sum: f64,
    squares: f64,
}

impl SelfWeightedMean {
    pub(super) const EMPTY: Self = Self {
        sum: f64::MIN_POSITIVE,
        squares: 0.0,
    };

    pub(super) fn add(&mut self, value: f64) {
        self.sum += value;
        self.squares += value * value;
    }

    pub(super) fn value(&self) -> f64 {
        self.squares / self.sum
    }
}
