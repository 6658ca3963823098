//! Products of dense matrices.
//!
//! Threads take panels of a fixed width, so the bits do not depend on how many there are.

use faer::{
    Accum, MatMut, MatRef, Par,
    linalg::matmul::{
        matmul,
        triangular::{self, BlockStructure},
    },
};
use rayon::prelude::*;

use super::{
    dense::{DMatrix, view, view_mut},
    simd::VECTOR,
};

/// The columns of a result that one thread makes at a time. Fewer would not repay the packing of
/// the left factor.
const PANEL: usize = 192;
/// The library's blocks are so tall that they save nothing of a triangle up to this side.
const MOST_IN_STRIPS: usize = 96;

/// AB.
pub(crate) fn product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    multiply(view(left), view(right))
}

/// AᵀB.
pub(crate) fn transposed_product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    multiply(view(left).transpose(), view(right))
}

fn multiply(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> DMatrix<f64> {
    let mut result = DMatrix::zeros(left.nrows(), right.ncols());
    for_each_panel(&mut result, |first, panel| {
        let right = right.subcols(first, panel.ncols());
        matmul(panel, Accum::Replace, left, right, 1.0, Par::Seq);
    });
    result
}

/// LB, for an L with zeros over its diagonal, at half the cost.
pub(crate) fn triangular_product(lower: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    let mut result = DMatrix::zeros(lower.nrows(), right.ncols());
    let side = lower.nrows();
    // Narrow strips skip most zeros, and a larger matrix needs wider ones to repay its packing.
    let strip = 2 * VECTOR * side.div_ceil(PANEL);
    for first in (0..side).step_by(strip) {
        let end = side.min(first + strip);
        let rows = view_mut(&mut result).subrows_mut(first, end - first);
        let left = view(lower).submatrix(first, 0, end - first, end);
        matmul(
            rows,
            Accum::Replace,
            left,
            view(right).subrows(0, end),
            1.0,
            Par::Seq,
        );
    }
    result
}

/// Adds AB to the lower triangle of a `square`, and perhaps to some entries over it.
fn add_to_the_triangle(mut square: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    let side = square.nrows();
    if side > MOST_IN_STRIPS {
        let [lower, whole] = [BlockStructure::TriangularLower, BlockStructure::Rectangular];
        return triangular::matmul(
            square,
            lower,
            Accum::Add,
            left,
            whole,
            right,
            whole,
            1.0,
            Par::Seq,
        );
    }
    for first in (0..side).step_by(VECTOR) {
        let width = VECTOR.min(side - first);
        let strip = square
            .as_mut()
            .submatrix_mut(first, first, side - first, width);
        let left = left.subrows(first, side - first);
        matmul(
            strip,
            Accum::Add,
            left,
            right.subcols(first, width),
            1.0,
            Par::Seq,
        );
    }
}

/// Calls `work` with the number of each panel's first column, and the panel.
fn for_each_panel(matrix: &mut DMatrix<f64>, work: impl Fn(usize, MatMut<'_, f64>) + Sync) {
    let rows = matrix.nrows().max(1);
    let panels = matrix.as_mut_slice().par_chunks_mut(PANEL * rows);
    panels.with_max_len(1).enumerate().for_each(|(at, cells)| {
        let columns = cells.len() / rows;
        work(
            at * PANEL,
            MatMut::from_column_major_slice_mut(cells, rows, columns),
        );
    });
}

/// A sum of outer products that is known to be symmetric once it is whole, so that only its lower
/// triangle is computed.
pub(crate) struct SymmetricSum(DMatrix<f64>);

impl SymmetricSum {
    pub(crate) fn zero(side: usize) -> Self {
        Self(DMatrix::zeros(side, side))
    }

    /// Adds Σ a_k·b_kᵀ. `left` and `right` hold the vectors a_k and b_k, one after another.
    pub(crate) fn add(&mut self, left: &[f64], right: &[f64]) {
        let side = self.0.nrows();
        let count = left.len() / side;
        let left = MatRef::from_column_major_slice(left, side, count);
        let right = MatRef::from_column_major_slice(right, side, count);
        for_each_panel(&mut self.0, |first, panel| {
            let width = panel.ncols();
            let right = right.subrows(first, width).transpose();
            let (beside, under) = left.subrows(first, side - first).split_at_row(width);
            let (square, rest) = panel
                .subrows_mut(first, side - first)
                .split_at_row_mut(width);
            add_to_the_triangle(square, beside, right);
            matmul(rest, Accum::Add, under, right, 1.0, Par::Seq);
        });
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    pub(crate) fn into_matrix(mut self) -> DMatrix<f64> {
        self.0.fill_upper_triangle_with_lower_triangle();
        self.0
    }

    /// The total of at least one.
    pub(crate) fn total(parts: Vec<Self>) -> DMatrix<f64> {
        let total = parts.into_iter().reduce(Self::merged);
        total.map_or_else(DMatrix::default, Self::into_matrix)
    }
}

/// Σ a_k·b_kᵀ over the columns of two matrices, where that is known to be symmetric.
pub(crate) fn symmetric_product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    let mut sum = SymmetricSum::zero(left.nrows());
    sum.add(left.as_slice(), right.as_slice());
    sum.into_matrix()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use tuplewise_core::Stream;

    use super::*;

    #[test]
    fn each_product_is_the_plain_one_on_either_side_of_a_panel() {
        let mut stream = Stream::new(0);
        for side in [1, 7, 54, PANEL, 2 * PANEL + 5] {
            let mut random = |columns| DMatrix::from_fn(side, columns, |_, _| stream.unit());
            let square = random(side);
            let wide = random(PANEL + 3);
            let lower = square.lower_triangle();
            let pairs = [
                (product(&square, &wide), &square * &wide),
                (
                    transposed_product(&square, &wide),
                    square.transpose() * &wide,
                ),
                (triangular_product(&lower, &wide), &lower * &wide),
                (symmetric_product(&wide, &wide), &wide * wide.transpose()),
            ];
            for (found, plain) in pairs {
                assert_relative_eq!(found.as_slice(), plain.as_slice(), max_relative = 1e-12);
            }
        }
    }
}
