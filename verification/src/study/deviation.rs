//! A study's verdict on the bounds in probability.

use tuplewise::Error;
use tuplewise_report::Mark;
use tuplewise_theory::{Setting, sharp::LocalCurvature};

use super::runs::Runs;
use crate::{
    bounds::{NamedBound, tail_checks, tail_frequency, tail_plot},
    evidence::{Lab, Outcome, Power},
};

const ID: &str = "deviation";
const TITLE: &str = "The bounds in probability";
const LOCAL: &str = "local curvature";

pub(super) fn judge(runs: &Runs<'_>, delta: f64, local: Option<&LocalCurvature>) -> Outcome {
    let mut lab = Lab::for_given_runs();
    let mut text = vec![format!(
        "The squared error passes each bound in at most a share δ = {delta} of the runs."
    )];
    let setting = match &runs.setting {
        Ok(setting) => setting,
        Err(no_bound) => {
            text.push(no_bound.to_string());
            return lab.conclude(ID, TITLE, text);
        }
    };

    let steps = runs.last_cloud().steps;
    let title = "A quantile of the error, and its bounds";
    let mut plot = tail_plot(title, setting, &runs.clouds, delta);
    // The tightest bound comes first.
    let mut bounds = Vec::new();
    if let Some(Ok(points)) = local.map(|local| local_bounds(local, setting, runs, delta)) {
        bounds.extend(points.last().map(|&[_, value]| (LOCAL, Ok(value))));
        plot = plot.with(LOCAL, Mark::Line, points);
    }
    bounds.extend(
        NamedBound::in_probability(delta).map(|bound| (bound.name, bound.at(setting, steps))),
    );
    for (rank, (name, value)) in bounds.into_iter().enumerate() {
        match value {
            Ok(value) => {
                let test = Test { name, value, delta };
                text.extend(test.run(runs, rank == 0, &mut lab));
            }
            Err(error) => text.push(format!("The {name} bound has no value: {error}.")),
        }
    }
    lab.plot(plot);
    lab.conclude(ID, TITLE, text)
}

/// Each checkpoint's steps and bound.
fn local_bounds(
    local: &LocalCurvature,
    setting: &Setting,
    runs: &Runs<'_>,
    delta: f64,
) -> Result<Vec<[f64; 2]>, Error> {
    let checkpoints: Vec<u64> = runs.clouds.iter().map(|cloud| cloud.steps).collect();
    let bounds = local.deviation(setting, &checkpoints, delta)?;
    let point = |(&steps, bound): (&u64, Result<f64, _>)| Ok::<_, Error>([steps as f64, bound?]);
    checkpoints.iter().zip(bounds).map(point).collect()
}

/// One bound at the last checkpoint.
struct Test {
    name: &'static str,
    value: f64,
    delta: f64,
}

impl Test {
    /// Returns a remark if it cannot be made.
    fn run(&self, runs: &Runs<'_>, is_tightest: bool, lab: &mut Lab) -> Option<String> {
        let Self { name, value, delta } = *self;
        let error_bound = runs.simulator.analysis.constants.error_bound;
        if error_bound.is_some_and(|bound| value >= bound * bound) {
            return Some(format!(
                "The {name} bound says no more than the ball does, so it cannot fail, and is not tested."
            ));
        }
        let errors = runs.last_cloud().squared_errors();
        let frequency = |bound| tail_frequency(name, &errors, bound, delta);
        let power = Power::of_quantile(name, value, &errors, frequency);
        lab.estimate_power(if is_tightest { power } else { power.aside() });

        let checks = tail_checks(name, &errors, value, delta);
        let remark = format!("The runs are too few to test the {name} bound at this δ.");
        let remark = checks.is_empty().then_some(remark);
        lab.check_each(checks);
        remark
    }
}
