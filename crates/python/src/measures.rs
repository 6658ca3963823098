//! What needs no model: measures of given scores, and a holdout by time.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::json;
use tuplewise::ReadOptions;

use crate::{
    errors::value_error,
    inputs::{Outcomes, Rows},
    threads::{self, Threads},
};

/// The share of rightly ordered pairs, a tie counting half.
#[pyfunction]
pub(crate) fn concordance(
    py: Python<'_>,
    outcomes: Outcomes<'_>,
    scores: PyReadonlyArray1<'_, f64>,
) -> PyResult<f64> {
    let labels = outcomes.labels()?;
    let scores = scores.as_array().to_vec();
    threads::run(py, Threads::ALL, || {
        tuplewise::concordance(&labels, &scores)
    })?
    .map_err(value_error)
}

/// The paired comparison, as JSON.
#[pyfunction]
pub(crate) fn compare_scores(
    py: Python<'_>,
    outcomes: Outcomes<'_>,
    scores: PyReadonlyArray1<'_, f64>,
    other: PyReadonlyArray1<'_, f64>,
) -> PyResult<String> {
    let labels = outcomes.labels()?;
    let [scores, other] = [scores, other].map(|scores| scores.as_array().to_vec());
    let compare = || tuplewise::compare_scores(&labels, &scores, &other);
    let comparison = threads::run(py, Threads::ALL, compare)?.map_err(value_error)?;
    Ok(json!(comparison).to_string())
}

/// Whether each row is among the latest by the first column. Any second one has the groups.
#[pyfunction]
pub(crate) fn latest_rows<'py>(
    py: Python<'py>,
    rows: Rows<'py>,
    fraction: f64,
) -> PyResult<Bound<'py, PyArray1<bool>>> {
    let table = rows.table(py, ReadOptions::default())?;
    let group = table.names().get(1).map(String::as_str);
    let held = tuplewise::latest_rows(&table, &table.names()[0], group, fraction);
    Ok(PyArray1::from_vec(py, held.map_err(value_error)?))
}
