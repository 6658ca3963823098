//! The test and the plot of a bound in mean.

use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::Setting;

use super::named::NamedBound;
use crate::{
    evidence::Check,
    plots::{OBSERVED, whiskered},
    simulation::Cloud,
};

/// A bound is drawn up to this multiple of the largest observation.
const HEADROOM: f64 = 1e9;

/// The mean squared error of `cloud` is under `bound`.
pub(crate) fn mean_check(name: &str, cloud: &Cloud, bound: f64) -> Check {
    let name = format!("{name}, step {}", cloud.steps);
    Check::mean(name, cloud.mean_squared_error(), bound).at_most()
}

/// The mean squared error at each checkpoint and, given a setting, its bounds.
pub(crate) fn mean_plot(title: &str, setting: Option<&Setting>, clouds: &[Cloud]) -> Plot {
    let mut observed = Vec::new();
    let mut highest: f64 = 0.0;
    for cloud in clouds {
        let mean = cloud.mean_squared_error();
        observed.push(whiskered(cloud.steps as f64, mean));
        highest = highest.max(mean.value);
    }
    let mut plot = Plot::new(title, Axis::log("steps"), Axis::log("mean squared error"))
        .with_ranges(OBSERVED, Mark::Points, observed);
    if let Some(setting) = setting {
        for bound in NamedBound::IN_MEAN {
            plot = bound.draw(plot, setting, clouds, HEADROOM * highest);
        }
    }
    plot
}
