//! The same objective in fewer coordinates, where the rows fill only a part of θ's space.
//!
//! No score depends on the rest of θ, so the penalty keeps that at 0. A subspace serves only to
//! find a point. What is certified is that point, on the objective itself.

use std::sync::Arc;

use tuplewise_core::{DenseRows, SparseRows};

use super::function::Objective;
use crate::{
    data::Features,
    linalg::{DMatrix, DVector, Factored, rounding},
};

/// The most rows² × features for which the span is found, which then takes a few seconds.
const MOST_SPAN_WORK: f64 = 7e10;
/// Sparse rows are copied only if they use at most this share of their features.
const MOST_USED: f64 = 0.5;

pub(crate) struct Subspace {
    pub(crate) objective: Objective,
    axes: Axes,
}

/// Orthonormal directions, so that lengths, and with them the penalty and a ball, stay as they are.
enum Axes {
    /// The features that occur in sparse rows, of this many in `all`.
    Used { features: Vec<usize>, all: usize },
    /// Columns that span the rows.
    Span(DMatrix<f64>),
}

impl Subspace {
    /// `None` unless it saves work, and its memory can be had.
    pub(crate) fn of(objective: &Objective) -> Option<Self> {
        if !objective.is_wide_and_linear() {
            return None;
        }
        let labels = &objective.data.labels;
        let (axes, rows) = if objective.features().is_sparse() {
            of_used_features(objective.features(), labels.len())?
        } else {
            of_the_span(objective.features(), labels.len())?
        };
        Some(Self {
            objective: objective.with_features(rows).ok()?,
            axes,
        })
    }

    /// The coordinates of the part of `theta` that lies in it.
    pub(crate) fn coordinates(&self, theta: &[f64]) -> Vec<f64> {
        match &self.axes {
            Axes::Used { features, .. } => features.iter().map(|&k| theta[k]).collect(),
            Axes::Span(axes) => axes.tr_mul(&DVector::from_column_slice(theta)).data.into(),
        }
    }

    /// The θ that has these `coordinates`.
    pub(crate) fn theta(&self, coordinates: &[f64]) -> Vec<f64> {
        let mut theta: Vec<f64> = match &self.axes {
            Axes::Used { features, all } => {
                let mut theta = vec![0.0; *all];
                for (&feature, &coordinate) in features.iter().zip(coordinates) {
                    theta[feature] = coordinate;
                }
                theta
            }
            Axes::Span(axes) => (axes * DVector::from_column_slice(coordinates)).data.into(),
        };
        // Rounding can leave it just outside a ball.
        self.objective.constraint.project(&mut theta);
        theta
    }
}

fn of_used_features(features: &dyn Features, rows: usize) -> Option<(Axes, Arc<dyn Features>)> {
    let all = features.dimension();
    let mut entries = Vec::new();
    let mut is_used = vec![false; all];
    for row in 0..rows {
        features.write_entries(row, &mut entries);
        for &(feature, _) in &entries {
            is_used[feature] = true;
        }
    }
    let used = Vec::from_iter((0..all).filter(|&feature| is_used[feature]));
    if used.len() as f64 > MOST_USED * all as f64 {
        return None;
    }

    let mut renumbered = SparseRows::new(used.len()).ok()?;
    for row in 0..rows {
        features.write_entries(row, &mut entries);
        for (feature, _) in &mut entries {
            *feature = used.partition_point(|earlier| earlier < feature);
        }
        renumbered.push(&entries).ok()?;
    }
    let axes = Axes::Used {
        features: used,
        all,
    };
    Some((axes, Arc::new(renumbered)))
}

fn of_the_span(
    features: &(dyn Features + 'static),
    rows: usize,
) -> Option<(Axes, Arc<dyn Features>)> {
    let dimension = features.dimension();
    let work = (rows as f64).powi(2) * dimension as f64;
    if rows >= dimension || work > MOST_SPAN_WORK || !Factored::fits(dimension, rows) {
        return None;
    }
    let Factored {
        axes,
        mut coordinates,
    } = Factored::of(&features.columns(&Vec::from_iter(0..rows)));
    // Rows that depend on others leave axes along which there is only rounding. Without a penalty a
    // fit would lean on one, with a weight that no new row could bear.
    let rounding_alone = rounding(dimension) * coordinates.norm();
    for mut along_an_axis in coordinates.row_iter_mut() {
        if along_an_axis.norm() <= rounding_alone {
            along_an_axis.fill(0.0);
        }
    }
    let in_the_span = DenseRows::<f64>::from_values(coordinates.as_slice(), rows).ok()?;
    Some((Axes::Span(axes), Arc::new(in_the_span)))
}
