//! Each column's curve, with its band.
//!
//! A point of a curve is cᵀβ for some contrast c between features, so its variance is cᵀSc, with the
//! coefficients' covariance S.

use std::ops::Range;

use rayon::prelude::*;
use tuplewise_core::DenseRows;

use crate::{
    data::Weights,
    inference::{StandardErrors, half_width},
    linalg::{DMatrix, add_scaled, dot, product},
    model::{Curve, CurvePoint},
    objective::Objective,
    preprocess::{Expander, Shape},
};

/// The training rows over which the bumps are averaged.
const BACKGROUND_ROWS: usize = 100;
const PERCENTILES: usize = 99;

/// Those of a fit with these `coefficients` on the features of an expander, if it has one.
pub(super) fn curves(
    objective: &Objective,
    coefficients: &[f64],
    errors: Option<&StandardErrors>,
) -> Vec<Curve> {
    let pipeline = &objective.data.pipeline;
    let Some((expander, cells)) = pipeline.expander().zip(objective.features().cells()) else {
        return Vec::new();
    };
    let weights = &objective.data.labels.outcomes.weights;
    let contrasts = Contrasts::new(expander, pipeline.means(), cells, weights);
    let encoder = pipeline.encoder();
    let curve = |(input, (column, _)): (usize, (String, Range<usize>))| {
        let shape: &Shape = &expander.shapes[input];
        let (places, at): (Vec<_>, Vec<f64>) =
            shape.places(encoder.levels_of(input)).into_iter().unzip();
        let contrasts = contrasts.of(input, &at);
        let reaches = errors.map(|errors| reaches(&contrasts, pipeline.factors(), errors));
        let point = |(k, at)| {
            let value = dot(contrasts.column(k).as_slice(), coefficients);
            let interval = reaches
                .as_ref()
                .map(|all: &Vec<f64>| [value - all[k], value + all[k]]);
            CurvePoint {
                at,
                value,
                interval,
            }
        };
        let rug = shape
            .is_of_numbers()
            .then(|| percentiles(cells, input, weights));
        Curve {
            column,
            has_dates: encoder.has_dates(input),
            points: places.into_iter().enumerate().map(point).collect(),
            rug: rug.unwrap_or_default(),
        }
    };
    encoder
        .spans()
        .into_par_iter()
        .enumerate()
        .map(curve)
        .collect()
}

/// The half-width of the interval for each column of `contrasts`.
fn reaches(contrasts: &DMatrix<f64>, factors: &[f64], errors: &StandardErrors) -> Vec<f64> {
    let scaled = contrasts.map_with_location(|feature, _, entry| entry * factors[feature]);
    let images = product(&errors.covariance, &scaled);
    let width = half_width(errors.degrees_of_freedom);
    let reach = |k: usize| width * scaled.column(k).dot(&images.column(k)).max(0.0).sqrt();
    (0..scaled.ncols()).map(reach).collect()
}

/// Those of a column's numbers, without the missing ones.
fn percentiles(cells: &DenseRows<f64>, column: usize, weights: &Weights) -> Vec<f64> {
    let numbers = Vec::from_iter((0..cells.rows()).map(|row| cells.row(row)[column]));
    let mut rows: Vec<usize> = (0..numbers.len())
        .filter(|&row| !numbers[row].is_nan())
        .collect();
    rows.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    weights
        .evenly_among(&rows, PERCENTILES)
        .into_iter()
        .map(|row| numbers[row])
        .collect()
}

struct Contrasts<'a> {
    expander: &'a Expander,
    /// Those of the additive features over all the training rows.
    means: &'a [f64],
    /// The cells of the rows over which the bumps are averaged, if there are bumps.
    background: Vec<&'a [f64]>,
}

impl<'a> Contrasts<'a> {
    fn new(
        expander: &'a Expander,
        means: &'a [f64],
        cells: &'a DenseRows<f64>,
        weights: &Weights,
    ) -> Self {
        let count = expander.bumps.as_ref().map_or(0, |_| BACKGROUND_ROWS);
        let rows = weights.typical_rows(cells.rows(), count);
        Self {
            expander,
            means,
            background: rows.into_iter().map(|row| cells.row(row)).collect(),
        }
    }

    /// For each of the `cells` of one `input`, a column: the features there, less their means.
    fn of(&self, input: usize, cells: &[f64]) -> DMatrix<f64> {
        let own = self.expander.spans().nth(input).unwrap_or_default();
        let usual = self.mean_bumps(|_| {});
        let mut contrasts = DMatrix::zeros(self.means.len(), cells.len());
        let columns = contrasts.as_mut_slice().chunks_exact_mut(self.means.len());
        for (contrast, &cell) in columns.zip(cells) {
            self.expander.shapes[input].write(cell, &mut contrast[own.clone()]);
            add_scaled(&mut contrast[own.clone()], -1.0, &self.means[own.clone()]);
            let bumps = &mut contrast[self.expander.additive_features()..];
            bumps.copy_from_slice(&self.mean_bumps(|cells| cells[input] = cell));
            add_scaled(bumps, -1.0, &usual);
        }
        contrasts
    }

    /// Over the background, after a `change` to each row.
    fn mean_bumps(&self, change: impl Fn(&mut [f64])) -> Vec<f64> {
        let additive = self.expander.additive_features();
        let mut features = vec![0.0; self.means.len()];
        let mut means = vec![0.0; features.len() - additive];
        for row in &self.background {
            let mut cells = row.to_vec();
            change(&mut cells);
            self.expander.write(&cells, &mut features);
            add_scaled(
                &mut means,
                (self.background.len() as f64).recip(),
                &features[additive..],
            );
        }
        means
    }
}
