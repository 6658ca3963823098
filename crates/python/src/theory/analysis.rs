//! From data to the theory, and runs of SGD beside it. Python documents these methods.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use numpy::{PyArray2, PyReadonlyArray2};
use pyo3::{exceptions::PyMemoryError, prelude::*, types::PyDict};
use rayon::prelude::*;
use tuplewise::{
    DataOptions, Dataset, Error, Objective, Outlook, ReadOptions,
    sgd::{Problem, Schedule, Settings, Sgd, Stream},
};

use super::{
    arrays::{Array, Forecasts, Numbers, Steps, shaped, to_python},
    bounds::Setting,
};
use crate::{
    errors::{choice, value_error},
    inputs::{Outcomes, Rows},
    parameters::Parameters,
    threads,
};

/// A run looks for Ctrl-C after about so many tuples.
const TUPLES_BETWEEN_SIGNALS: usize = 1 << 16;

/// How SGD runs, from the attributes of Python's object.
#[derive(FromPyObject)]
pub(crate) struct Run {
    step_size: f64,
    decay: f64,
    offset: f64,
    batch: usize,
    sampler: String,
    average: String,
    start: Vec<f64>,
}

impl Run {
    fn settings(&self) -> PyResult<Settings> {
        let schedule = Schedule::polynomial(self.step_size, self.decay, self.offset);
        Ok(Settings::new(schedule.map_err(value_error)?)
            .with_batch(self.batch)
            .with_sampler(choice("sampler", &self.sampler)?)
            .with_averaging(choice("average", &self.average)?))
    }
}

#[pyclass(frozen, module = "tuplewise._tuplewise")]
pub(crate) struct Analysis {
    objective: Objective,
    analysis: tuplewise::Analysis,
    #[pyo3(get)]
    notes: Vec<String>,
}

#[pymethods]
impl Analysis {
    #[new]
    fn new(
        py: Python<'_>,
        rows: Rows<'_>,
        outcomes: Outcomes<'_>,
        parameters: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let options = Parameters(parameters).options()?.objective;
        let table = rows.table(py, ReadOptions::default())?;
        let labels = outcomes.labels()?;
        let analyze = || {
            let data = Dataset::with_labels(table, labels, &DataOptions::default())?;
            let mut notes = data.notes().to_vec();
            let objective = Objective::new(data, &options)?;
            notes.extend_from_slice(objective.notes());
            Ok::<_, Error>(Self {
                analysis: objective.analyze()?,
                objective,
                notes,
            })
        };
        threads::run(py, threads::Threads::ALL, analyze)?.map_err(value_error)
    }

    /// The start, θ* and the features' factors.
    fn vectors(&self) -> (Vec<f64>, Vec<f64>, Vec<f64>) {
        let objective = &self.objective;
        let minimizer = self.analysis.minimizer.clone();
        (objective.start(), minimizer, objective.factors().to_vec())
    }

