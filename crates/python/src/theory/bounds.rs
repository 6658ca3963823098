//! The constants and the bounds.

use pyo3::prelude::*;
use tuplewise::theory::{self, Constants, Error, Guarantee, Population, Schedule, published};

use super::arrays::{Numbers, Steps};
use crate::errors::value_error;

/// A problem's constants and a run of SGD with steps step_size / (t + offset)**decay.
///
/// The arguments are the flags of `tuplewise bound`. Each bound is on the squared error after
/// `steps` steps, and raises ValueError with the hypothesis that fails. For an array of steps it is
/// an array, which is infinite where the bound has not begun or is past 1e308.
#[pyclass(frozen, module = "tuplewise.theory")]
pub(crate) struct Setting(pub(super) theory::Setting);

#[pymethods]
impl Setting {
    #[new]
    #[pyo3(signature = (
        *, strong_convexity, smoothness, variance, initial_squared_error, step_size, decay = 1.0,
        offset = 0.0, batch = 16, risk_smoothness = None, kernel_convexity = 0.0,
        noise_bound = None, error_bound = None, uniform_variance = None,
        uniform_noise_bound = None, boundary_gradient = 0.0,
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
        uniform_variance: Option<f64>,
        uniform_noise_bound: Option<f64>,
        boundary_gradient: f64,
    ) -> PyResult<Self> {
        let constants = Constants::new(strong_convexity, smoothness)
            .with_variance(variance)
            .with_initial_squared_error(initial_squared_error)
            .with_risk_smoothness(risk_smoothness.unwrap_or(smoothness))
            .with_kernel_convexity(kernel_convexity)
            .with_noise_bound(noise_bound)
            .with_error_bound(error_bound)
            .with_uniform_variance(uniform_variance)
            .with_uniform_noise_bound(uniform_noise_bound)
            .with_boundary_gradient(boundary_gradient);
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

    /// γ_t, for t = `steps`.
    fn step_size_at<'py>(
        &self,
        py: Python<'py>,
        steps: Numbers<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let steps = Steps::new(&steps)?;
        let sizes = steps.counts.iter().map(|&step| self.0.schedule().at(step));
        steps.numbers(py, sizes.collect())
    }

    /// A bound in mean: "sharp", "recursion", "corrected", or "published", which is not reliable.
    #[pyo3(signature = (steps, form = "sharp"))]
    fn mean_squared_error<'py>(
        &self,
        py: Python<'py>,
        steps: Numbers<'py>,
        form: &str,
    ) -> PyResult<Bound<'py, PyAny>> {
        match form {
            "sharp" => self.guaranteed(py, &steps, Guarantee::SharpMean),
            "recursion" => self.guaranteed(py, &steps, Guarantee::RecursionMean),
            "corrected" => self.guaranteed(py, &steps, Guarantee::CorrectedMean),
            "published" => at_each(py, &steps, |at| published::mean_squared_error(&self.0, at)),
            _ => Err(value_error(
                "form must be sharp, recursion, corrected or published",
            )),
        }
    }

    /// A bound with probability 1 − delta: "sharp", "envelope" (at all steps at once),
    /// "corrected", or "published", which is not reliable.
    #[pyo3(signature = (steps, delta = 0.05, form = "sharp"))]
    fn deviation<'py>(
        &self,
        py: Python<'py>,
        steps: Numbers<'py>,
        delta: f64,
        form: &str,
    ) -> PyResult<Bound<'py, PyAny>> {
        match form {
            "sharp" => self.guaranteed(py, &steps, Guarantee::SharpDeviation(delta)),
            "envelope" => self.guaranteed(py, &steps, Guarantee::SharpEnvelope(delta)),
            "corrected" => self.guaranteed(py, &steps, Guarantee::CorrectedDeviation(delta)),
            "published" => at_each(py, &steps, |at| published::deviation(&self.0, at, delta)),
            _ => Err(value_error(
                "form must be sharp, envelope, corrected or published",
            )),
        }
    }

    /// The fast rate: a bound on the mean population excess risk, of order 1/blocks.
    ///
    /// `population_variance` is that of one tuple's gradient at the population's minimiser, and
    /// `blocks` is κ. `population_smoothness` is that of the population's risk, by default
    /// `risk_smoothness`. The setting's constants must hold for every data set.
    #[pyo3(signature = (steps, *, population_variance, blocks, population_smoothness = None))]
    fn fast_rate<'py>(
        &self,
        py: Python<'py>,
        steps: Numbers<'py>,
        population_variance: f64,
        blocks: u64,
        population_smoothness: Option<f64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let smoothness = population_smoothness.unwrap_or(self.0.constants().risk_smoothness);
        let population = Population::new(population_variance, blocks)
            .and_then(|population| population.with_smoothness(smoothness))
            .map_err(value_error)?;
        let steps = Steps::new(&steps)?;
        let errors = py.detach(|| Guarantee::SharpMean.along(&self.0, &steps.counts));
        let risk = |error: Result<f64, Error>| Ok(population.excess_risk(&self.0, error?)?.total());
        steps.bounds(
            py,
            errors.map(|errors| errors.into_iter().map(risk).collect()),
        )
    }

    /// The steps, up to `limit`, after which the sharp bound in mean is at most `target`.
    #[pyo3(signature = (target, limit = 10_000_000))]
    fn steps_needed(&self, py: Python<'_>, target: f64, limit: u64) -> PyResult<u64> {
        py.detach(|| Guarantee::SharpMean.steps_needed(&self.0, target, limit))
            .map_err(value_error)
    }
}

impl Setting {
    fn guaranteed<'py>(
        &self,
        py: Python<'py>,
        steps: &Numbers<'py>,
        guarantee: Guarantee,
    ) -> PyResult<Bound<'py, PyAny>> {
        let steps = Steps::new(steps)?;
        steps.bounds(py, py.detach(|| guarantee.along(&self.0, &steps.counts)))
    }
}

fn at_each<'py>(
    py: Python<'py>,
    steps: &Numbers<'py>,
    bound: impl Fn(u64) -> Result<f64, Error> + Sync,
) -> PyResult<Bound<'py, PyAny>> {
    let steps = Steps::new(steps)?;
    let bounds = py.detach(|| steps.counts.iter().map(|&at| bound(at)).collect());
    steps.bounds(py, Ok(bounds))
}
