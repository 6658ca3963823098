//! Matrices, and arrays of steps, between NumPy and the theory.

use numpy::{
    AllowTypeChange, PyArray2, PyArrayDyn, PyArrayLike2, PyArrayLikeDyn,
    ndarray::{Array2, ArrayD},
};
use pyo3::{IntoPyObjectExt, prelude::*};
use tuplewise::theory::{DMatrix, Error, ErrorForecast, Forecast};

use crate::errors::value_error;

pub(super) type Matrix<'py> = PyArrayLike2<'py, f64, AllowTypeChange>;
pub(super) type Numbers<'py> = PyArrayLikeDyn<'py, f64, AllowTypeChange>;
pub(super) type Array<'py> = Bound<'py, PyArrayDyn<f64>>;

pub(super) fn from_python(matrix: &Matrix<'_>) -> DMatrix<f64> {
    let matrix = matrix.as_array();
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[[i, j]])
}

pub(super) fn to_python<'py>(py: Python<'py>, matrix: &DMatrix<f64>) -> Bound<'py, PyArray2<f64>> {
    PyArray2::from_owned_array(py, Array2::from_shape_fn(matrix.shape(), |at| matrix[at]))
}

pub(super) fn shaped<'py>(
    py: Python<'py>,
    shape: &[usize],
    values: Vec<f64>,
) -> PyResult<Array<'py>> {
    let array = ArrayD::from_shape_vec(shape, values).map_err(value_error)?;
    Ok(PyArrayDyn::from_owned_array(py, array))
}

/// A number of steps, or an array of them.
pub(super) struct Steps {
    pub(super) shape: Vec<usize>,
    pub(super) counts: Vec<u64>,
}

impl Steps {
    pub(super) fn new(steps: &Numbers<'_>) -> PyResult<Self> {
        let steps = steps.as_array();
        let whole = |&count: &f64| {
            if count.fract() == 0.0 && (0.0..u64::MAX as f64).contains(&count) {
                return Ok(count as u64);
            }
            Err(value_error(format!(
                "steps must be whole numbers, but one is {count}"
            )))
        };
        Ok(Self {
            shape: steps.shape().to_vec(),
            counts: steps.iter().map(whole).collect::<PyResult<_>>()?,
        })
    }

    /// A number for a number, and an array of the same shape for an array.
    pub(super) fn numbers<'py>(
        &self,
        py: Python<'py>,
        values: Vec<f64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if self.shape.is_empty() {
            return values[0].into_bound_py_any(py);
        }
        Ok(shaped(py, &self.shape, values)?.into_any())
    }

    /// The same for bounds. In an array, one that is past 1e308 or has not begun is infinite.
    pub(super) fn bounds<'py>(
        &self,
        py: Python<'py>,
        bounds: Result<Vec<Result<f64, Error>>, Error>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let is_array = !self.shape.is_empty();
        let value = |bound| match bound {
            Err(Error::Overflow { .. } | Error::TooEarly { .. }) if is_array => Ok(f64::INFINITY),
            other => other,
        };
        let values = bounds.and_then(|bounds| bounds.into_iter().map(value).collect());
        self.numbers(py, values.map_err(value_error)?)
    }

    /// The means, the covariances, the mean squared errors and the excess risks.
    pub(super) fn forecasts<'py>(
        &self,
        py: Python<'py>,
        dimension: usize,
        forecasts: &[(Forecast, ErrorForecast)],
    ) -> PyResult<Forecasts<'py>> {
        let mut means = Vec::new();
        let mut covariances = Vec::new();
        let mut squared_errors = Vec::new();
        let mut risks = Vec::new();
        for (moments, error) in forecasts {
            means.extend(&moments.mean);
            covariances.extend(&moments.covariance);
            squared_errors.push(error.mean_squared_error);
            risks.push(error.excess_risk);
        }
        let with_axes = |axes: &[usize]| [&self.shape, axes].concat();
        Ok((
            shaped(py, &with_axes(&[dimension]), means)?,
            shaped(py, &with_axes(&[dimension; 2]), covariances)?,
            self.numbers(py, squared_errors)?,
            self.numbers(py, risks)?,
        ))
    }
}

pub(super) type Forecasts<'py> = (Array<'py>, Array<'py>, Bound<'py, PyAny>, Bound<'py, PyAny>);
