//! An estimator's parameters, as the library's options.

use pyo3::{
    prelude::*,
    types::{PyDict, PyInt},
};
use tuplewise::{
    Choice, DataOptions, FitOptions, ObjectiveOptions, Penalty, Polynomial, ReadOptions, Sampler,
    SolveOptions, sgd::Constraint,
};

use crate::{
    errors::{choice, value_error},
    threads::Threads,
};

/// One that is absent or `None` keeps the library's default.
pub(crate) struct Parameters<'a, 'py>(pub(crate) &'a Bound<'py, PyDict>);

impl<'py> Parameters<'_, 'py> {
    pub(crate) fn options(&self) -> PyResult<FitOptions> {
        let defaults = FitOptions::default();
        Ok(FitOptions::default()
            .with_objective(self.objective()?)
            .with_polynomial(self.polynomial()?)
            .with_batch(self.count("batch")?)
            .with_max_tuples(self.count("max_tuples")?)
            .with_components(self.count("n_components")?)
            .with_tolerance(self.get("tolerance")?.unwrap_or(defaults.tolerance))
            .with_delta(self.get("delta")?.unwrap_or(defaults.delta))
            .with_seed(self.get("random_state")?.unwrap_or(defaults.seed)))
    }

    pub(crate) fn data_options(&self) -> PyResult<DataOptions> {
        Ok(DataOptions::default()
            .with_missing(self.choice("missing")?.unwrap_or_default())
            .with_categorical(self.get::<Vec<String>>("categorical")?.unwrap_or_default()))
    }

    pub(crate) fn reading(&self) -> PyResult<ReadOptions> {
        let mut reading = ReadOptions::default();
        reading.na = self.get("na")?;
        Ok(reading)
    }

    pub(crate) fn threads(&self) -> PyResult<Threads> {
        Threads::of_jobs(self.get("n_jobs")?)
    }

    /// Those of a kernel of one's own.
    pub(crate) fn solve_options(&self) -> PyResult<SolveOptions> {
        let fit = self.options()?;
        Ok(SolveOptions::default()
            .with_polynomial(fit.polynomial)
            .with_batch(fit.batch)
            .with_max_tuples(fit.max_tuples)
            .with_tolerance(fit.tolerance)
            .with_delta(fit.delta)
            .with_seed(fit.seed)
            .with_gradient_bound(self.get("gradient_bound")?))
    }

    pub(crate) fn penalty_and_constraint(&self) -> PyResult<(f64, Constraint)> {
        let constraint = self
            .get("radius")?
            .map_or(Constraint::None, Constraint::Ball);
        Ok((self.get("l2")?.unwrap_or(0.0), constraint))
    }

    fn objective(&self) -> PyResult<ObjectiveOptions> {
        let defaults =
            ObjectiveOptions::default().with_basis(self.choice("basis")?.unwrap_or_default());
        let penalty = self.penalty(defaults.l2)?;
        Ok(defaults
            .with_l2(penalty)
            .with_loss(self.choice("loss")?.unwrap_or_default())
            .with_radius(self.get("radius")?)
            .with_scale(self.choice("scale")?)
            .with_precision(self.choice("precision")?.unwrap_or_default())
            .with_triplets(self.choice("triplets")?.unwrap_or_default()))
    }

    fn penalty(&self, default: Penalty) -> PyResult<Penalty> {
        let is_auto = self
            .get::<String>("l2")
            .is_ok_and(|word| word.as_deref() == Some("auto"));
        if !is_auto && let Some(l2) = self.get("l2")? {
            return Ok(Penalty::Fixed(l2));
        }
        if is_auto || matches!(default, Penalty::CrossValidated(_)) {
            return Ok(Penalty::CrossValidated(
                self.count("folds")?.unwrap_or_default(),
            ));
        }
        Ok(default)
    }

    /// The paper's schedule, if it is named, or implied by any parameter of its own.
    fn polynomial(&self) -> PyResult<Option<Polynomial>> {
        let sampler: Option<Sampler> = self.choice("sampler")?;
        let polynomial = Polynomial::default()
            .with_steps(self.count("steps")?)
            .with_step_size(self.get("step_size")?)
            .with_decay(self.get("decay")?)
            .with_offset(self.get("offset")?)
            .with_sampler(sampler.unwrap_or_default())
            .with_averaging(self.choice("average")?);
        let is_implied = sampler.is_some() || polynomial != Polynomial::default();
        match self.get::<String>("schedule")?.as_deref() {
            Some("auto") if is_implied => Err(value_error(
                "schedule='auto' contradicts steps, step_size, decay, offset, sampler and average",
            )),
            Some("auto") | None => Ok(is_implied.then_some(polynomial)),
            Some("polynomial") => Ok(Some(polynomial)),
            Some(other) => Err(value_error(format!(
                "schedule must be auto or polynomial, but is {other:?}"
            ))),
        }
    }

    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else {
            return Ok(None);
        };
        let refusal = |_| value_error(format!("{name} cannot be {value:?}"));
        value.extract().map(Some).map_err(refusal)
    }

    /// A whole number, also as a float such as `1e6`.
    fn count<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        self.get(name).or_else(|refusal| {
            let whole = self
                .get::<f64>(name)?
                .filter(|number| number.fract() == 0.0);
            let as_int = |number: f64| {
                self.0
                    .py()
                    .get_type::<PyInt>()
                    .call1((number,))
                    .ok()?
                    .extract()
                    .ok()
            };
            whole.and_then(as_int).map(Some).ok_or(refusal)
        })
    }

    fn choice<T: Choice>(&self, name: &str) -> PyResult<Option<T>> {
        self.get::<String>(name)?
            .map(|value| choice(name, &value))
            .transpose()
    }
}
