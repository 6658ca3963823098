//! The kinds of figure that several claims share.

use nalgebra::{DMatrix, DVector};
use tuplewise::Error;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::Ellipsoid;

use crate::{
    check::Mean,
    simulation::{Cloud, quantile},
};

/// The most runs drawn as dots.
const DOTS: usize = 1_200;

/// A mean at `x`, with whiskers of two standard errors.
pub(crate) fn whiskered(x: f64, mean: Mean) -> [f64; 4] {
    [
        x,
        mean.value,
        mean.value - 2.0 * mean.standard_error,
        mean.value + 2.0 * mean.standard_error,
    ]
}

/// A formula at each of `checkpoints` where it has a value.
pub(crate) fn curve<E>(
    checkpoints: &[u64],
    formula: impl Fn(u64) -> Result<f64, E>,
) -> Vec<[f64; 2]> {
    checkpoints
        .iter()
        .filter_map(|&steps| Some([steps as f64, formula(steps).ok()?]))
        .collect()
}

/// The first two coordinates of the errors times `scale`, with the 95% ellipse of each covariance.
pub(crate) fn scatter(
    title: &str,
    unit: &str,
    cloud: &Cloud,
    scale: f64,
    ellipses: &[(&str, &DMatrix<f64>)],
) -> Result<Plot, Error> {
    let dots = cloud
        .errors
        .iter()
        .take(DOTS)
        .map(|e| [scale * e[0], scale * e[1]]);
    let [x, y] =
        ["first", "second"].map(|which| Axis::linear(format!("{which} coordinate of {unit}")));
    let mut plot = Plot::new(title, x, y).with("one run", Mark::Cloud, dots);
    for (name, covariance) in ellipses {
        let axes = Ellipsoid::new(&covariance.view((0, 0), (2, 2)).into_owned(), 0.95)?.semi_axes();
        let edge = (0..=90)
            .map(|k| (4.0 * f64::from(k)).to_radians())
            .map(|angle| &axes * DVector::from_column_slice(&[angle.cos(), angle.sin()]));
        plot = plot.with(*name, Mark::Line, edge.map(|point| [point[0], point[1]]));
    }
    Ok(plot)
}

/// Each sample's quantiles against a law's.
pub(crate) fn quantiles(
    title: &str,
    law: &str,
    inverse: impl Fn(f64) -> f64,
    samples: &[(&str, &[f64])],
) -> Plot {
    let levels = || {
        [0.002, 0.005, 0.01]
            .into_iter()
            .chain((1..40).map(|k| f64::from(k) / 40.0))
            .chain([0.99, 0.995, 0.998])
    };
    let plot = Plot::new(
        title,
        Axis::linear(format!("quantile of {law}")),
        Axis::linear("quantile over the runs"),
    );
    let plot = samples.iter().fold(plot, |plot, (name, values)| {
        plot.with(
            *name,
            Mark::Points,
            levels().map(|level| [inverse(level), quantile(values, level)]),
        )
    });
    plot.with(
        "equality",
        Mark::Guide,
        [0.002, 0.998].map(|level| [inverse(level); 2]),
    )
}

/// The density of `values` in 40 bins from 0 to `end`.
pub(crate) fn histogram(values: &[f64], end: f64) -> Vec<[f64; 2]> {
    let width = end / 40.0;
    let share = |bin: f64| {
        values
            .iter()
            .filter(|&&x| (x / width).floor() == bin)
            .count() as f64
            / values.len() as f64
    };
    (0..40)
        .map(f64::from)
        .map(|bin| [(bin + 0.5) * width, share(bin) / width])
        .collect()
}
