//! The test and the plot of a bound that may fail with probability δ.

use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::Setting;

use super::named::NamedBound;
use crate::{
    evidence::{Check, quantile},
    simulation::Cloud,
};

/// A bound is drawn up to this multiple of the largest observation.
const HEADROOM: f64 = 1e12;

/// The test of the frequency. If it passes, the bound beside the observed quantile comes first, to show how loose it is.
pub(crate) fn tail_checks(name: &str, values: &[f64], bound: f64, delta: f64) -> Vec<Check> {
    let frequency = tail_frequency(name, values, bound, delta);
    let name = format!("{name}, against the observed quantile");
    let looseness = Check::exact(name, quantile(values, 1.0 - delta), bound).at_most();
    if looseness.passes() {
        vec![looseness, frequency]
    } else {
        vec![frequency]
    }
}

/// At most a share δ of the runs pass `bound`.
pub(crate) fn tail_frequency(name: &str, values: &[f64], bound: f64, delta: f64) -> Check {
    let name = format!("{name}, share of runs over it");
    let over = values.iter().filter(|&&value| value > bound).count();
    Check::frequency(name, over, values.len(), delta).at_most()
}

/// The 1 − δ quantile of the squared error at each checkpoint, and its bounds.
pub(crate) fn tail_plot(title: &str, setting: &Setting, clouds: &[Cloud], delta: f64) -> Plot {
    let level = 1.0 - delta;
    let mut observed = Vec::new();
    let mut highest: f64 = 0.0;
    for cloud in clouds {
        let value = quantile(&cloud.squared_errors(), level);
        observed.push([cloud.steps as f64, value]);
        highest = highest.max(value);
    }
    let legend = format!("observed {} quantile", number(level));
    let mut plot = Plot::new(title, Axis::log("steps"), Axis::log("squared error")).with(
        legend,
        Mark::Points,
        observed,
    );
    for bound in NamedBound::in_probability(delta) {
        plot = bound.draw(plot, setting, clouds, HEADROOM * highest);
    }
    plot
}
