//! Rows that store one number for each column, and whose features are computed when they are read.
//!
//! A row's features have the same bits each time, so they are as good as stored.

use std::sync::Arc;

use rayon::prelude::*;
use tuplewise_core::{DenseRows, Kernel, Loss};

use super::{bumps::Bumps, expander::Expander};
use crate::{
    data::{ComputedKernel, Features},
    linalg::vectorized,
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
}

impl Features for Expanded {
    fn dimension(&self) -> usize {
        self.scaling.factors.len()
    }

    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_> {
        Box::new(ComputedKernel {
            rows: self,
            cells: &self.cells,
            loss,
        })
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
