//! Products and factorisations of dense matrices.

use nalgebra::{Cholesky, DMatrixView, DMatrixViewMut, Dyn};
pub(crate) use nalgebra::{DMatrix, DVector};
use tuplewise_core::{Constraint, DenseRows, pack_symmetric, symmetric_eigen, unpack_symmetric};

/// The shares of its diagonal that are added to a singular matrix, each a hundred times the last.
/// The first is far under the error of any computed Hessian.
const FIRST_LIFT: f64 = 1e-11;
const LIFTS: usize = 8;

/// The given rows, as the columns of a matrix.
pub(crate) fn gather(points: &DenseRows<f64>, rows: &[usize]) -> DMatrix<f64> {
    let mut cells = Vec::with_capacity(points.features() * rows.len());
    for &row in rows {
        cells.extend_from_slice(points.row(row));
    }
    DMatrix::from_vec(points.features(), rows.len(), cells)
}

/// Adds Σ a_k·b_kᵀ to the square matrix `sum`. `left` and `right` hold the vectors a_k and b_k, each
/// of length `side`, one after another.
pub(crate) fn add_outer_products(sum: &mut [f64], side: usize, left: &[f64], right: &[f64]) {
    let count = left.len() / side;
    let left = DMatrixView::from_slice(left, side, count);
    let transposed_right = DMatrixView::from_slice_with_strides(right, count, side, side, 1);
    DMatrixViewMut::from_slice(sum, side, side).gemm(1.0, &left, &transposed_right, 1.0);
}

/// vᵀMv.
pub(crate) fn quadratic_form(matrix: &DMatrix<f64>, vector: &[f64]) -> f64 {
    let vector = DVector::from_column_slice(vector);
    vector.dot(&(matrix * &vector))
}

/// A matrix W with WᵀW = M⁻¹, so that ‖Wv‖² = vᵀM⁻¹v. `None` unless M is positive definite.
///
/// Certificates rely on how it rounds: M is factored as LLᵀ by Cholesky's method, and each *row* of
/// W is found by substitution, so that WL − I is at most γ(q + 1)·|W||L|.
pub(crate) fn inverse_root(matrix: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let identity = DMatrix::identity(matrix.nrows(), matrix.nrows());
    let factor = matrix.cholesky()?.l();
    Some(factor.tr_solve_lower_triangular(&identity)?.transpose())
}

/// The inverse of a positive semi-definite matrix, whose diagonal is lifted until it has one.
/// It serves to choose a step, and never to prove a bound.
pub(crate) fn regular_inverse(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let identity = || DMatrix::identity(matrix.nrows(), matrix.ncols());
    regular_factor(matrix).map_or_else(identity, |factor| factor.inverse())
}

fn regular_factor(matrix: &DMatrix<f64>) -> Option<Cholesky<f64, Dyn>> {
    let factor_after = |lift: f64| {
        let lifted = |entry: f64| lift * if entry > 0.0 { entry } else { 1.0 };
        let addition = DMatrix::from_diagonal(&matrix.diagonal().map(lifted));
        (matrix + addition).cholesky()
    };
    std::iter::successors(Some(FIRST_LIFT), |lift| Some(lift * 100.0))
        .take(LIFTS)
        .find_map(factor_after)
}

/// A positive definite matrix, in a form that solves equations. It too serves only to choose a step.
pub(crate) enum Factor {
    Triangular(Cholesky<f64, Dyn>),
    Diagonal(Vec<f64>),
}

impl Factor {
    /// That of a positive semi-definite matrix with `lift` added to its diagonal.
    pub(crate) fn of_lifted(matrix: &DMatrix<f64>, lift: f64) -> Self {
        let mut lifted = matrix.clone();
        lifted.set_diagonal(&matrix.diagonal().add_scalar(lift));
        let diagonal = || Self::Diagonal(lifted.diagonal().as_slice().to_vec());
        regular_factor(&lifted).map_or_else(diagonal, Self::Triangular)
    }

    /// M⁻¹v.
    pub(crate) fn solve(&self, vector: &[f64]) -> Vec<f64> {
        match self {
            Self::Triangular(factor) => factor
                .solve(&DVector::from_column_slice(vector))
                .data
                .into(),
            Self::Diagonal(entries) => vector.iter().zip(entries).map(|(x, d)| x / d).collect(),
        }
    }
}

/// Orthonormal columns that span those of `matrix`.
pub(crate) fn orthonormal_columns(matrix: DMatrix<f64>) -> DMatrix<f64> {
    matrix.qr().q()
}

/// The eigenvalues of a symmetric matrix, in no order.
pub(crate) fn eigenvalues(matrix: &DMatrix<f64>) -> DVector<f64> {
    symmetric_eigen(matrix).eigenvalues
}

/// The nearest positive semi-definite matrix to a symmetric one.
pub(crate) fn without_negative_part(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let mut packed = pack_symmetric(matrix);
    Constraint::PositiveSemidefinite.project(&mut packed);
    unpack_symmetric(&packed)
}

/// The eigenvalues of a symmetric matrix, in no order, and a unit column for each.
pub(crate) struct Eigen {
    pub(crate) values: DVector<f64>,
    pub(crate) vectors: DMatrix<f64>,
}

impl Eigen {
    pub(crate) fn of(matrix: DMatrix<f64>) -> Self {
        let eigen = symmetric_eigen(&matrix);
        Self {
            values: eigen.eigenvalues,
            vectors: eigen.eigenvectors,
        }
    }

    /// The places of the values, the greatest first.
    pub(crate) fn descending(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_by(|&a, &b| self.values[b].total_cmp(&self.values[a]));
        order
    }
}
