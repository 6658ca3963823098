//! A fitted model.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::{exceptions::PyOSError, prelude::*};
use serde_json::json;
use tuplewise::{Choice, Error, Prediction, ReadOptions, Scorer};

use crate::{
    errors::value_error,
    inputs::{Outcomes, Rows},
    sample::Sample,
    threads::{self, Threads},
};

/// Some numbers for each row in turn, and the notes.
type Outputs<'py> = (Bound<'py, PyArray1<f64>>, Vec<String>);
/// For each row its largest contributions, as an input's place and a value; and the notes.
type Reasons = (Vec<Vec<(usize, f64)>>, Vec<String>);

#[pyclass(frozen, module = "tuplewise._tuplewise")]
pub(crate) struct Model(pub(crate) tuplewise::Model);

fn file_error(error: Error) -> PyErr {
    if matches!(error, Error::File { .. }) {
        PyOSError::new_err(error.to_string())
    } else {
        value_error(error)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        tuplewise::Model::from_json("the pickled model", text.as_bytes())
            .map(Self)
            .map_err(value_error)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        tuplewise::Model::load(path).map(Self).map_err(file_error)
    }

    /// It returns what the user must be told of the file, if anything.
    fn save(&self, path: PathBuf) -> PyResult<Option<String>> {
        self.0.save(path).map_err(file_error)?;
        Ok(self.0.note_on_saving())
    }

    fn with_classes(&self, positive: &str, negative: &str, class_type: &str) -> Self {
        Self(
            self.0
                .clone()
                .with_typed_classes(positive, negative, class_type),
        )
    }

    fn with_positives(&self, values: Vec<String>) -> Self {
        let values: Vec<&str> = values.iter().map(String::as_str).collect();
        Self(self.0.clone().with_positives(&values))
    }

    /// All that Python shows of the model, as JSON.
    fn describe(&self) -> String {
        let model = &self.0;
        let facts = json!({
            "task": model.task().name(),
            "basis": model.basis().name(),
            "curves": model.curves(),
            "weights": model.weights(),
            "features": model.feature_names(),
            "columns": model.column_names(),
            "inputs": model.input_names(),
            "missing": model.missing().name(),
            "na": model.reading(ReadOptions::default()).na,
            "classes": model.classes(),
            "positives": model.positives(),
            "class_type": model.class_type(),
            "has_groups": model.has_groups(),
            "matrix_columns": model.matrix_columns(),
            "certifies": model.summary().certified_objective(),
            "calibration": model.calibration(),
            "intervals": model.intervals(),
            "summary": model.summary(),
        });
        facts.to_string()
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        rows: Rows<'py>,
        n_jobs: Option<isize>,
    ) -> PyResult<Outputs<'py>> {
        let prediction = self.run(py, Ok(Scorer::new(&self.0)), rows, n_jobs)?;
        Ok((PyArray1::from_vec(py, prediction.values), prediction.notes))
    }

    fn survival<'py>(
        &self,
        py: Python<'py>,
        rows: Rows<'py>,
        at: Vec<f64>,
        n_jobs: Option<isize>,
    ) -> PyResult<Outputs<'py>> {
        let prediction = self.run(py, Scorer::new(&self.0).at(&at), rows, n_jobs)?;
        Ok((
            PyArray1::from_vec(py, prediction.survival),
            prediction.notes,
        ))
    }

    fn explain(
        &self,
        py: Python<'_>,
        rows: Rows<'_>,
        count: usize,
        n_jobs: Option<isize>,
    ) -> PyResult<Reasons> {
        let prediction = self.run(py, Scorer::new(&self.0).explaining(count), rows, n_jobs)?;
        let of_row = |largest: &Vec<tuplewise::Contribution>| {
            largest.iter().map(|one| (one.input, one.value)).collect()
        };
        Ok((
            prediction.contributions.iter().map(of_row).collect(),
            prediction.notes,
        ))
    }

    /// Labelled rows, as this model reads them.
    fn sample(
        &self,
        py: Python<'_>,
        rows: Rows<'_>,
        outcomes: Outcomes<'_>,
        n_jobs: Option<isize>,
    ) -> PyResult<Sample> {
        let threads = Threads::of_jobs(n_jobs)?;
        let table = rows.table(py, self.0.reading(ReadOptions::default()))?;
        let labels = outcomes.labels()?;
        let data = threads::run(py, threads, || self.0.dataset_with_labels(table, labels))?;
        Ok(Sample {
            model: self.0.clone(),
            data: data.map_err(value_error)?,
            threads,
        })
    }

    /// For each score in turn: the log-odds, then the probability of each class.
    fn calibrate<'py>(
        &self,
        py: Python<'py>,
        scores: PyReadonlyArray1<'py, f64>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let line = self.0.calibration().ok_or_else(|| {
            value_error("only an AUC model that was fitted without groups has probabilities")
        })?;
        let outputs = |&score: &f64| {
            [
                line.log_odds(score),
                1.0 - line.probability(score),
                line.probability(score),
            ]
        };
        Ok(PyArray1::from_iter(
            py,
            scores.as_array().iter().flat_map(outputs),
        ))
    }
}

impl Model {
    fn run(
        &self,
        py: Python<'_>,
        scorer: Result<Scorer<'_>, Error>,
        rows: Rows<'_>,
        n_jobs: Option<isize>,
    ) -> PyResult<Prediction> {
        let mut scorer = scorer.map_err(value_error)?;
        let table = rows.table(py, self.0.reading(ReadOptions::default()))?;
        threads::run(py, Threads::of_jobs(n_jobs)?, || scorer.predict(&table))?.map_err(value_error)
    }
}
