//! Giving each column its shape, within a budget of features.

use rayon::prelude::*;
use tuplewise_core::DenseRows;

use super::{
    knots::{Quantiles, Resolution},
    shape::{Form, Shape},
};
use crate::{
    data::Weights,
    error::{Error, count},
    preprocess::{encoder::Encoder, extent::Extent, input::Encoding},
};

/// The most columns, and the most additive features unless marks of missing values pass it. It
/// leaves as many for the bumps, within the limit of a Hessian.
pub(crate) const MAX_BASIS_COLUMNS: usize = 2048;
/// The ramps of all the columns are cut more coarsely until they are no more than this.
const RAMP_BUDGET: usize = 1024;

/// What the training rows show of one column.
enum Survey {
    Numbers {
        quantiles: Quantiles,
        mean: f64,
    },
    /// The weight of each level.
    Levels(Vec<f64>),
}

impl Survey {
    /// `cells` are those of a part of the rows, with their weights, and the `extent` is that of all.
    fn of(encoding: &Encoding, extent: &Extent, cells: impl Iterator<Item = (f64, f64)>) -> Self {
        let &Encoding::Mean(mean) = encoding else {
            return Self::Levels(extent.level_weights());
        };
        let known = cells.filter(|(cell, _)| !cell.is_nan());
        let ends = extent.ends().map(|end| (end, 0.0));
        Self::Numbers {
            quantiles: Quantiles::of(known.chain(ends).collect()),
            mean,
        }
    }

    /// A level needs more weight than `rare` to have a feature.
    fn form(&self, resolution: Resolution, rare: f64) -> Form {
        match self {
            Self::Numbers { quantiles, mean } => Form::Ramps {
                knots: quantiles.knots(resolution),
                mean: *mean,
            },
            Self::Levels(weights) => {
                let all = 0..weights.len();
                Form::Levels(all.filter(|&level| weights[level] > rare).collect())
            }
        }
    }

    fn level_weights(&self) -> &[f64] {
        match self {
            Self::Numbers { .. } => &[],
            Self::Levels(weights) => weights,
        }
    }
}

/// One for each column of `cells`, which are those of a part of the rows that have these `extents`.
pub(super) fn shapes(
    encoder: &Encoder,
    extents: &[Extent],
    cells: &DenseRows<f64>,
    weights: &Weights,
    notes: &mut Vec<String>,
) -> Result<Vec<Shape>, Error> {
    let of_an_index = Encoding::Mean(0.0);
    let survey = |column: usize| {
        let input = encoder.inputs.get(column);
        let weighted = (0..cells.rows()).map(|row| (cells.row(row)[column], weights.of(row)));
        Survey::of(
            input.map_or(&of_an_index, |input| &input.encoding),
            &extents[column],
            weighted,
        )
    };
    let surveys: Vec<Survey> = (0..cells.features()).into_par_iter().map(survey).collect();
    let shapes_at = |resolution: Resolution, rare: f64| -> Vec<Shape> {
        let shape = |(column, survey): (usize, &Survey)| Shape {
            form: survey.form(resolution, rare),
            indicator: encoder
                .inputs
                .get(column)
                .is_some_and(|input| input.indicator),
        };
        surveys.iter().enumerate().map(shape).collect()
    };
    let without_levels = |&resolution: &Resolution| -> usize {
        let shapes = shapes_at(resolution, f64::INFINITY);
        shapes.iter().map(Shape::width).sum()
    };

    let resolutions: Vec<Resolution> = Resolution::all(cells.rows()).collect();
    let affordable = resolutions
        .iter()
        .find(|one| without_levels(one) <= RAMP_BUDGET);
    let resolution = *affordable.unwrap_or(&resolutions[resolutions.len() - 1]);
    let room = MAX_BASIS_COLUMNS.saturating_sub(without_levels(&resolution));
    let shapes = shapes_at(resolution, rare_weight(&surveys, room, notes));
    if shapes.iter().all(|shape| shape.width() == 0) {
        let problem = "has no feature to give, since every level is too rare";
        return Err(Error::option("basis", problem));
    }
    Ok(shapes)
}

/// The least weight over which the levels fit in this much `room`.
fn rare_weight(surveys: &[Survey], room: usize, notes: &mut Vec<String>) -> f64 {
    let mut weights: Vec<f64> = surveys
        .iter()
        .flat_map(Survey::level_weights)
        .copied()
        .collect();
    weights.sort_unstable_by(|a, b| b.total_cmp(a));
    let Some(&rare) = weights.get(room) else {
        return 0.0;
    };
    let kept = weights.partition_point(|&weight| weight > rare);
    notes.push(format!(
        "the basis has room for the {} of {}, so the others score as unseen ones do",
        count(kept, "commonest level"),
        weights.len()
    ));
    rare
}
