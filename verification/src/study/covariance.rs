//! A study's verdict on the forecast of Theorem 1.

use tuplewise_report::{Plot, number};

use super::{
    limits::{ASYMPTOTIC, lenient},
    runs::Runs,
};
use crate::{
    evidence::{Check, Lab, Outcome, Power, most_standard_errors_of_many},
    plots::scatter,
    simulation::NONLINEARITY,
};

const STATEMENT: &str =
    "At large t the mean squared error is the forecast of Theorem 1, which is no bound.";
const TOO_EARLY: &str =
    "The run is not yet asymptotic: the start is still felt, or the Hessian varies over the error.";

pub(super) fn judge(runs: &Runs<'_>) -> Outcome {
    let mut lab = Lab::for_given_runs();
    let mut text = vec![STATEMENT.to_owned()];
    let last = runs.last_cloud();
    if let Err(error) = runs.outlook.error(last.steps) {
        text.push(format!("There is no forecast: {error}."));
    }
    let noise_error = runs.outlook.noise().standard_error;
    if let Some(Prediction { value, doubt }) = predict(runs) {
        text.extend(noise_error.map(estimate_remark));
        let most_doubt = ASYMPTOTIC * value;
        let from_estimate = most_standard_errors_of_many() * noise_error.unwrap_or(0.0) * value;
        let against = |name, predicted| {
            Check::mean(name, last.mean_squared_error(), predicted)
                .allowing(NONLINEARITY, doubt.min(most_doubt))
                .allowing("the estimate of Σ", from_estimate)
        };
        let check = [against("mean squared error against the forecast", value)];
        lab.estimate_power(Power::of_equality("the forecast", &check));
        lab.check_all(check);
        lab.control([against("three times the forecast", 3.0 * value)]);

        let too_early = doubt > most_doubt;
        lab.inconclusive_if(too_early);
        if too_early {
            text.push(TOO_EARLY.into());
        }
        if let Some(plot) = plot(runs) {
            lab.plot(plot);
        }
    }
    lenient(lab.conclude("covariance", "Theorem 1: the limit covariance", text))
}

fn estimate_remark(standard_error: f64) -> String {
    format!(
        "This sampler's Σ is estimated from batches. Its trace has a standard error of {}%.",
        number(100.0 * standard_error)
    )
}

/// The forecast of the mean squared error at the last checkpoint.
struct Prediction {
    value: f64,
    /// How far off it may be, since the Hessian is not constant.
    doubt: f64,
}

fn predict(runs: &Runs<'_>) -> Option<Prediction> {
    let last = runs.last_measurement();
    let value = last.forecast?;
    let from_curvature = runs
        .simulator
        .nonlinearity(&runs.outlook, last.steps, value)
        * value;
    let at_rest = runs.simulator.at_rest().outlook(&runs.settings).ok()?;
    let from_noise = at_rest.error(last.steps).ok()?.mean_squared_error;
    let doubt = if from_curvature == 0.0 {
        0.0
    } else {
        // Far from θ* the Hessian differs, so what remains of the start is not forecast exactly.
        from_curvature + (value - from_noise)
    };
    Some(Prediction { value, doubt })
}

/// The runs in their forecast ellipse. One coordinate has none.
fn plot(runs: &Runs<'_>) -> Option<Plot> {
    if runs.simulator.start.len() < 2 {
        return None;
    }
    let cloud = runs.last_cloud();
    let forecast = runs.outlook.forecast(cloud.steps).ok()?;
    let title = "The runs about their forecast mean";
    let centred = cloud.centred(&forecast.mean);
    let ellipses = [("forecast 95% ellipse", &forecast.covariance)];
    scatter(title, "the error", &centred, 1.0, &ellipses).ok()
}
