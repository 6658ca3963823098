//! The kinds of figure that several claims share.

use nalgebra::{DMatrix, DVector};
use tuplewise::Error;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::Ellipsoid;

use crate::{
    evidence::{Mean, quantile},
    simulation::Cloud,
};

/// The most runs drawn as dots, which keeps a page small.
const MAX_DOTS: usize = 1_200;
/// The share of a normal law that an ellipse holds.
const ELLIPSE_LEVEL: f64 = 0.95;
/// The angle between two corners of the polygon that draws an ellipse.
const ELLIPSE_DEGREES: usize = 4;

/// The legend of a series of [`whiskered`] means.
pub(crate) const OBSERVED: &str = "observed ± 2 s.e.";

/// A mean at `x`, with whiskers of two standard errors.
pub(crate) fn whiskered(x: f64, mean: Mean) -> [f64; 4] {
    let whisker = 2.0 * mean.standard_error;
    [x, mean.value, mean.value - whisker, mean.value + whisker]
}

/// A formula at each of `checkpoints` where it has a value.
pub(crate) fn curve<E>(
    checkpoints: &[u64],
    formula: impl Fn(u64) -> Result<f64, E>,
) -> Vec<[f64; 2]> {
    let mut points = Vec::new();
    for &steps in checkpoints {
        if let Ok(value) = formula(steps) {
            points.push([steps as f64, value]);
        }
    }
    points
}

/// The first two coordinates of the errors times `scale`, with the 95% ellipse of each covariance.
pub(crate) fn scatter(
    title: &str,
    unit: &str,
    cloud: &Cloud,
    scale: f64,
    ellipses: &[(&str, &DMatrix<f64>)],
) -> Result<Plot, Error> {
    let x = Axis::linear(format!("first coordinate of {unit}"));
    let y = Axis::linear(format!("second coordinate of {unit}"));
    let shown = cloud.errors.iter().take(MAX_DOTS);
    let dots = shown.map(|error| [scale * error[0], scale * error[1]]);
    let mut plot = Plot::new(title, x, y).with("one run", Mark::Cloud, dots);
    for &(name, covariance) in ellipses {
        plot = plot.with(name, Mark::Line, ellipse(covariance)?);
    }
    Ok(plot)
}

/// The outline of the ellipse of the first two coordinates.
fn ellipse(covariance: &DMatrix<f64>) -> Result<Vec<[f64; 2]>, Error> {
    let marginal = covariance.view((0, 0), (2, 2)).into_owned();
    let semi_axes = Ellipsoid::new(&marginal, ELLIPSE_LEVEL)?.semi_axes();
    let mut outline = Vec::new();
    for degrees in (0..=360).step_by(ELLIPSE_DEGREES) {
        let angle = f64::from(degrees).to_radians();
        let point = &semi_axes * DVector::from_column_slice(&[angle.cos(), angle.sin()]);
        outline.push([point[0], point[1]]);
    }
    Ok(outline)
}

/// Each named sample's quantiles against those of a law, whose quantile function is `inverse`.
pub(crate) fn quantiles(
    title: &str,
    law: &str,
    inverse: impl Fn(f64) -> f64,
    samples: &[(&str, &[f64])],
) -> Plot {
    const LOWEST: f64 = 0.002;
    const HIGHEST: f64 = 0.998;
    // An even grid, and more levels in the tails, where laws differ most.
    let mut levels = vec![LOWEST, 0.005, 0.01];
    levels.extend((1..40).map(|fortieth| f64::from(fortieth) / 40.0));
    levels.extend([0.99, 0.995, HIGHEST]);

    let x = Axis::linear(format!("quantile of {law}"));
    let mut plot = Plot::new(title, x, Axis::linear("quantile over the runs"));
    for &(name, values) in samples {
        let points = levels
            .iter()
            .map(|&level| [inverse(level), quantile(values, level)]);
        plot = plot.with(name, Mark::Points, points);
    }
    let diagonal = [[inverse(LOWEST); 2], [inverse(HIGHEST); 2]];
    plot.with("equality", Mark::Guide, diagonal)
}
