//! The bounds on the error of SGD, in mean and in probability.

use rayon::prelude::*;
use tuplewise_report::number;
use tuplewise_theory::{Error, Setting, WeightSums, corrected, published, sharp};

use crate::{inputs::Inputs, sheet::Sheet, values::rate_symbol};

const PRINTED: &str = "published (not reliable)";

pub(crate) fn add(sheet: &mut Sheet, inputs: &Inputs) {
    add_rate(sheet, inputs);
    let squared_error = add_mean_squared_error(sheet, inputs);
    add_excess_risk(sheet, inputs, squared_error);
    add_deviation(sheet, inputs);
    add_azuma(sheet, inputs);
}

type Formula<'a> = &'a (dyn Fn(&Setting) -> Result<f64, Error> + Sync);

/// Evaluates side by side, since a bound that goes step by step can take seconds.
fn in_parallel<const N: usize>(
    inputs: &Inputs,
    formulas: [Formula<'_>; N],
) -> [Result<f64, Error>; N] {
    let values: Vec<_> = formulas
        .par_iter()
        .map(|formula| formula(inputs.full_setting()?))
        .collect();
    std::array::from_fn(|index| values[index].clone())
}

fn add_rate(sheet: &mut Sheet, inputs: &Inputs) {
    let symbol = rate_symbol(inputs.decay);
    sheet.heading("Proposition 2, as t → ∞");
    sheet.add(
        "rate_constant",
        symbol,
        published::rate_constant(&inputs.setting),
    );
    sheet.add("eta", "η, for Theorem 1", inputs.setting.schedule().eta());
}

/// Returns the sharp bound or, if that has no value, the corrected one.
fn add_mean_squared_error(sheet: &mut Sheet, inputs: &Inputs) -> Option<f64> {
    let steps = inputs.steps;
    let [published, corrected, recursion, sharp] = in_parallel(
        inputs,
        [
            &|setting| published::mean_squared_error(setting, steps),
            &|setting| corrected::mean_squared_error(setting, steps),
            &|setting| corrected::recursion(setting, steps),
            &|setting| sharp::mean_squared_error(setting, steps),
        ],
    );
    let best = sharp.as_ref().or(corrected.as_ref()).ok().copied();
    sheet.heading(&format!("Mean squared error after {steps} steps"));
    sheet.add("mean_squared_error.published", PRINTED, published);
    sheet.add("mean_squared_error.corrected", "corrected", corrected);
    sheet.add("mean_squared_error.recursion", "recursion (4)", recursion);
    sheet.add("mean_squared_error.sharp", "sharp", sharp);
    best
}

fn add_excess_risk(sheet: &mut Sheet, inputs: &Inputs, squared_error: Option<f64>) {
    let squared_error = squared_error.ok_or(Error::Missing {
        name: "a bound on the mean squared error",
    });
    let rate = inputs
        .full_setting()
        .and_then(|setting| published::excess_risk_rate(setting, inputs.steps));
    let bound = inputs
        .full_setting()
        .and_then(|setting| setting.excess_risk(squared_error?));
    sheet.heading("Mean excess risk");
    sheet.add("excess_risk.rate", "σ²C/t^β (asymptotic)", rate);
    sheet.add("excess_risk.bound", "bound", bound);
}

fn add_deviation(sheet: &mut Sheet, inputs: &Inputs) {
    let Inputs { steps, delta, .. } = *inputs;
    let [published, corrected, sharp, envelope] = in_parallel(
        inputs,
        [
            &|setting| published::deviation(setting, steps, delta),
            &|setting| corrected::deviation(setting, steps, delta),
            &|setting| sharp::deviation(setting, steps, delta),
            &|setting| sharp::envelope(setting, steps, delta),
        ],
    );
    sheet.heading(&format!(
        "Squared error with probability {}",
        number(1.0 - delta)
    ));
    sheet.add("deviation.published", PRINTED, published);
    sheet.add("deviation.corrected", "corrected", corrected);
    sheet.add("deviation.sharp", "sharp", sharp);
    sheet.add(
        "deviation.envelope",
        "sharp, at all steps at once",
        envelope,
    );
}

fn add_azuma(sheet: &mut Sheet, inputs: &Inputs) {
    let Inputs { setting, steps, .. } = *inputs;
    let constant = inputs
        .full_setting()
        .and_then(corrected::deviation_constant);
    sheet.heading("Azuma's inequality");
    sheet.add("deviation_constant", "D_β", constant);
    add_weight_sums(sheet, "exact", corrected::weight_sums(&setting, steps));
    add_weight_sums(
        sheet,
        "corrected",
        corrected::closed_weight_sums(&setting, steps),
    );
    add_weight_sums(sheet, "published", published::weight_sums(&setting, steps));
    if let Some(epsilon) = inputs.epsilon {
        sheet.add(
            "azuma_tails.published",
            "tails of S₁, S₂, S₃, published",
            published::azuma_tails(&setting, steps, epsilon),
        );
        sheet.add(
            "azuma_tails.corrected",
            "tails of S₁, S₂, S₃, corrected",
            corrected::azuma_tails(&setting, steps, epsilon),
        );
    }
}

fn add_weight_sums(sheet: &mut Sheet, form: &str, sums: Result<WeightSums, Error>) {
    sheet.add(
        &format!("weight_sums.{form}"),
        &format!("Σγ⁴P², Σγ̃²P², {form}"),
        sums.map(|sums| [sums.fourth, sums.second]),
    );
}
