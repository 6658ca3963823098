//! A model with labelled rows, and what they show of it.

use pyo3::prelude::*;
use serde_json::{Value, json};
use tuplewise::{Dataset, Error};

use crate::{
    errors::value_error,
    threads::{self, Threads},
};

#[pyclass(frozen, module = "tuplewise._tuplewise")]
pub(crate) struct Sample {
    pub(crate) model: tuplewise::Model,
    pub(crate) data: Dataset,
    pub(crate) threads: Threads,
}

/// Each result is JSON.
#[pymethods]
impl Sample {
    fn notes(&self) -> Vec<String> {
        self.data.notes().to_vec()
    }

    fn evaluate(&self, py: Python<'_>, at: Vec<f64>) -> PyResult<String> {
        self.run(py, || {
            Ok(json!(self.model.evaluate_at(&self.data, None, &at)?))
        })
    }

    fn deciles(&self, py: Python<'_>) -> PyResult<String> {
        self.run(py, || Ok(json!(self.model.deciles(&self.data)?)))
    }

    fn risk_groups(&self, py: Python<'_>) -> PyResult<String> {
        self.run(py, || Ok(json!(self.model.risk_groups(&self.data)?)))
    }

    fn importance(&self, py: Python<'_>) -> PyResult<String> {
        self.run(py, || Ok(json!(self.model.importance(&self.data)?)))
    }
}

impl Sample {
    fn run(
        &self,
        py: Python<'_>,
        work: impl FnOnce() -> Result<Value, Error> + Send,
    ) -> PyResult<String> {
        Ok(threads::run(py, self.threads, work)?
            .map_err(value_error)?
            .to_string())
    }
}
