//! The paper's central comparison: the complete and the incomplete sampler through Theorem 1.

use nalgebra::DMatrix;

use crate::{Decomposition, Error, Linearization, error::in_range};

impl Decomposition {
    /// The limit of the complete sampler's mean excess risk over the incomplete one's, when both
    /// take the same steps on the same number of tuples: all those of the given `subsamples`.
    ///
    /// The gradients must be those at θ*, `hessian` is Γ, and `eta` is the schedule's
    /// [η](crate::Schedule::eta). The limit is the ratio of the two tr(ΓΣ*). For η = 0 that is the
    /// ratio of the two gradient variances, whatever Γ is.
    ///
    /// ```
    /// use tuplewise_theory::{DMatrix, DVector, Decomposition};
    ///
    /// let gradient = |pair: &[usize]| DVector::from_element(1, (pair[0] + pair[1]) as f64);
    /// let terms = Decomposition::crossed(&[50, 50], gradient)?;
    /// // All 25 pairs of 5 rows by 5 leave 4.6 times the excess risk of 25 sampled pairs.
    /// let ratio = terms.equal_cost_ratio(&DMatrix::identity(1, 1), &[5, 5], 0.0)?;
    /// assert!((ratio - 5.0 * 45.0 / 49.0).abs() < 1e-9);
    /// # Ok::<(), tuplewise_theory::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`complete`](Self::complete) and [`Linearization::limit_covariance`]; or if the gradients
    /// are all the same.
    pub fn equal_cost_ratio(
        &self,
        hessian: &DMatrix<f64>,
        subsamples: &[usize],
        eta: f64,
    ) -> Result<f64, Error> {
        let limit_risk = |noise: DMatrix<f64>| {
            let limit = Linearization::new(hessian, &noise)?.limit_covariance(eta)?;
            Ok::<_, Error>(hessian.dot(&limit) / 2.0)
        };
        let complete = limit_risk(self.complete(subsamples)?)?;
        let incomplete = limit_risk(self.incomplete(1)? / self.tuples_within(subsamples))?;
        let name = "the incomplete sampler's excess risk";
        Ok(complete / in_range(name, incomplete, "positive", incomplete > 0.0)?)
    }
}
