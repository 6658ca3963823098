//! A penalty that pulls a metric to the Euclidean distance, and not to zero.
//!
//! With A = c(I + D), the penalty (λ/2)‖D‖² is (μ/2)‖θ − θ₀‖², where μ = λ/c² and θ₀ is the packed
//! cI. That is the usual (μ/2)‖θ‖² plus a term that is linear in θ. So the linear term goes with the
//! loss, and neither SGD nor a certificate needs to know of it.

use tuplewise_core::{Batch, Error, Kernel, Loss, TupleSpace};

use super::sums::PairSums;
use crate::linalg::{add_scaled, dot};

/// The search for c takes steps of 4, and then of the root of the last, down to a factor of 1.01.
const FIRST_FACTOR: f64 = 4.0;
const REFINEMENTS: usize = 8;
/// It keeps the mean squared length of an edge in this range. The best c is 0 where neighbours of
/// another class are the nearer, and infinite where they never are.
const LEAST_LENGTH: f64 = 1.0;
const MOST_LENGTH: f64 = 1e3;
/// Edges that are shorter than this on average have no length, and μ would underflow.
const LEAST_MEAN: f64 = 1e-100;

/// θ₀, the best multiple of the Euclidean distance.
pub(super) struct Centre {
    /// c.
    multiple: f64,
    pub(super) theta: Vec<f64>,
}

impl Centre {
    /// `identity` is the packed I, and `lengths` are its scores.
    pub(super) fn fit(sums: &PairSums, loss: Loss, identity: &[f64], lengths: &[f64]) -> Self {
        let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
        let unit = if mean > LEAST_MEAN { mean.recip() } else { 1.0 };
        let loss_at = |length: f64| {
            let scores: Vec<f64> = lengths.iter().map(|x| length * unit * x).collect();
            sums.loss(&scores, loss)
        };
        let multiple = unit * best_length(loss_at);
        Self {
            multiple,
            theta: identity.iter().map(|x| multiple * x).collect(),
        }
    }

    /// μ, for the penalty λ on D.
    pub(super) fn curvature(&self, penalty: f64) -> f64 {
        penalty / (self.multiple * self.multiple)
    }
}

/// The minimiser of a convex function, within the range of lengths.
fn best_length(loss_at: impl Fn(f64) -> f64) -> f64 {
    let mut best = LEAST_LENGTH;
    let mut least = loss_at(best);
    let factors = std::iter::successors(Some(FIRST_FACTOR), |factor| Some(factor.sqrt()));
    for factor in factors.take(REFINEMENTS) {
        for step in [factor, factor.recip()] {
            while (LEAST_LENGTH..=MOST_LENGTH).contains(&(step * best))
                && let loss = loss_at(step * best)
                && loss < least
            {
                best *= step;
                least = loss;
            }
        }
    }
    best
}

/// A kernel plus μ(‖θ₀‖²/2 − θ₀ᵀθ), which with the usual penalty makes the centred one.
pub(super) struct Tilted<'a> {
    pub(super) kernel: Box<dyn Kernel + 'a>,
    pub(super) centre: &'a [f64],
    pub(super) l2: f64,
}

impl Kernel for Tilted<'_> {
    fn dimension(&self) -> usize {
        self.kernel.dimension()
    }

    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64 {
        let tilt = dot(self.centre, self.centre) / 2.0 - dot(self.centre, theta);
        self.kernel.value(theta, tuple) + self.l2 * tilt
    }

    fn gradient(&self, theta: &[f64], tuple: &[usize], gradient: &mut [f64]) {
        self.kernel.gradient(theta, tuple, gradient);
        add_scaled(gradient, -self.l2, self.centre);
    }

    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        self.kernel.add_gradients(theta, batch, weight, sum);
        let total_weight = weight * batch.tuples().len() as f64;
        add_scaled(sum, -total_weight * self.l2, self.centre);
    }

    fn accepts(&self, space: &dyn TupleSpace) -> Result<(), Error> {
        self.kernel.accepts(space)
    }
}
