//! The curvature of a logistic objective near its minimiser.

use tuplewise_core::Loss;
use tuplewise_theory::sharp::LocalCurvature;

use super::analysis::Analysis;
use crate::{error::Error, linalg::DMatrix, objective::Objective};

/// Each of about a hundred radii takes the tuples times the square of the coefficients. With this
/// many they take a few seconds in all.
const MOST_WORK: f64 = 1e8;
/// A tuple's logistic functions cost as much as the products of so many coefficients.
const LEAST_WIDTH: usize = 10;

impl Objective {
    /// α(R), by visiting all tuples. The certificate says how far the `analysis` can be from θ*.
    ///
    /// # Errors
    /// Unless the loss is logistic and λ > 0; or if the tuples, times the square of the coefficients
    /// or of 10, pass 1e8.
    pub fn local_curvature(&self, analysis: &Analysis) -> Result<LocalCurvature, Error> {
        super::analysis::require_unweighted(self.space())?;
        if self.loss != Loss::Logistic {
            return Err(Error::option(
                "loss",
                "must be logistic for local curvature",
            ));
        }
        let dimension = self.dimension();
        let tuples = self.space().count();
        let most_tuples = MOST_WORK as u128 / (dimension.max(LEAST_WIDTH) as u128).pow(2);
        if tuples > most_tuples {
            return Err(Error::Limit(format!(
                "local curvature in {dimension} coefficients is found for up to {most_tuples} \
                 tuples, and there are {tuples}"
            )));
        }
        let Some(gap) = self.certify(&analysis.minimizer, 0.0)?.gap_bound else {
            return Err(Error::option("l2", "must be positive for local curvature"));
        };
        let accuracy = (2.0 * gap / self.l2).sqrt();
        Ok(LocalCurvature::logistic(
            &self.differences(),
            &analysis.minimizer,
            accuracy,
            self.l2,
        )?)
    }

    /// A column for each tuple's z. At θ = 0 its gradient is ℓ′(0)·z.
    fn differences(&self) -> DMatrix<f64> {
        let kernel = self.kernel();
        let origin = vec![0.0; self.dimension()];
        let mut gradients = DMatrix::zeros(origin.len(), self.space().count() as usize);
        let mut columns = gradients.as_mut_slice().chunks_exact_mut(origin.len());
        self.space().for_each(&mut |tuple| {
            if let Some(column) = columns.next() {
                kernel.gradient(&origin, tuple, column);
            }
        });
        gradients / self.loss.slope(0.0)
    }
}
