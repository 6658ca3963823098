//! Rows that store one number for each column, and whose features are computed when they are read.
//!
//! A row's features have the same bits each time, so they are as good as stored.

use std::sync::Arc;

use rayon::prelude::*;
use tuplewise_core::{Batch, DenseRows, Error, Kernel, Loss, TupleSpace};

use super::{bumps::Bumps, expander::Expander};
use crate::{
    data::{Features, SizeTotals},
    linalg::{add_scaled, dot, norm, vectorized},
    preprocess::scaling::Scaling,
};

/// A row takes microseconds, so few of them hide a call.
const ROWS_PER_CALL: usize = 32;
/// This many terms of a distance cost about as much as a stored number, which comes from memory.
const TERMS_PER_NUMBER: f64 = 8.0;

/// The bumps are most of a row's cost. They are kept if those of all the rows fit in this.
const KEPT_BYTES: usize = 1 << 29;

pub(in crate::preprocess) struct Expanded {
    cells: DenseRows<f64>,
    expander: Arc<Expander>,
    scaling: Scaling,
    /// The bumps of each row in turn, if they are kept.
    heights: Option<Vec<f32>>,
}

fn all_heights(cells: &DenseRows<f64>, expander: &Expander) -> Option<Vec<f32>> {
    let bumps = expander.bumps.as_ref().filter(|bumps| bumps.len() > 0)?;
    let count = cells.rows() * bumps.len();
    if count * size_of::<f32>() > KEPT_BYTES {
        return None;
    }
    let mut heights = vec![0.0; count];
    let scratch = || vec![0.0; expander.additive_features()];
    let rows = heights.par_chunks_mut(bumps.len()).enumerate();
    rows.for_each_init(scratch, |additive, (row, heights)| {
        expander.write_additive(cells.row(row), additive);
        bumps.write(&bumps.locate(additive), heights);
    });
    Some(heights)
}

impl Expanded {
    pub(in crate::preprocess) fn new(
        cells: DenseRows<f64>,
        expander: Arc<Expander>,
        scaling: Scaling,
    ) -> Self {
        Self {
            heights: all_heights(&cells, &expander),
            cells,
            expander,
            scaling,
        }
    }

    /// The bumps that are kept for each row.
    fn kept(&self) -> usize {
        (self.heights.as_ref()).map_or(0, |all| all.len() / self.cells.rows().max(1))
    }

    fn write_unscaled(&self, row: usize, out: &mut [f64]) {
        let Some(heights) = &self.heights else {
            return self.expander.write(self.cells.row(row), out);
        };
        let (additive, radial) = out.split_at_mut(out.len() - self.kept());
        self.expander.write_additive(self.cells.row(row), additive);
        let heights = &heights[row * radial.len()..];
        vectorized!(for (out, &height) in radial.iter_mut().zip(heights) {
            *out = height.into();
        });
    }

    /// Calls `visit` with the place of each of `rows`, and its features.
    #[inline(always)]
    fn for_each(&self, rows: &[usize], mut visit: impl FnMut(usize, &[f64])) {
        let mut values = vec![0.0; self.dimension()];
        for (at, &row) in rows.iter().enumerate() {
            self.write_row(row, &mut values);
            vectorized!(visit(at, &values));
        }
    }
}

impl Features for Expanded {
    fn dimension(&self) -> usize {
        self.scaling.factors.len()
    }

    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_> {
        Box::new(ExpandedKernel { rows: self, loss })
    }

    fn write_scores(&self, theta: &[f64], rows: &[usize], scores: &mut [f64]) {
        self.for_each(rows, |at, row| scores[at] = dot(row, theta));
    }

    fn add_rows(&self, rows: &[usize], factors: &[f64], sum: &mut [f64]) {
        self.for_each(rows, |at, row| add_scaled(sum, factors[at], row));
    }

    fn write_row(&self, row: usize, out: &mut [f64]) {
        let out = &mut out[..self.dimension()];
        self.write_unscaled(row, out);
        let Scaling { means, factors, .. } = &self.scaling;
        vectorized!(
            for (x, (mean, factor)) in out.iter_mut().zip(means.iter().zip(factors)) {
                *x = (*x - mean) * factor;
            }
        );
    }

    fn norm(&self, row: usize) -> f64 {
        let mut values = vec![0.0; self.dimension()];
        self.write_row(row, &mut values);
        norm(&values)
    }

    fn add_sizes(&self, rows: &[usize], degrees: &[f64], totals: &mut SizeTotals) {
        self.for_each(rows, |at, row| {
            totals.add_length(degrees[at], norm(row), row.len());
            totals.add_entries(degrees[at], 0, row);
        });
    }

    fn work(&self) -> f64 {
        let computed = self
            .expander
            .bumps
            .as_ref()
            .filter(|_| self.heights.is_none());
        let terms = computed.map_or(0, Bumps::work);
        self.dimension() as f64 + terms as f64 / TERMS_PER_NUMBER
    }

    fn stored_numbers(&self) -> f64 {
        self.cells.features() as f64 + self.kept() as f64 / 2.0
    }

    fn rows_per_call(&self) -> usize {
        ROWS_PER_CALL
    }

    fn cells(&self) -> Option<&DenseRows<f64>> {
        Some(&self.cells)
    }
}

/// The loss of a pair of such rows.
struct ExpandedKernel<'a> {
    rows: &'a Expanded,
    loss: Loss,
}

impl ExpandedKernel<'_> {
    /// x_i − x_j, in the first half of `scratch`.
    fn difference<'s>(&self, pair: &[usize], scratch: &'s mut [f64]) -> &'s [f64] {
        let (upper, lower) = scratch.split_at_mut(self.dimension());
        self.rows.write_row(pair[0], upper);
        self.rows.write_row(pair[1], lower);
        add_scaled(upper, -1.0, lower);
        upper
    }
}

impl Kernel for ExpandedKernel<'_> {
    fn dimension(&self) -> usize {
        self.rows.dimension()
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        let mut scratch = vec![0.0; 2 * self.dimension()];
        self.loss
            .value(dot(self.difference(pair, &mut scratch), theta))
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
        for pair in batch.tuples() {
            let difference = self.difference(pair, batch.scratch(2 * self.dimension()));
            add_scaled(
                sum,
                weight * self.loss.slope(dot(difference, theta)),
                difference,
            );
        }
    }

    fn accepts(&self, space: &dyn TupleSpace) -> Result<(), Error> {
        self.rows.cells.kernel(self.loss).accepts(space)
    }
}
