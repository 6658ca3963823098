//! Symmetric matrices by their eigenvectors.

use faer::Side;

use super::{
    dense::{DMatrix, DVector, owned, view},
    products::symmetric_product,
};

/// The eigenvalues of a symmetric matrix, in no order, and a unit column for each.
pub(crate) struct Eigen {
    pub(crate) values: DVector<f64>,
    pub(crate) vectors: DMatrix<f64>,
}

impl Eigen {
    /// All of it is NaN unless the matrix is finite.
    pub(crate) fn of(matrix: &DMatrix<f64>) -> Self {
        let side = matrix.nrows();
        // The library's thresholds suit entries of about 1.
        let size = matrix.amax().max(f64::MIN_POSITIVE);
        let is_finite = matrix.iter().all(|entry| entry.is_finite());
        let eigen = is_finite.then(|| view(&(matrix / size)).self_adjoint_eigen(Side::Lower));
        match eigen {
            Some(Ok(eigen)) => Self {
                values: DVector::from_fn(side, |k, _| size * eigen.S()[k]),
                vectors: owned(eigen.U()),
            },
            Some(Err(_)) | None => Self {
                values: DVector::repeat(side, f64::NAN),
                vectors: DMatrix::repeat(side, side, f64::NAN),
            },
        }
    }

    /// The places of the values, the greatest first.
    pub(crate) fn descending(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_by(|&a, &b| self.values[b].total_cmp(&self.values[a]));
        order
    }

    /// The vectors, the greatest value's first, each with the `length` of its value.
    pub(crate) fn stretched(&self, length: impl Fn(f64) -> f64) -> DMatrix<f64> {
        let column = |k: usize| self.vectors.column(k) * length(self.values[k]);
        DMatrix::from_columns(&Vec::from_iter(self.descending().into_iter().map(column)))
    }
}

/// R, where RRᵀ is the nearest positive semi-definite matrix to a symmetric one. Its longest column
/// is first.
pub(crate) fn positive_root(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    Eigen::of(matrix).stretched(|value| value.max(0.0).sqrt())
}

/// That matrix. Certificates rely on its being RRᵀ, up to the rounding of that product.
pub(crate) fn without_negative_part(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let root = positive_root(matrix);
    symmetric_product(&root, &root)
}
