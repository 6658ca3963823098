//! The checks and plots of the bounds, which the claims and a study share.

use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::{Guarantee, Setting};

use crate::{
    Check,
    check::Mean,
    plots::{curve, whiskered},
    simulation::{Cloud, quantile},
};

/// The bounds on the mean squared error, the tightest first.
pub(crate) const MEAN_BOUNDS: [(&str, Guarantee); 3] = [
    ("sharp", Guarantee::SharpMean),
    ("recursion (4)", Guarantee::RecursionMean),
    ("corrected", Guarantee::CorrectedMean),
];

pub(crate) fn bound_check(
    name: &str,
    bound: Guarantee,
    setting: &Setting,
    cloud: &Cloud,
) -> Option<Check> {
    Some(
        Check::mean(
            format!("{name}, step {}", cloud.steps),
            Mean::of(cloud.squared()),
            bound.at(setting, cloud.steps).ok()?,
        )
        .at_most(),
    )
}

pub(crate) fn bounds_plot(title: &str, setting: Option<&Setting>, clouds: &[Cloud]) -> Plot {
    let observed: Vec<[f64; 4]> = clouds
        .iter()
        .map(|cloud| whiskered(cloud.steps as f64, Mean::of(cloud.squared())))
        .collect();
    let (checkpoints, highest): (Vec<u64>, f64) = (
        clouds.iter().map(|cloud| cloud.steps).collect(),
        observed.iter().fold(0.0, |most, at| at[1].max(most)),
    );
    let plot = Plot::new(title, Axis::log("steps"), Axis::log("mean squared error")).with_ranges(
        "observed ± 2 s.e.",
        Mark::Points,
        observed,
    );
    MEAN_BOUNDS.into_iter().fold(plot, |plot, (name, bound)| {
        // A bound that is astronomically loose would flatten everything else.
        let points = setting.map(|setting| curve(&checkpoints, |steps| bound.at(setting, steps)));
        plot.with(
            name,
            Mark::Line,
            points
                .into_iter()
                .flatten()
                .filter(|point| point[1] < 1e9 * highest),
        )
    })
}

pub(crate) fn deviation_bounds(delta: f64) -> [(&'static str, Guarantee); 2] {
    [
        ("sharp", Guarantee::SharpDeviation(delta)),
        ("corrected (Azuma)", Guarantee::CorrectedDeviation(delta)),
    ]
}

/// The test of the frequency. If it passes, the bound beside the observed quantile comes first, to show how loose it is.
pub(crate) fn tail_checks(name: &str, squared: &[f64], bound: f64, delta: f64) -> Vec<Check> {
    let over = squared.iter().filter(|&&error| error > bound).count();
    let frequency = Check::frequency(
        format!("{name}, share of runs over it"),
        over,
        squared.len(),
        delta,
    )
    .at_most();
    let looseness = Check::exact(
        format!("{name}, against the observed quantile"),
        quantile(squared, 1.0 - delta),
        bound,
    )
    .at_most();
    Some(looseness)
        .filter(Check::passes)
        .into_iter()
        .chain([frequency])
        .collect()
}

pub(crate) fn deviation_plot(title: &str, setting: &Setting, clouds: &[Cloud], delta: f64) -> Plot {
    let checkpoints: Vec<u64> = clouds.iter().map(|cloud| cloud.steps).collect();
    let observed: Vec<[f64; 2]> = clouds
        .iter()
        .map(|cloud| [cloud.steps as f64, quantile(&cloud.squared(), 1.0 - delta)])
        .collect();
    let highest = observed.iter().fold(0.0, |most: f64, at| at[1].max(most));
    let plot = Plot::new(title, Axis::log("steps"), Axis::log("squared error")).with(
        format!("observed {} quantile", number(1.0 - delta)),
        Mark::Points,
        observed,
    );
    deviation_bounds(delta)
        .into_iter()
        .fold(plot, |plot, (name, bound)| {
            plot.with(
                name,
                Mark::Line,
                curve(&checkpoints, |steps| bound.at(setting, steps))
                    .into_iter()
                    .filter(|point| point[1] < 1e12 * highest),
            )
        })
}
