//! The forecast of another objective, such as the test risk, along a run.

use super::{
    analysis::Analysis,
    outlook::{Outlook, require_narrow},
};
use crate::{
    error::Error,
    linalg::{DMatrix, DVector, quadratic_form},
    objective::Objective,
};

/// An objective to second order about the minimiser of another.
#[derive(Clone, Debug)]
pub struct Expansion {
    value: f64,
    gradient: DVector<f64>,
    hessian: DMatrix<f64>,
}

impl Objective {
    /// This objective about the θ* of `analysis`.
    ///
    /// # Errors
    /// Past [`MAX_FORECAST`](crate::MAX_FORECAST) coefficients; unless it
    /// [`is_exact`](Self::is_exact); or as [`value`](Self::value).
    pub fn expand(&self, analysis: &Analysis) -> Result<Expansion, Error> {
        require_narrow(self.dimension())?;
        let exact = self.require_exact()?;
        let value = self.value(&analysis.minimizer)?;
        let point = self.first_point(analysis.minimizer.clone())?;
        Ok(Expansion {
            value,
            gradient: DVector::from_vec(exact.gradient(&point).values),
            hessian: exact.hessian(&point),
        })
    }
}

impl Expansion {
    /// Its mean after `steps` steps of a run, by Theorem 1's forecast. It is no bound.
    ///
    /// # Errors
    /// As [`Outlook::forecast`].
    pub fn mean_after(&self, outlook: &Outlook, steps: u64) -> Result<f64, Error> {
        let error = outlook.forecast(steps)?;
        let from_start = quadratic_form(&self.hessian, error.mean.as_slice());
        let from_noise = self.hessian.dot(&error.covariance);
        Ok(self.value + self.gradient.dot(&error.mean) + (from_start + from_noise) / 2.0)
    }
}
