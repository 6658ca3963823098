//! Fitting, with the interpreter released.

use std::ops::ControlFlow;

use numpy::PyReadonlyArray1;
use pyo3::{prelude::*, types::PyDict};
use tuplewise::{Choice, DataOptions, Dataset, Progress};

use crate::{
    errors::value_error,
    inputs::{Outcomes, Rows},
    model::Model,
    parameters::Parameters,
};

/// Returns the model, why SGD stopped, the notes, and the warning if the tolerance was missed.
#[pyfunction]
pub(crate) fn fit(
    py: Python<'_>,
    rows: Rows<'_>,
    outcomes: Outcomes<'_>,
    parameters: &Bound<'_, PyDict>,
) -> PyResult<(Model, &'static str, Vec<String>, Option<String>)> {
    let options = Parameters(parameters).options()?;
    let table = rows.table()?;
    let labels = outcomes.labels()?;

    let mut signal = Ok(());
    let observer = |_: &Progress| {
        signal = Python::attach(|py| py.check_signals());
        if signal.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let fit = py.detach(|| {
        let data = Dataset::with_labels(table, labels, &DataOptions::default())?;
        tuplewise::fit_observed(data, &options, observer)
    });
    signal?;
    let fit = fit.map_err(value_error)?;
    Ok((Model(fit.model), fit.ending.name(), fit.notes, fit.warning))
}

/// The share of rightly ordered pairs, a tie counting half.
#[pyfunction]
pub(crate) fn concordance(
    outcomes: Outcomes<'_>,
    scores: PyReadonlyArray1<'_, f64>,
) -> PyResult<f64> {
    tuplewise::concordance(&outcomes.labels()?, &scores.as_array().to_vec()).map_err(value_error)
}
