//! A study's verdict on the forecast of Theorem 1.

use tuplewise::Averaging;
use tuplewise_report::Plot;

use super::{
    limits::{ASYMPTOTIC, lenient},
    runs::Runs,
};
use crate::{
    evidence::{Check, Lab, Outcome},
    plots::scatter,
};

const STATEMENT: &str =
    "At large t the mean squared error is the forecast of Theorem 1, which is no bound.";
const TOO_EARLY: &str =
    "The run is not yet asymptotic: the start is still felt, or the Hessian varies over the error.";

pub(super) fn judge(runs: &Runs<'_>) -> Outcome {
    let mut lab = Lab::for_given_runs();
    let mut text = vec![STATEMENT.to_owned()];
    if let Some(error) = &runs.no_forecast {
        text.push(format!("There is no forecast: {error}."));
    }
    if let Some(Prediction { value, doubt }) = predict(runs) {
        let most_doubt = ASYMPTOTIC * value;
        let observed = runs.last_cloud().mean_squared_error();
        let against = |name, predicted| {
            Check::mean(name, observed, predicted).allowing(doubt.min(most_doubt))
        };
        lab.check(against("mean squared error against the forecast", value));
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
    lenient(lab.conclude("covariance", text))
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
    let analysis = runs.simulator.analysis;
    let at_rest = analysis
        .forecast(&runs.settings, &analysis.minimizer)
        .ok()?;
    let from_noise = at_rest(last.steps).ok()?.mean_squared_error;

    let from_curvature = runs
        .simulator
        .nonlinearity(&runs.settings, last.steps, value)
        * value;
    let doubt = if from_curvature == 0.0 {
        0.0
    } else {
        // Far from θ* the Hessian differs, so what remains of the start is not forecast exactly.
        from_curvature + (value - from_noise)
    };
    Some(Prediction { value, doubt })
}

/// The runs in their forecast ellipse. One coordinate has none, nor has the weighted average.
fn plot(runs: &Runs<'_>) -> Option<Plot> {
    if runs.simulator.start.len() < 2 || runs.settings.averaging == Averaging::Weighted {
        return None;
    }
    let cloud = runs.last_cloud();
    let forecast = runs.simulator.forecast(&runs.settings, cloud.steps).ok()?;
    let title = "The runs about their forecast mean";
    let centred = cloud.centred(&forecast.mean);
    let ellipses = [("forecast 95% ellipse", &forecast.covariance)];
    scatter(title, "the error", &centred, 1.0, &ellipses).ok()
}
