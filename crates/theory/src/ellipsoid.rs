//! Confidence regions of a normal law.

use nalgebra::{DMatrix, DVector};

use crate::{Error, WeightedChiSquared, error::same_size, linearization::semidefinite};

/// The set {e: eᵀV⁻¹e ≤ χ²_q(level)}, which holds a draw of N(0, V) with probability `level`.
///
/// With V = γ_tΣ*, θ_t − θ* lies in it with about that probability, for large t.
#[derive(Clone, Debug, PartialEq)]
pub struct Ellipsoid {
    directions: DMatrix<f64>,
    lengths: DVector<f64>,
}

impl Ellipsoid {
    /// The region of the given `level` for the given `covariance`.
    ///
    /// # Errors
    /// Unless the covariance is symmetric and positive definite, and 0 < `level` < 1.
    pub fn new(covariance: &DMatrix<f64>, level: f64) -> Result<Self, Error> {
        let name = "the covariance";
        let eigen = semidefinite(name, covariance)?;
        if eigen.eigenvalues.min() <= f64::EPSILON * eigen.eigenvalues.max() {
            return Err(Error::Matrix {
                name,
                property: "positive definite",
            });
        }
        let quantile = WeightedChiSquared::new(vec![1.0; covariance.nrows()])?.quantile(level)?;
        let lengths = eigen
            .eigenvalues
            .map(|variance| (quantile * variance).sqrt());
        Ok(Self {
            directions: eigen.eigenvectors,
            lengths,
        })
    }

    /// The semi-axes, as columns. The boundary is this matrix times the unit sphere.
    pub fn semi_axes(&self) -> DMatrix<f64> {
        &self.directions * DMatrix::from_diagonal(&self.lengths)
    }

    /// Whether `error` lies in the region.
    ///
    /// # Errors
    /// If it has the wrong length.
    pub fn contains(&self, error: &[f64]) -> Result<bool, Error> {
        same_size("the length of the error", error.len(), self.lengths.len())?;
        let along_axes = self.directions.tr_mul(&DVector::from_column_slice(error));
        Ok(along_axes.component_div(&self.lengths).norm_squared() <= 1.0)
    }
}
