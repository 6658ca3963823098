//! Theorem 1, from matrices. Python documents these functions.

use numpy::PyArray2;
use pyo3::prelude::*;
use tuplewise::{
    Averaging,
    theory::{Error, Iterate, Linearization, Schedule},
};

use super::arrays::{Forecasts, Matrix, Numbers, Steps, from_python, to_python};
use crate::errors::{choice, value_error};

/// Γ, Σ₁ and B.
#[derive(FromPyObject)]
pub(crate) struct Matrices<'py>(Matrix<'py>, Matrix<'py>, u64);

impl Matrices<'_> {
    fn linearize(&self) -> PyResult<Linearization> {
        let Self(hessian, covariance, batch) = self;
        if *batch == 0 {
            return Err(value_error("batch must be at least 1"));
        }
        let of_a_step = from_python(covariance) / *batch as f64;
        Linearization::new(&from_python(hessian), &of_a_step).map_err(value_error)
    }
}

#[pyfunction]
pub(crate) fn limit_covariance<'py>(
    py: Python<'py>,
    matrices: Matrices<'py>,
    eta: f64,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let limit = matrices.linearize()?.limit_covariance(eta);
    Ok(to_python(py, &limit.map_err(value_error)?))
}

/// `schedule` is γ1, β and t0.
#[pyfunction]
pub(crate) fn forecast<'py>(
    py: Python<'py>,
    matrices: Matrices<'py>,
    steps: Numbers<'py>,
    schedule: (f64, f64, f64),
    average: &str,
    first_error: Option<Vec<f64>>,
) -> PyResult<Forecasts<'py>> {
    let linear = matrices.linearize()?;
    let dimension = matrices.0.as_array().nrows();
    let start = first_error.unwrap_or_else(|| vec![0.0; dimension]);
    let (step_size, decay, offset) = schedule;
    let schedule = Schedule::polynomial(step_size, decay, offset).map_err(value_error)?;
    let iterate = match choice("average", average)? {
        Averaging::Uniform => Iterate::Average,
        Averaging::Weighted => Iterate::WeightedAverage,
        _ => Iterate::Last,
    };
    let steps = Steps::new(&steps)?;
    let after = |&count: &u64| {
        Ok((
            linear.forecast(schedule, iterate, &start, count)?,
            linear.forecast_error(schedule, iterate, &start, count)?,
        ))
    };
    let forecasts: Result<Vec<_>, Error> = py.detach(|| steps.counts.iter().map(after).collect());
    steps.forecasts(py, dimension, &forecasts.map_err(value_error)?)
}

#[pyfunction]
pub(crate) fn risk_quantile(matrices: Matrices<'_>, level: f64, eta: f64) -> PyResult<f64> {
    let linear = matrices.linearize()?;
    linear
        .limit_covariance(eta)
        .and_then(|limit| linear.risk_law(&limit)?.quantile(level))
        .map_err(value_error)
}
