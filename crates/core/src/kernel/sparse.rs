//! Gradients with few non-zero entries.

use super::{Batch, Kernel, Loss, Rounding, accepts_rows};
use crate::{Error, SparseRows, TupleSpace};

/// A kernel whose gradients are a few entries, plus at most one fixed dense vector.
///
/// Offer it through [`Kernel::sparse`], and a step costs O(entries): SGD applies the penalty,
/// the dense vector, the ball and the averaging through a few scalars.
pub trait SparseKernel: Sync {
    /// Appends `weight` times each tuple's gradient to `entries`, as (coordinate, value), without
    /// the [`dense_term`](Self::dense_term). A coordinate may repeat.
    fn append_gradients(
        &self,
        theta: Coordinates<'_>,
        batch: &Batch<'_>,
        weight: f64,
        entries: &mut Vec<(usize, f64)>,
    );

    /// A vector that is part of every tuple's gradient.
    fn dense_term(&self) -> Option<&[f64]> {
        None
    }
}

/// A θ that can be read one coordinate at a time.
#[derive(Clone, Copy, Debug)]
pub struct Coordinates<'a> {
    pub(crate) scale: f64,
    pub(crate) values: &'a [f64],
    pub(crate) drift: f64,
    /// Empty if there is no dense term.
    pub(crate) direction: &'a [f64],
}

impl<'a> Coordinates<'a> {
    /// A plain vector.
    pub fn new(values: &'a [f64]) -> Self {
        Self {
            scale: 1.0,
            values,
            drift: 0.0,
            direction: &[],
        }
    }

    /// θ_k.
    ///
    /// # Panics
    /// If `index` is not below the dimension, as indexing a slice does.
    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        self.scale * self.values[index] + self.direction.get(index).map_or(0.0, |d| self.drift * d)
    }
}

/// The loss of a [`PairKernel`](super::PairKernel), on sparse rows.
#[derive(Clone, Copy, Debug)]
pub struct SparsePairKernel<'a> {
    rows: &'a SparseRows,
    loss: Loss,
}

impl<'a> SparsePairKernel<'a> {
    /// The given loss on pairs of `rows`.
    pub fn new(rows: &'a SparseRows, loss: Loss) -> Self {
        Self { rows, loss }
    }

    #[inline]
    fn margin(&self, theta: Coordinates<'_>, pair: &[usize]) -> f64 {
        let score = |row| {
            self.rows
                .row(row)
                .map(|(k, x)| theta.get(k) * x)
                .sum::<f64>()
        };
        score(pair[0]) - score(pair[1])
    }

    fn add_gradient(&self, theta: &[f64], pair: &[usize], weight: f64, sum: &mut [f64]) {
        let slope = weight * self.loss.slope(self.margin(Coordinates::new(theta), pair));
        self.rows
            .row(pair[0])
            .for_each(|(k, x)| sum[k] += slope * x);
        self.rows
            .row(pair[1])
            .for_each(|(k, x)| sum[k] -= slope * x);
    }
}

impl Kernel for SparsePairKernel<'_> {
    fn dimension(&self) -> usize {
        self.rows.features()
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        self.loss.value(self.margin(Coordinates::new(theta), pair))
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        self.add_gradient(theta, pair, 1.0, gradient);
    }

    /// The default would visit every feature for each pair.
    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        for pair in batch.tuples() {
            self.add_gradient(theta, pair, weight, sum);
        }
    }

    fn sparse(&self) -> Option<&dyn SparseKernel> {
        Some(self)
    }

    fn accepts(&self, space: &dyn TupleSpace) -> Result<(), Error> {
        accepts_rows(space, 2, self.rows.rows())
    }

    fn rounding(&self, theta: &[f64]) -> Rounding {
        let rows = (0..self.rows.rows()).map(|row| self.rows.row(row));
        let mut terms = 0;
        let mut longest = 0.0f64;
        for row in rows {
            terms = terms.max(row.len());
            // A feature may repeat, so the sum of the sizes stands in for the norm.
            longest = longest.max(row.map(|(_, x)| x.abs()).sum());
        }
        Rounding::of_margin(self.loss, theta, 2 * terms, 2.0 * longest)
    }

    fn is_proven(&self) -> bool {
        true
    }
}

impl SparseKernel for SparsePairKernel<'_> {
    fn append_gradients(
        &self,
        theta: Coordinates<'_>,
        batch: &Batch<'_>,
        weight: f64,
        entries: &mut Vec<(usize, f64)>,
    ) {
        for pair in batch.tuples() {
            let slope = weight * self.loss.slope(self.margin(theta, pair));
            entries.extend(self.rows.row(pair[0]).map(|(k, x)| (k, slope * x)));
            entries.extend(self.rows.row(pair[1]).map(|(k, x)| (k, -slope * x)));
        }
    }
}
