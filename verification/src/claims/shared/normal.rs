//! The run on which the limit laws are tested, and how far from normal its error still is.

use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_core::symmetric_eigen;
use tuplewise_theory::LinearRun;

use super::gradient::tuple_gradient;
use crate::simulation::{Simulator, StepRule};

/// A small β, with which the limit is reached soon.
pub(crate) const RULE: StepRule = StepRule::new(0.4, 0.6).with_batch(4);
pub(crate) const STEPS: u64 = 3_000;

/// The source of the allowance for a law that is not yet normal.
pub(crate) const BERRY_ESSEEN: &str = "Berry and Esseen's bound on a projection";

/// The theory's form of a run on a quadratic problem, from every tuple's gradient at θ*.
pub(crate) fn linear_run(simulator: Simulator<'_>, rule: StepRule) -> Result<LinearRun, Error> {
    let Simulator {
        problem, analysis, ..
    } = simulator;
    let mut gradients = Vec::new();
    problem.space().for_each(&mut |tuple| {
        gradients.push(tuple_gradient(problem.kernel(), &analysis.minimizer, tuple));
    });
    let schedule = rule.theory_schedule()?;
    let gradients = DMatrix::from_columns(&gradients);
    Ok(LinearRun::new(
        &analysis.hessian,
        &gradients,
        schedule,
        rule.batch as u64,
    )?)
}

/// The matrix that turns this covariance into the identity.
pub(crate) fn whitener(covariance: DMatrix<f64>) -> DMatrix<f64> {
    let eigen = symmetric_eigen(&covariance);
    let inverse_roots = eigen.eigenvalues.map(|value| value.sqrt().recip());
    &eigen.eigenvectors * DMatrix::from_diagonal(&inverse_roots) * eigen.eigenvectors.transpose()
}
