//! The scaling of a metric on wide data, which starts from the Euclidean distance and stays near it.
//!
//! Columns in one unit, such as pixels or an embedding's, are best left as they are: scaling would
//! magnify the noise in those that hardly vary. Columns in many units need it.

use tuplewise_core::DenseRows;

use crate::{
    data::{Classified, Outcomes, neighbour_accuracy},
    error::Error,
    linalg::dot,
    preprocess::{Encoded, Scale, Scaling},
};

/// The rows whose neighbours vote. They tell two scalings apart to about 0.01.
const QUERIES: usize = 2_000;

/// Unscaled, no row's squared length may be over this many times the median one. Such an outlier
/// would set the size of the metric, and leave nothing to learn of the other rows.
const MOST_OVER_THE_MEDIAN: f64 = 1e3;
/// Nor may that median be under this, where the penalty's curvature nears underflow.
const LEAST_MEDIAN: f64 = 1e-30;

/// The usual scaling, or none if the training rows' neighbours are then right more often.
pub(super) fn better_scale(training: &Encoded, outcomes: &Outcomes) -> Result<Scale, Error> {
    let Encoded { table, binding, .. } = training;
    let scaling = |scale| Scaling::fit(table, binding, &outcomes.weights, scale);
    let points = |scaling: &Scaling| scaling.dense(table.clone(), binding);
    let accuracy = |points: DenseRows<f64>| {
        let classes = &outcomes.values;
        neighbour_accuracy(
            &Classified { points, classes },
            None,
            QUERIES.min(table.rows()),
        )
    };
    let usual = scaling(None)?;
    // Values can be too large to be left as they are.
    let Ok(plain) = scaling(Some(Scale::None)) else {
        return Ok(usual.scale);
    };
    let unscaled = points(&plain)?;
    let is_better = is_even(&unscaled) && accuracy(unscaled) > accuracy(points(&usual)?);
    Ok(if is_better { plain.scale } else { usual.scale })
}

fn is_even(points: &DenseRows<f64>) -> bool {
    let squared_length = |row: usize| dot(points.row(row), points.row(row));
    let mut lengths = Vec::from_iter((0..points.rows()).map(squared_length));
    lengths.sort_unstable_by(f64::total_cmp);
    let median = lengths[lengths.len() / 2];
    median > LEAST_MEDIAN && lengths[lengths.len() - 1] <= MOST_OVER_THE_MEDIAN * median
}
