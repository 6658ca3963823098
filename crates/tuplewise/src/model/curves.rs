//! What each column does to a score that is not linear.

use serde::{Deserialize, Serialize};

use crate::preprocess::Place;

/// How the score changes with one column, about its mean over the training rows.
///
/// Under the radial basis that depends on the other columns too, so the curve is the mean over some
/// training rows, each with this column's value replaced: the partial dependence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Curve {
    /// The column, or the sparse index.
    pub column: String,
    /// Whether the column has dates. Its numbers are then days since 1970-01-01.
    pub has_dates: bool,
    /// At each knot or level, and then at a missing value if training had any. Beyond the first and
    /// the last knot the curve is flat.
    pub points: Vec<CurvePoint>,
    /// For a column of numbers, the percentiles of the training rows, from 1 to 99.
    pub rug: Vec<f64>,
}

/// A curve at one value of its column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// That value.
    pub at: Place,
    /// What it adds to the score.
    pub value: f64,
    /// An estimated 95% interval for this point of the penalised population minimiser's curve. It
    /// takes the basis and the penalty as given, so it leaves out what they smooth away.
    pub interval: Option<[f64; 2]>,
}
