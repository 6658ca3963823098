//! A study's verdict on the bounds in mean.

use tuplewise::Remedy;
use tuplewise_report::{Mark, Plot, number};
use tuplewise_theory::Setting;

use super::runs::Runs;
use crate::{
    bounds::{NamedBound, mean_check, mean_plot},
    evidence::{Check, Lab, Outcome, Power},
    simulation::Cloud,
};

const STATEMENT: &str = "The mean squared error is under each bound at every checkpoint.";

pub(super) fn judge(runs: &Runs<'_>) -> Outcome {
    let mut lab = Lab::for_given_runs();
    let mut text = vec![STATEMENT.to_owned()];
    match &runs.setting {
        Err(no_bound) => text.push(no_bound.to_string()),
        Ok(setting) => {
            for bound in NamedBound::IN_MEAN {
                if let Some(check) = check_bound(bound, setting, &runs.clouds) {
                    let power = Power::of_bound(bound.name, &check, &check);
                    let is_tightest = bound.name == NamedBound::SHARP.name;
                    lab.estimate_power(if is_tightest { power } else { power.aside() });
                    lab.check(check);
                }
                if let Err(error) = bound.at(setting, runs.last_cloud().steps) {
                    let name = bound.name;
                    text.push(format!(
                        "The {name} bound has no value at the end: {error}."
                    ));
                }
            }
        }
    }
    if runs.bounds_are_vacuous() {
        text.push(vacuous_remark(runs));
    }
    lab.plot(plot(runs));
    lab.conclude("mean-bounds", "The bounds in mean at every step", text)
}

/// One check for all the checkpoints at which the bound has a value. On a user's problem it may
/// have none, since a hypothesis may fail; then it has none at the end, and a remark says why.
fn check_bound(bound: NamedBound, setting: &Setting, clouds: &[Cloud]) -> Option<Check> {
    let mut checks = Vec::new();
    for cloud in clouds {
        if let Ok(value) = bound.at(setting, cloud.steps) {
            checks.push(mean_check(bound.name, cloud, value));
        }
    }
    // The last checkpoint says how loose a bound is, unless an earlier one breaks it.
    let broken = checks.iter().find(|check| !check.passes());
    let shown = broken.or(checks.last())?;
    let mut shown = shown.clone();
    shown.tests = checks.len();
    Some(shown)
}

fn vacuous_remark(runs: &Runs<'_>) -> String {
    let constants = &runs.simulator.analysis.constants;
    let last = runs.last_measurement();
    let steps = last.steps;
    let best = last.sharp.map_or("past 1e308".into(), number);
    let start = number(constants.initial_squared_error);
    let condition = number(constants.smoothness / constants.strong_convexity);
    format!(
        "The bounds are vacuous: after {steps} steps the best is {best}, and the run starts at \
         {start}. They assume the worst curvature of any tuple and the least of any direction, so \
         they need many times l/α = {condition} steps. To see them at work, {}; on a fit, rely on \
         the certificate.",
        Remedy::RaisePenalty
    )
}

fn plot(runs: &Runs<'_>) -> Plot {
    let forecast = runs
        .measurements
        .iter()
        .filter_map(|measurement| Some([measurement.steps as f64, measurement.forecast?]));
    let setting = runs.setting.as_ref().ok();
    mean_plot("The error and its bounds", setting, &runs.clouds).with(
        "forecast",
        Mark::Guide,
        forecast,
    )
}
