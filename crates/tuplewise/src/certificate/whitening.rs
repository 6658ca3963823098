//! A factorisation of the computed Hessian that allows for its rounding, and for the Hessian's.
//!
//! The steps are those of the book's Lemma 11.3.

use crate::{
    linalg::{DMatrix, DVector, FACTORING_STEPS, inverse_root, rounding},
    objective::Accuracy,
};

/// A lower triangular W, where WHWᵀ is at least (1 − `loss`)·I for the Hessian H of the computed curvatures.
pub(super) struct Whitener {
    pub(super) matrix: DMatrix<f64>,
    /// |W|, entry by entry.
    sizes: DMatrix<f64>,
    pub(super) loss: f64,
}

impl Whitener {
    /// `None` if, for all that can be shown, the Hessian is singular.
    pub(super) fn new(hessian: &DMatrix<f64>, accuracy: &Accuracy<'_>) -> Option<Self> {
        // Steps 1 and 2. With the doubt taken off the diagonal, Cholesky's CCᵀ is under H.
        let doubt = doubt(accuracy);
        let hessian_sizes = accuracy.hessian_sizes();
        let mut lowered = hessian.clone();
        for (k, size) in hessian_sizes.iter().enumerate() {
            lowered[(k, k)] -= doubt * size * size;
        }
        let matrix = inverse_root(&lowered)?;

        // Steps 3 and 4. WC is within err_W of I, so WCCᵀWᵀ is at least 1 − 2·err_W times I.
        let mut whitener = Self {
            sizes: matrix.abs(),
            matrix,
            loss: 0.0,
        };
        whitener.loss =
            2.0 * rounding(hessian.nrows() + FACTORING_STEPS) * whitener.longest(&hessian_sizes);
        Some(whitener)
    }

    /// The largest ‖Wv‖ of any v whose entries are at most `sizes`.
    pub(super) fn longest(&self, sizes: &[f64]) -> f64 {
        (&self.sizes * DVector::from_column_slice(sizes)).norm()
    }
}

/// The share of b_k² that rounding may have added to the Hessian's diagonal, in effect.
///
/// A matrix whose entries are at most c·b_j·b_k is at most cq·diag(b²). The sums' error is such a
/// matrix, and so is that of Cholesky's method, which takes a few steps more than q.
pub(super) fn doubt(accuracy: &Accuracy<'_>) -> f64 {
    let dimension = accuracy.dimension();
    dimension as f64 * rounding(accuracy.hessian_steps() + dimension + FACTORING_STEPS)
}
