//! Measures of a model's quality.

mod concordance;
mod curves;
mod neighbours;
mod retrieval;

pub use concordance::concordance;
pub(crate) use neighbours::{neighbour_accuracy, wilson_interval};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tuplewise_core::OrderedPairs;

use crate::Labels;

/// A model's quality on one data set. A measure that does not apply to the task is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Evaluation {
    /// The rows.
    pub rows: usize,
    /// The share of rightly ordered pairs, a tie counting half: the AUC, or Harrell's C.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concordance: Option<f64>,
    /// A 95% interval for it (DeLong's for the AUC), or for a metric's accuracy (Wilson's).
    /// There is none if the groups are too few, or if every pair is ordered alike.
    pub interval: Option<[f64; 2]>,
    /// 2·AUC − 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gini: Option<f64>,
    /// Kolmogorov–Smirnov: the largest distance between the two classes' laws of the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ks: Option<f64>,
    /// The ROC curve as (false, true) positive rates, to within 0.002. It is not saved.
    #[serde(skip)]
    pub roc: Vec<[f64; 2]>,
    /// The chance that one row of each grade is in the right order, for up to 32 grades.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume_under_surface: Option<f64>,
    /// NDCG@k over the groups, with gain 2^g − 1 for g grades above the lowest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ndcg: Option<f64>,
    /// That k.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<usize>,
    /// The mean average precision over the groups, any grade above the lowest being relevant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<f64>,
    /// The times that ended in the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<usize>,
    /// The accuracy of the three nearest neighbours' vote, under the learned metric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub knn_accuracy: Option<f64>,
    /// The same under the Euclidean distance on the scaled features.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub euclidean_knn_accuracy: Option<f64>,
    /// The rows on which those two were measured, evenly spaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queries: Option<usize>,
}

/// Rows sorted by score within their groups.
pub(crate) struct Ranked<'a> {
    labels: &'a Labels,
    pairs: &'a OrderedPairs,
    /// Each (score, position in the pairs' rows). A group takes the same range as it does there.
    order: Vec<(f64, usize)>,
}

impl<'a> Ranked<'a> {
    /// `scores` are by row.
    pub(crate) fn new(labels: &'a Labels, pairs: &'a OrderedPairs, scores: &[f64]) -> Self {
        let order = pairs
            .rows()
            .iter()
            .map(|&row| scores[row] + 0.0)
            .zip(0..)
            .collect();
        let mut ranked = Self {
            labels,
            pairs,
            order,
        };
        for group in ranked.groups() {
            ranked.order[group].par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        }
        ranked
    }

    fn groups(&self) -> Vec<std::ops::Range<usize>> {
        let (group, mut end) = (|row: &usize| self.labels.groups.get(*row), 0);
        let range = |rows: &[usize]| {
            end += rows.len();
            end - rows.len()..end
        };
        self.pairs
            .rows()
            .chunk_by(|a, b| group(a) == group(b))
            .map(range)
            .collect()
    }

    /// The runs of equal scores within a range of `order`, the lowest first.
    fn ties(
        &self,
        range: std::ops::Range<usize>,
    ) -> impl DoubleEndedIterator<Item = &[(f64, usize)]> {
        self.order[range].chunk_by(|a, b| a.0 == b.0)
    }

    fn label(&self, position: usize) -> f64 {
        self.labels.values[self.pairs.rows()[position]]
    }
}
