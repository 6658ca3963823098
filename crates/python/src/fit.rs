//! Fitting, with the interpreter released.

use std::ops::ControlFlow;

use numpy::PyReadonlyArray1;
use pyo3::{prelude::*, types::PyDict};
use tuplewise::{Choice, DataOptions, Dataset, FitOptions, Penalty, Polynomial};

use crate::{Outcomes, Rows, choice, model::Model, value_error};

/// An estimator's parameters. One that is absent or `None` keeps the library's default.
struct Parameters<'a, 'py>(&'a Bound<'py, PyDict>);

impl<'py> Parameters<'_, 'py> {
    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else {
            return Ok(None);
        };
        value
            .extract()
            .map(Some)
            .map_err(|_| value_error(format!("{name} cannot be {value:?}")))
    }

    fn choice<T: Choice>(&self, name: &str) -> PyResult<Option<T>> {
        self.get::<String>(name)?
            .map(|value| choice(name, &value))
            .transpose()
    }

    fn options(&self) -> PyResult<FitOptions> {
        let (mut options, mut polynomial) = (FitOptions::default(), Polynomial::default());
        let objective = &mut options.objective;
        objective.l2 = match self.get::<String>("l2") {
            Ok(Some(word)) if word == "auto" => {
                Penalty::CrossValidated(self.get("folds")?.unwrap_or_default())
            }
            _ => self.get("l2")?.map_or(objective.l2, Penalty::Fixed),
        };
        (objective.loss, objective.radius) = (
            self.choice("loss")?.unwrap_or_default(),
            self.get("radius")?,
        );
        (objective.scale, objective.precision) = (
            self.choice("scale")?,
            self.choice("precision")?.unwrap_or_default(),
        );
        objective.triplets = self.choice("triplets")?.unwrap_or_default();
        (options.batch, options.max_tuples, options.components) = (
            self.get("batch")?,
            self.get("max_tuples")?,
            self.get("n_components")?,
        );
        options.tolerance = self.get("tolerance")?.unwrap_or(options.tolerance);
        (options.delta, options.seed) = (
            self.get("delta")?.unwrap_or(options.delta),
            self.get("random_state")?.unwrap_or_default(),
        );

        let sampler = self.choice("sampler")?;
        (polynomial.steps, polynomial.step_size) = (self.get("steps")?, self.get("step_size")?);
        (polynomial.decay, polynomial.offset) = (self.get("decay")?, self.get("offset")?);
        (polynomial.sampler, polynomial.averaging) =
            (sampler.unwrap_or_default(), self.choice("average")?);
        let implied = sampler.is_some() || polynomial != Polynomial::default();
        options.polynomial = match self.get::<String>("schedule")?.as_deref() {
            Some("auto") if implied => {
                return Err(value_error(
                    "schedule='auto' contradicts steps, step_size, decay, offset, sampler and average",
                ));
            }
            Some("auto") | None => implied.then_some(polynomial),
            Some("polynomial") => Some(polynomial),
            Some(other) => {
                return Err(value_error(format!(
                    "schedule must be auto or polynomial, but is {other:?}"
                )));
            }
        };
        Ok(options)
    }
}

/// Returns the model, the notes, and the warning if the tolerance was missed.
#[pyfunction]
pub(crate) fn fit(
    py: Python<'_>,
    rows: Rows<'_>,
    outcomes: Outcomes<'_>,
    parameters: &Bound<'_, PyDict>,
) -> PyResult<(Model, Vec<String>, Option<String>)> {
    let (options, table, labels) = (
        Parameters(parameters).options()?,
        rows.table()?,
        outcomes.labels()?,
    );
    let mut signal = Ok(());
    let fitted = py.detach(|| {
        let observer = |_: &tuplewise::Progress| {
            signal = Python::attach(|py| py.check_signals());
            if signal.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let fit = tuplewise::fit_observed(
            Dataset::with_labels(table, labels, &DataOptions::default())?,
            &options,
            observer,
        )?;
        Ok::<_, tuplewise::Error>((Model(fit.model), fit.notes, fit.warning))
    });
    signal.and(fitted.map_err(value_error))
}

/// The share of rightly ordered pairs, a tie counting half.
#[pyfunction]
pub(crate) fn concordance(
    outcomes: Outcomes<'_>,
    scores: PyReadonlyArray1<'_, f64>,
) -> PyResult<f64> {
    tuplewise::concordance(&outcomes.labels()?, &scores.as_array().to_vec()).map_err(value_error)
}
