//! A study's verdict on the bounds in probability.

use super::runs::Runs;
use crate::{
    bounds::{NamedBound, tail_checks, tail_plot},
    evidence::{Lab, Outcome},
};

const ID: &str = "deviation";

pub(super) fn judge(runs: &Runs<'_>, delta: f64) -> Outcome {
    let mut lab = Lab::for_given_runs();
    let mut text = vec![format!(
        "The squared error passes each bound in at most a share δ = {delta} of the runs."
    )];
    let setting = match &runs.setting {
        Ok(setting) => setting,
        Err(no_bound) => {
            text.push(no_bound.to_string());
            return lab.conclude(ID, text);
        }
    };

    let last = runs.last_cloud();
    let squared_errors = last.squared_errors();
    for bound in NamedBound::in_probability(delta) {
        let name = bound.name;
        match bound.at(setting, last.steps) {
            Ok(value) => {
                let checks = tail_checks(name, &squared_errors, value, delta);
                if checks.is_empty() {
                    text.push(format!(
                        "The runs are too few to test the {name} bound at this δ."
                    ));
                }
                lab.check_each(checks);
            }
            Err(error) => text.push(format!("The {name} bound has no value: {error}.")),
        }
    }
    let title = "A quantile of the error, and its bounds";
    lab.plot(tail_plot(title, setting, &runs.clouds, delta));
    lab.conclude(ID, text)
}
