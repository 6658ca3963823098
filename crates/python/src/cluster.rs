//! The library's work on a cluster, for the engine in `tuplewise.dask`.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::{
    prelude::*,
    pybacked::PyBackedBytes,
    types::{PyBytes, PyDict},
};
use serde_json::json;
use tuplewise::{
    Choice, Error, ReadOptions,
    cluster::{self, Engine, Failure, Partition},
};

use crate::{
    errors::{choice, value_error},
    fit::Fitted,
    inputs::{Outcomes, Rows},
    model::Model,
    parameters::Parameters,
    threads::{self, Caller, Threads},
};

/// A partition's number, rows and outcomes; the key of each group that those number; and the marks
/// of a missing value.
#[derive(FromPyObject)]
pub(crate) struct Piece<'py>(
    usize,
    Rows<'py>,
    Outcomes<'py>,
    Vec<String>,
    Option<Vec<String>>,
);

impl Piece<'_> {
    /// Does some `work` on it, with the interpreter released.
    fn run<T: Send>(
        self,
        py: Python<'_>,
        n_jobs: Option<isize>,
        work: impl FnOnce(Partition) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let Self(number, rows, Outcomes(task, values, events, groups, weights), keys, na) = self;
        let mut reading = ReadOptions::default();
        reading.na = na;
        let table = rows.table(py, reading)?;
        let task = choice("task", &task)?;
        let values = values.as_array();
        let events = events.as_ref().map(|events| events.as_array());
        let groups = groups.as_ref().map(|groups| groups.as_array());
        let weights = weights.as_ref().map(|weights| weights.as_array());

        let result = threads::run(py, Threads::of_jobs(n_jobs)?, || {
            let events = events.into_iter().flatten().copied();
            let mut partition = Partition::new(number, table, task, values.to_vec(), events)?;
            if let Some(groups) = groups {
                let key = |&group: &i64| keys.get(group as usize);
                partition = partition.with_groups(groups.iter().map(key))?;
            }
            if let Some(weights) = weights {
                partition = partition.with_weights(weights.iter().copied())?;
            }
            work(partition)
        });
        result?.map_err(value_error)
    }
}

#[pyfunction]
pub(crate) fn survey_partition(
    py: Python<'_>,
    piece: Piece<'_>,
    request: &[u8],
    n_jobs: Option<isize>,
) -> PyResult<Vec<u8>> {
    piece.run(py, n_jobs, |partition| partition.survey(request))
}

/// The rows, and the shard of each.
type Encoded<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray1<usize>>);

#[pyfunction]
pub(crate) fn encode_partition<'py>(
    py: Python<'py>,
    piece: Piece<'py>,
    request: &[u8],
    n_jobs: Option<isize>,
) -> PyResult<Encoded<'py>> {
    let encoded = piece.run(py, n_jobs, |partition| partition.encode(request))?;
    Ok((
        encoded.rows.into_pyarray(py),
        encoded.shards.into_pyarray(py),
    ))
}

#[pyfunction]
pub(crate) fn answer(
    py: Python<'_>,
    shard: PyReadonlyArray2<'_, f64>,
    request: &[u8],
    others: Vec<PyBackedBytes>,
    n_jobs: Option<isize>,
) -> PyResult<Vec<u8>> {
    let shard = shard.as_array();
    let others: Vec<&[u8]> = others.iter().map(|reply| &**reply).collect();
    let work = || cluster::answer(shard, request, &others);
    threads::run(py, Threads::of_jobs(n_jobs)?, work)?.map_err(value_error)
}

#[pyfunction]
pub(crate) fn merge(py: Python<'_>, earlier: &[u8], later: &[u8]) -> PyResult<Vec<u8>> {
    (py.detach(|| cluster::merge(earlier, later))).map_err(value_error)
}

/// A Python object with the methods of an engine. They run on the thread that called the library,
/// where Ctrl-C can end their wait.
struct PythonEngine<'a> {
    caller: &'a Caller<'a>,
    engine: Arc<Py<PyAny>>,
}

impl PythonEngine<'_> {
    /// Calls a `method` with a `request` and perhaps a `shape`, and returns any bytes that it does.
    fn call(
        &self,
        method: &'static str,
        request: &[u8],
        shape: Option<(usize, Option<usize>)>,
    ) -> Result<Vec<u8>, Failure> {
        let engine = self.engine.clone();
        let request = request.to_vec();
        let reply = self.caller.call(move |py| {
            let request = PyBytes::new(py, &request);
            let reply = match shape {
                Some((width, shards)) => engine.call_method1(py, method, (request, width, shards)),
                None => engine.call_method1(py, method, (request,)),
            };
            let bytes: Option<PyBackedBytes> = reply?.extract(py)?;
            Ok(bytes.map_or_else(Vec::new, |bytes| bytes.to_vec()))
        });
        Ok(reply?)
    }
}

impl Engine for PythonEngine<'_> {
    fn survey(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure> {
        self.call("survey", request, None)
    }

    fn encode(
        &mut self,
        request: &[u8],
        width: usize,
        shards: Option<usize>,
    ) -> Result<(), Failure> {
        self.call("encode", request, Some((width, shards)))
            .map(drop)
    }

    fn exchange(&mut self, request: &[u8]) -> Result<(), Failure> {
        self.call("exchange", request, None).map(drop)
    }

    fn gather(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure> {
        self.call("gather", request, None)
    }
}

/// An exception of the engine's is raised again as it was.
fn exception(error: Error) -> PyErr {
    match error {
        Error::Engine(failure) => failure
            .downcast()
            .map_or_else(value_error, |raised| *raised),
        other => value_error(other),
    }
}

#[pyfunction]
pub(crate) fn fit_on_cluster(
    py: Python<'_>,
    engine: Py<PyAny>,
    parameters: &Bound<'_, PyDict>,
) -> PyResult<Fitted> {
    let parameters = Parameters(parameters);
    let options = parameters.options()?;
    let data_options = parameters.data_options()?;
    let engine = engine.into();
    let fitted = threads::run_with_calls(py, parameters.threads()?, |caller| {
        let mut engine = PythonEngine { caller, engine };
        cluster::fit(&mut engine, &data_options, &options, |_| {
            threads::break_on(caller.is_signalled())
        })
    });
    let fit = fitted?.map_err(exception)?;
    let account = json!({
        "ending": fit.ending.name(),
        "notes": fit.notes,
        "candidates": fit.candidates,
        "missed": fit.warning,
        "overfit": fit.overfit,
        "passes": fit.passes,
    });
    Ok((Model(fit.model), account.to_string()))
}

/// The concordance, and the most that it is off.
#[pyfunction]
pub(crate) fn concordance_on_cluster(py: Python<'_>, engine: Py<PyAny>) -> PyResult<(f64, f64)> {
    let engine = engine.into();
    let found = threads::run_with_calls(py, Threads::ALL, |caller| {
        cluster::concordance(&mut PythonEngine { caller, engine })
    });
    let concordance = found?.map_err(exception)?;
    Ok((concordance.value, concordance.error))
}