    /// Γ and Σ₁.
    fn matrices<'py>(&self, py: Python<'py>) -> [Bound<'py, PyArray2<f64>>; 2] {
        [&self.analysis.hessian, &self.analysis.noise].map(|matrix| to_python(py, matrix))
    }

    #[getter]
    fn minimum(&self) -> f64 {
        self.analysis.minimum
    }

    /// By their keywords in `Setting`.
    fn constants(&self) -> BTreeMap<&'static str, Option<f64>> {
        let constants = self.analysis.constants;
        BTreeMap::from([
            ("strong_convexity", Some(constants.strong_convexity)),
            ("smoothness", Some(constants.smoothness)),
            ("risk_smoothness", Some(constants.risk_smoothness)),
            ("kernel_convexity", Some(constants.kernel_convexity)),
            ("variance", Some(constants.variance)),
            (
                "initial_squared_error",
                Some(constants.initial_squared_error),
            ),
            ("noise_bound", constants.noise_bound),
            ("error_bound", constants.error_bound),
            ("uniform_variance", constants.uniform_variance),
            ("uniform_noise_bound", constants.uniform_noise_bound),
            ("boundary_gradient", Some(constants.boundary_gradient)),
        ])
    }

    /// The objective at each row.
    fn values(&self, py: Python<'_>, thetas: PyReadonlyArray2<'_, f64>) -> PyResult<Vec<f64>> {
        let thetas = thetas.as_array();
        let thetas: Vec<Vec<f64>> = thetas.outer_iter().map(|theta| theta.to_vec()).collect();
        at_each(py, &thetas, |theta| self.objective.value(theta))
    }

    /// Σ, and whether it is exact.
    fn step_covariance<'py>(
        &self,
        py: Python<'py>,
        batch: usize,
        sampler: &str,
    ) -> PyResult<(Bound<'py, PyArray2<f64>>, bool)> {
        let sampler = choice("sampler", sampler)?;
        let noise = self.on_problem(py, |problem| {
            self.analysis.step_noise(&problem, sampler, batch)
        })?;
        Ok((
            to_python(py, &noise.covariance),
            noise.standard_error.is_none(),
        ))
    }

    fn setting(&self, py: Python<'_>, run: Run) -> PyResult<Setting> {
        let setting = self.outlook(py, &run)?.setting();
        setting.map(Setting).map_err(value_error)
    }

    fn forecast<'py>(
        &self,
        py: Python<'py>,
        steps: Numbers<'py>,
        run: Run,
    ) -> PyResult<Forecasts<'py>> {
        let steps = Steps::new(&steps)?;
        let outlook = self.outlook(py, &run)?;
        let forecasts = at_each(py, &steps.counts, |&at| {
            Ok((outlook.forecast(at)?, outlook.error(at)?))
        })?;
        steps.forecasts(py, run.start.len(), &forecasts)
    }

    fn risk_quantile<'py>(
        &self,
        py: Python<'py>,
        steps: Numbers<'py>,
        level: f64,
        run: Run,
    ) -> PyResult<Bound<'py, PyAny>> {
        let steps = Steps::new(&steps)?;
        let outlook = self.outlook(py, &run)?;
        steps.numbers(
            py,
            at_each(py, &steps.counts, |&at| outlook.risk_quantile(at, level))?,
        )
    }

    fn local_deviation<'py>(
        &self,
        py: Python<'py>,
        steps: Numbers<'py>,
        delta: f64,
        run: Run,
    ) -> PyResult<Bound<'py, PyAny>> {
        let steps = Steps::new(&steps)?;
        let setting = self.setting(py, run)?.0;
        let local = threads::run(py, threads::Threads::ALL, || {
            self.objective.local_curvature(&self.analysis)
        })?;
        let local = local.map_err(value_error)?;
        steps.bounds(
            py,
            py.detach(|| local.deviation(&setting, &steps.counts, delta)),
        )
    }

    fn simulate<'py>(
        &self,
        py: Python<'py>,
        steps: Numbers<'py>,
        runs: usize,
        seed: u64,
        run: Run,
    ) -> PyResult<Array<'py>> {
        let checkpoints = Steps::new(&steps)?.counts;
        if steps.as_array().ndim() > 1 || checkpoints.is_empty() || !checkpoints.is_sorted() {
            return Err(value_error(
                "steps must be a number or a vector, and must not fall",
            ));
        }
        if runs == 0 {
            return Err(value_error("runs must be at least 1"));
        }
        let settings = run.settings()?;
        let shape = [runs, checkpoints.len(), self.analysis.minimizer.len()];
        let mut paths = zeros(shape)?;
        let done = threads::run_until_signal(py, threads::Threads::ALL, |is_signalled| {
            let kernel = self.objective.kernel();
            let problem = self.objective.problem(&*kernel)?;
            let paths = paths.par_chunks_mut(shape[1] * shape[2]).enumerate();
            paths.try_for_each(|(number, path)| {
                let stream = Stream::numbered(seed, number as u64);
                let sgd = Sgd::new(problem, &settings, &run.start, stream)?;
                record(sgd, settings.batch, &checkpoints, path, is_signalled)
            })
        })?;
        done.map_err(value_error)?;
        shaped(py, &shape, paths)
    }
}

impl Analysis {
    fn on_problem<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Problem<'_>) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let result = threads::run(py, threads::Threads::ALL, || {
            work(self.objective.problem(&*self.objective.kernel())?)
        });
        result?.map_err(value_error)
    }

    fn outlook(&self, py: Python<'_>, run: &Run) -> PyResult<Outlook> {
        let settings = run.settings()?;
        self.on_problem(py, |problem| {
            self.analysis.outlook(&problem, &settings, &run.start)
        })
    }
}

/// `formula` at each input, in parallel, unless a signal comes first.
fn at_each<I: Sync, T: Send>(
    py: Python<'_>,
    inputs: &[I],
    formula: impl Fn(&I) -> Result<T, Error> + Sync,
) -> PyResult<Vec<T>> {
    let results = threads::run_until_signal(py, threads::Threads::ALL, |is_signalled| {
        (inputs.par_iter())
            .filter(|_| !is_signalled.load(Relaxed))
            .map(&formula)
            .collect::<Result<Vec<T>, Error>>()
    })?;
    results.map_err(value_error)
}

fn zeros(shape: [usize; 3]) -> PyResult<Vec<f64>> {
    let length = shape.into_iter().fold(1, usize::saturating_mul);
    let mut values = Vec::new();
    let refusal = |_| PyMemoryError::new_err(format!("an array of shape {shape:?} does not fit"));
    values.try_reserve_exact(length).map_err(refusal)?;
    values.resize(length, 0.0);
    Ok(values)
}

/// Writes the run's answer at each checkpoint into `path`, unless a signal comes first.
fn record(
    mut sgd: Sgd<'_>,
    batch: usize,
    checkpoints: &[u64],
    path: &mut [f64],
    is_signalled: &AtomicBool,
) -> Result<(), Error> {
    let stride = TUPLES_BETWEEN_SIGNALS.div_ceil(batch) as u64;
    let dimension = path.len() / checkpoints.len();
    for (&checkpoint, theta) in checkpoints.iter().zip(path.chunks_exact_mut(dimension)) {
        while sgd.steps() < checkpoint && !is_signalled.load(Relaxed) {
            sgd.run(stride.min(checkpoint - sgd.steps()))?;
        }
        theta.copy_from_slice(&sgd.solution());
    }
    Ok(())
}
