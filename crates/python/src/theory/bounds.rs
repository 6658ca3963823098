//! The constants and bounds, for a notebook.

use numpy::{AllowTypeChange, PyArray2, PyArrayLike2, ndarray::Array2};
use pyo3::prelude::*;
use tuplewise::theory::{
    self, Constants, DMatrix, Guarantee, Iterate, Linearization, Schedule, corrected, published,
    sharp,
};

use crate::errors::value_error;

type Matrix<'py> = PyArrayLike2<'py, f64, AllowTypeChange>;

fn from_python(matrix: &Matrix<'_>) -> DMatrix<f64> {
    let matrix = matrix.as_array();
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[[i, j]])
}

fn to_python<'py>(py: Python<'py>, matrix: &DMatrix<f64>) -> Bound<'py, PyArray2<f64>> {
    PyArray2::from_owned_array(py, Array2::from_shape_fn(matrix.shape(), |at| matrix[at]))
}

fn linearize(hessian: &Matrix<'_>, covariance: &Matrix<'_>) -> PyResult<Linearization> {
    Linearization::new(&from_python(hessian), &from_python(covariance)).map_err(value_error)
}

/// A problem's constants and a run of SGD with steps step_size / (t + offset)**decay.
///
/// The arguments are the flags of `tuplewise bound`. Each bound is on the squared error after
/// `steps` steps, and raises ValueError with the hypothesis that fails.
#[pyclass(frozen, module = "tuplewise.theory")]
pub(crate) struct Setting(theory::Setting);

#[pymethods]
impl Setting {
    #[new]
    #[pyo3(signature = (
        *, strong_convexity, smoothness, variance, initial_squared_error, step_size, decay = 1.0,
        offset = 0.0, batch = 16, risk_smoothness = None, kernel_convexity = 0.0,
        noise_bound = None, error_bound = None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        strong_convexity: f64,
        smoothness: f64,
        variance: f64,
        initial_squared_error: f64,
        step_size: f64,
        decay: f64,
        offset: f64,
        batch: u64,
        risk_smoothness: Option<f64>,
        kernel_convexity: f64,
        noise_bound: Option<f64>,
        error_bound: Option<f64>,
    ) -> PyResult<Self> {
        let constants = Constants::new(strong_convexity, smoothness)
            .with_variance(variance)
            .with_initial_squared_error(initial_squared_error)
            .with_risk_smoothness(risk_smoothness.unwrap_or(smoothness))
            .with_kernel_convexity(kernel_convexity)
            .with_noise_bound(noise_bound)
            .with_error_bound(error_bound);
        let schedule = Schedule::polynomial(step_size, decay, offset);
        schedule
            .and_then(|schedule| theory::Setting::new(constants, schedule, batch))
            .map(Self)
            .map_err(value_error)
    }

    /// C₁ if decay < 1, and C₂ if it is 1. They hold only as t → ∞.
    fn rate_constant(&self) -> PyResult<f64> {
        published::rate_constant(&self.0).map_err(value_error)
    }

    /// η, the term of Lyapunov's equation: 1/step_size if decay is 1, and otherwise 0.
    fn eta(&self) -> PyResult<f64> {
        self.0.schedule().eta().map_err(value_error)
    }

    /// A bound in mean: "sharp", "recursion", "corrected", or "published", which is not reliable.
    #[pyo3(signature = (steps, form = "sharp"))]
    fn mean_squared_error(&self, py: Python<'_>, steps: u64, form: &str) -> PyResult<f64> {
        let bound = match form {
            "sharp" => sharp::mean_squared_error,
            "recursion" => corrected::recursion,
            "corrected" => corrected::mean_squared_error,
            "published" => published::mean_squared_error,
            _ => {
                return Err(value_error(
                    "form must be sharp, recursion, corrected or published",
                ));
            }
        };
        py.detach(|| bound(&self.0, steps)).map_err(value_error)
    }

    /// A bound with probability 1 − delta: "sharp", "envelope" (at all steps at once),
    /// "corrected", or "published", which is not reliable.
    #[pyo3(signature = (steps, delta = 0.05, form = "sharp"))]
    fn deviation(&self, py: Python<'_>, steps: u64, delta: f64, form: &str) -> PyResult<f64> {
        let bound = match form {
            "sharp" => sharp::deviation,
            "envelope" => sharp::envelope,
            "corrected" => corrected::deviation,
            "published" => published::deviation,
            _ => {
                return Err(value_error(
                    "form must be sharp, envelope, corrected or published",
                ));
            }
        };
        py.detach(|| bound(&self.0, steps, delta))
            .map_err(value_error)
    }

    /// The steps, up to `limit`, after which the sharp bound in mean is at most `target`.
    #[pyo3(signature = (target, limit = 10_000_000))]
    fn steps_needed(&self, py: Python<'_>, target: f64, limit: u64) -> PyResult<u64> {
        py.detach(|| Guarantee::SharpMean.steps_needed(&self.0, target, limit))
            .map_err(value_error)
    }
}

/// Σ*, which solves ΓΣ* + Σ*Γ − ηΣ* = Σ for the Hessian Γ and a step's gradient covariance Σ.
#[pyfunction]
#[pyo3(signature = (hessian, covariance, eta = 0.0))]
pub(crate) fn limit_covariance<'py>(
    py: Python<'py>,
    hessian: Matrix<'py>,
    covariance: Matrix<'py>,
    eta: f64,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    Ok(to_python(
        py,
        &linearize(&hessian, &covariance)?
            .limit_covariance(eta)
            .map_err(value_error)?,
    ))
}

/// The forecast covariance of the iterate after `steps` steps. It is no bound.
#[pyfunction]
#[pyo3(signature = (hessian, covariance, steps, *, step_size, decay = 1.0, offset = 0.0))]
pub(crate) fn forecast_covariance<'py>(
    py: Python<'py>,
    hessian: Matrix<'py>,
    covariance: Matrix<'py>,
    steps: u64,
    step_size: f64,
    decay: f64,
    offset: f64,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let linear = linearize(&hessian, &covariance)?;
    let origin = vec![0.0; hessian.as_array().nrows()];
    let forecast = Schedule::polynomial(step_size, decay, offset)
        .and_then(|schedule| linear.forecast(schedule, Iterate::Last, &origin, steps));
    Ok(to_python(py, &forecast.map_err(value_error)?.covariance))
}

/// A quantile of the limit law of the excess risk over the step size.
#[pyfunction]
#[pyo3(signature = (hessian, covariance, level, eta = 0.0))]
pub(crate) fn risk_quantile(
    hessian: Matrix<'_>,
    covariance: Matrix<'_>,
    level: f64,
    eta: f64,
) -> PyResult<f64> {
    let linear = linearize(&hessian, &covariance)?;
    linear
        .limit_covariance(eta)
        .and_then(|limit| linear.risk_law(&limit)?.quantile(level))
        .map_err(value_error)
}
