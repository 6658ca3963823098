//! A fitted basis: from a row's cells to its features.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tuplewise_core::DenseRows;

use super::{
    bumps::Bumps,
    placing::{self, Rows},
    shape::Shape,
    shaping::shapes,
};
use crate::{
    data::{Outcomes, Standings, Weights},
    error::Error,
    linalg::{sum_in_lanes, vectorized},
    preprocess::{encoder::Encoder, extent::Extent, options::Basis, scaling::Scaling},
};

/// The fewest rows that are worth a thread.
const GRAIN: usize = 256;
/// The deviation to which a column's trend is scaled, where its other ramps rise by 1.
const TREND: f64 = 3.0;
/// What the additive features are multiplied by beside bumps, which are near 0 in most rows. Twice
/// as much, or three times, ranked a little worse on ten public tables.
const BESIDE_BUMPS: f64 = 0.1;
/// A feature that varies less is as good as constant.
const LEAST_DEVIATION: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Expander {
    /// One for each column, or sparse index.
    pub(crate) shapes: Vec<Shape>,
    /// Their features follow the shapes'.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) bumps: Option<Bumps>,
}

impl Expander {
    /// From the `extents` of all the training rows, and the `cells` and `outcomes` of their
    /// [part](crate::data::Part). Only the radial basis looks at more of those than their weights.
    pub(crate) fn fit(
        basis: Basis,
        encoder: &Encoder,
        extents: &[Extent],
        cells: &DenseRows<f64>,
        outcomes: &Outcomes,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        if encoder.levels().next().is_some() {
            let note = "under this basis every level has a feature, so none is the reference, and an \
                unseen one scores as none of them";
            notes.push(note.into());
        }
        let shapes = shapes(encoder, extents, cells, &outcomes.weights, notes)?;
        let mut bumps = None;
        if basis == Basis::Radial {
            bumps = Some(placing::bumps(&Rows {
                shapes: &shapes,
                cells,
                standings: &Standings::of(&outcomes.pairs(0..outcomes.len())?),
            }));
        }
        Ok(Self { shapes, bumps })
    }

    pub(crate) fn basis(&self) -> Basis {
        match self.bumps {
            Some(_) => Basis::Radial,
            None => Basis::Additive,
        }
    }

    /// The additive features of each column.
    pub(crate) fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.shapes.iter().scan(0, |end, shape| {
            *end += shape.width();
            Some(*end - shape.width()..*end)
        })
    }

    pub(crate) fn additive_features(&self) -> usize {
        self.shapes.iter().map(Shape::width).sum()
    }

    fn bump_count(&self) -> usize {
        self.bumps.as_ref().map_or(0, Bumps::len)
    }

    pub(crate) fn features(&self) -> usize {
        self.additive_features() + self.bump_count()
    }

    /// Writes the features of a row, which fill `out`. Its `cells` alone settle their bits.
    pub(crate) fn write(&self, cells: &[f64], out: &mut [f64]) {
        let count = self.bump_count();
        let (additive, radial) = out.split_at_mut(out.len() - count);
        self.write_additive(cells, additive);
        if let Some(bumps) = &self.bumps {
            bumps.write(&vectorized!(bumps.locate(additive)), radial);
        }
    }

    /// The same without the bumps.
    pub(crate) fn write_additive(&self, cells: &[f64], out: &mut [f64]) {
        vectorized!(Shape::write_all(&self.shapes, cells, out));
    }

    /// What some rows add to the mean of each feature, and then to that of each one's square, over
    /// rows of this `total_weight`.
    pub(crate) fn moments(
        &self,
        cells: &DenseRows<f64>,
        weights: &Weights,
        total_weight: f64,
    ) -> Vec<f64> {
        let features = self.features();
        sum_in_lanes(cells.rows(), GRAIN, 2 * features, |lane, moments| {
            let (means, squares) = moments.split_at_mut(features);
            let mut values = vec![0.0; features];
            for row in lane {
                self.write(cells.row(row), &mut values);
                let share = weights.of(row) / total_weight;
                for (x, (mean, square)) in values.iter().zip(means.iter_mut().zip(&mut *squares)) {
                    *mean += share * x;
                    *square += share * x * x;
                }
            }
        })
    }

    /// What centres features with these `moments`, and sets how hard the penalty is on each.
    pub(in crate::preprocess) fn scaling(&self, moments: &[f64]) -> Scaling {
        let features = self.features();
        let (means, squares) = moments.split_at(features);
        let deviation = |k: usize| {
            (squares[k] - means[k] * means[k])
                .sqrt()
                .max(LEAST_DEVIATION)
        };

        let mut factors = vec![1.0; features];
        for (shape, span) in self.shapes.iter().zip(self.spans()) {
            if shape.has_a_trend() {
                let trend = span.end - 1 - usize::from(shape.indicator);
                factors[trend] = TREND / deviation(trend);
            }
        }
        if self.bumps.is_some() {
            let additive = &mut factors[..self.additive_features()];
            additive
                .iter_mut()
                .for_each(|factor| *factor *= BESIDE_BUMPS);
        }
        Scaling::fixed(means.to_vec(), factors)
    }

    pub(crate) fn feature_names(&self, encoder: &Encoder) -> Vec<String> {
        let mut names = Vec::new();
        for (input, ((name, _), shape)) in encoder.spans().iter().zip(&self.shapes).enumerate() {
            names.extend(shape.feature_names(name, encoder.levels_of(input)));
        }
        let bumps = self.bump_count();
        names.extend((1..=bumps).map(|number| format!("bump {number}")));
        names
    }

    /// Whether one read from a file suits its `encoder`.
    pub(crate) fn is_sound(&self, encoder: &Encoder) -> bool {
        let suits =
            |(input, shape): (usize, &Shape)| shape.is_sound(encoder.levels_of(input).len());
        self.shapes.len() == encoder.cells()
            && self.shapes.iter().enumerate().all(suits)
            && (self.bumps.as_ref()).is_none_or(|bumps| bumps.is_sound(self.additive_features()))
    }
}
