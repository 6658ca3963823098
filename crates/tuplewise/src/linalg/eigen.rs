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

/// The x of length at most `radius` at which ½xᵀMx − `pull`ᵀx is least, for a positive semi-definite M.
///
/// It is (M + μI)⁻¹·pull for the least μ ≥ 0 that leaves it in the ball (Moré and Sorensen, 1983).
pub(crate) fn least_in_a_ball(matrix: &DMatrix<f64>, pull: &[f64], radius: f64) -> Vec<f64> {
    /// They leave μ no error beside any curvature that matters.
    const BISECTIONS: usize = 100;
    let eigen = Eigen::of(matrix);
    let pulls = eigen.vectors.tr_mul(&DVector::from_column_slice(pull));
    let at = |lift: f64| pulls.zip_map(&eigen.values, |pull, value| pull / (value.max(0.0) + lift));
    let mut too_low = 0.0;
    let mut enough = (pulls.norm() / radius).max(f64::MIN_POSITIVE);
    for _ in 0..BISECTIONS {
        let middle = enough.midpoint(too_low);
        if at(middle).norm() <= radius {
            enough = middle;
        } else {
            too_low = middle;
        }
    }
    (&eigen.vectors * at(enough)).data.into()
}
