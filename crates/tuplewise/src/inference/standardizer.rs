//! Scores brought to mean 0 and deviation 1, so that a regression on them is well scaled.

use serde::{Deserialize, Serialize};

use crate::data::Weights;

/// Scores with a smaller deviation are taken as constant.
const LEAST_DEVIATION: f64 = 1e-100;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Standardizer {
    pub(super) mean: f64,
    /// The inverse of the deviation, or 0 for constant scores.
    pub(super) unit: f64,
}

impl Standardizer {
    pub(crate) fn of(scores: &[f64], weights: &Weights) -> Self {
        let total_weight = weights.total(scores.len());
        let weighted = || {
            (0..)
                .zip(scores)
                .map(|(row, score)| (weights.of(row), score))
        };
        let mean = weighted()
            .map(|(weight, score)| weight * score)
            .sum::<f64>()
            / total_weight;
        let squares = weighted().map(|(weight, score)| weight * (score - mean).powi(2));
        let deviation = (squares.sum::<f64>() / total_weight).sqrt();
        Self {
            mean,
            unit: if deviation > LEAST_DEVIATION {
                deviation.recip()
            } else {
                0.0
            },
        }
    }

    #[inline]
    pub(crate) fn apply(self, score: f64) -> f64 {
        (score - self.mean) * self.unit
    }
}
