//! The pairwise kernel on rows that are computed when they are read.

use tuplewise_core::{Batch, Error, Kernel, Loss, TupleSpace};

use super::features::Features;
use crate::linalg::{add_scaled, vectorized, wide_dot};

pub(crate) struct ComputedKernel<'a> {
    pub(crate) rows: &'a dyn Features,
    /// What they are computed from, row by row.
    pub(crate) cells: &'a dyn Features,
    pub(crate) loss: Loss,
}

impl ComputedKernel<'_> {
    /// x_i − x_j, in the first half of `scratch`.
    fn difference<'s>(&self, pair: &[usize], scratch: &'s mut [f64]) -> &'s [f64] {
        let (upper, lower) = scratch.split_at_mut(self.dimension());
        self.rows.write_row(pair[0], upper);
        self.rows.write_row(pair[1], lower);
        vectorized!(add_scaled(upper, -1.0, lower));
        upper
    }
}

impl Kernel for ComputedKernel<'_> {
    fn dimension(&self) -> usize {
        self.rows.dimension()
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        let mut scratch = vec![0.0; 2 * self.dimension()];
        self.loss
            .value(wide_dot(self.difference(pair, &mut scratch), theta))
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        self.add_gradients(
            theta,
            &mut Batch::new(pair, 2, &mut Vec::new()),
            1.0,
            gradient,
        );
    }

    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        batch
            .rows()
            .iter()
            .for_each(|&row| self.cells.prefetch(row));
        for pair in batch.tuples() {
            let difference = self.difference(pair, batch.scratch(2 * self.dimension()));
            let slope = self.loss.slope(wide_dot(difference, theta));
            vectorized!(add_scaled(sum, weight * slope, difference));
        }
    }

    fn accepts(&self, space: &dyn TupleSpace) -> Result<(), Error> {
        self.cells.kernel(self.loss).accepts(space)
    }
}
