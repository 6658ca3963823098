//! Proposition 3 and Theorem 2: from the empirical risk to the population's.

use serde_json::{Value, json};
use tuplewise_theory::{
    Error, KernelClass, Population, RiskBound, Setting, corrected, published, sharp,
};

use crate::{inputs::Inputs, sheet::Sheet};

pub(crate) fn add(sheet: &mut Sheet, inputs: &Inputs, class: &KernelClass) {
    add_uniform_deviation(sheet, class, inputs.delta);
    add_excess_risk(sheet, inputs, class);
}

pub(crate) fn add_fast_rate(sheet: &mut Sheet, inputs: &Inputs, population: &Population) {
    sheet.heading("The fast rate in κ: population excess risk");
    sheet.add(
        "population_risk.mean.fast",
        "mean",
        parts(inputs, |setting| {
            population.excess_risk(setting, sharp::mean_squared_error(setting, inputs.steps)?)
        }),
    );
}

fn add_uniform_deviation(sheet: &mut Sheet, class: &KernelClass, delta: f64) {
    sheet.heading("Uniform deviation of the risk");
    sheet.add(
        "uniform_deviation.mean.published",
        "mean, published",
        Ok(published::mean_uniform_deviation(class)),
    );
    sheet.add(
        "uniform_deviation.mean.corrected",
        "mean, corrected",
        Ok(corrected::mean_uniform_deviation(class)),
    );
    sheet.add(
        "uniform_deviation.probability.published",
        "with 1 − δ, published",
        published::uniform_deviation(class, delta),
    );
    sheet.add(
        "uniform_deviation.probability.corrected",
        "with 1 − δ, corrected",
        corrected::uniform_deviation(class, delta),
    );
}

fn add_excess_risk(sheet: &mut Sheet, inputs: &Inputs, class: &KernelClass) {
    let Inputs { steps, delta, .. } = *inputs;
    sheet.heading("Theorem 2: population excess risk");
    sheet.add(
        "population_risk.mean.published",
        "mean, published (not reliable)",
        parts(inputs, |setting| {
            published::mean_population_risk(setting, class, steps)
        }),
    );
    sheet.add(
        "population_risk.mean.corrected",
        "mean, corrected",
        parts(inputs, |setting| {
            corrected::mean_population_risk(setting, class, steps)
        }),
    );
    sheet.add(
        "population_risk.mean.sharp",
        "mean, sharp",
        parts(inputs, |setting| {
            sharp::mean_population_risk(setting, class, steps)
        }),
    );
    sheet.add(
        "population_risk.probability.published",
        "with 1 − δ, published",
        parts(inputs, |setting| {
            let constant = corrected::deviation_constant(setting)?;
            published::population_risk(setting, class, steps, delta, constant)
        }),
    );
    sheet.add(
        "population_risk.probability.corrected",
        "with 1 − δ, corrected",
        parts(inputs, |setting| {
            corrected::population_risk(setting, class, steps, delta)
        }),
    );
    sheet.add(
        "population_risk.probability.sharp",
        "with 1 − δ, sharp",
        parts(inputs, |setting| {
            sharp::population_risk(setting, class, steps, delta)
        }),
    );
}

/// One form of Theorem 2, as its total and its two parts.
fn parts(
    inputs: &Inputs,
    formula: impl FnOnce(&Setting) -> Result<RiskBound, Error>,
) -> Result<Value, Error> {
    let risk = formula(inputs.full_setting()?)?;
    Ok(json!({
        "total": risk.total(),
        "optimization": risk.optimization,
        "estimation": risk.estimation,
    }))
}
