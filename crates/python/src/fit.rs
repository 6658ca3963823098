//! Fitting, with the interpreter released.

use pyo3::{prelude::*, types::PyDict};
use serde_json::json;
use tuplewise::{Choice, Dataset, Progress};

use crate::{
    errors::value_error,
    inputs::{Outcomes, Rows},
    model::Model,
    parameters::Parameters,
    threads,
};

/// The model, and how the fit went, as JSON.
pub(crate) type Fitted = (Model, String);

#[pyfunction]
pub(crate) fn fit(
    py: Python<'_>,
    rows: Rows<'_>,
    outcomes: Outcomes<'_>,
    parameters: &Bound<'_, PyDict>,
) -> PyResult<Fitted> {
    let parameters = Parameters(parameters);
    let options = parameters.options()?;
    let data_options = parameters.data_options()?;
    let table = rows.table(py, parameters.reading()?)?;
    let labels = outcomes.labels()?;

    let fitted = threads::run_until_signal(py, parameters.threads()?, |is_signalled| {
        let observer = |_: &Progress| threads::break_on(is_signalled);
        let data = Dataset::with_labels_dropping_rows(table, labels, &data_options)?;
        let notes = data.notes().to_vec();
        tuplewise::fit_observed(data, &options, observer).map(|fit| (notes, fit))
    })?;
    let (mut notes, fit) = fitted.map_err(value_error)?;
    notes.extend(fit.notes);
    let account = json!({
        "ending": fit.ending.name(),
        "notes": notes,
        "candidates": fit.candidates,
        "missed": fit.warning,
        "overfit": fit.overfit,
        "inferior": fit.model.summary().train.warning(),
    });
    Ok((Model(fit.model), account.to_string()))
}
