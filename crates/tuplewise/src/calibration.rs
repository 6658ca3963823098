//! From a score to the probability of the positive class.

use serde::{Deserialize, Serialize};

use crate::{Loss, numeric::sum_in_lanes};

/// P(positive) = 1/(1 + exp(−(slope·score + intercept))), fitted to the training scores (Platt, 1999).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The log-odds gained by one unit of score.
    pub slope: f64,
    /// The log-odds at a score of 0.
    pub intercept: f64,
}

impl Calibration {
    /// The log-odds at `score`.
    pub fn log_odds(&self, score: f64) -> f64 {
        self.slope * score + self.intercept
    }

    /// The probability at `score`.
    pub fn probability(&self, score: f64) -> f64 {
        -Loss::Logistic.slope(-self.log_odds(score))
    }

    /// Logistic regression by Newton's method. The targets are moved off 0 and 1 by Laplace's
    /// rule, so that separable scores have a finite answer.
    pub(crate) fn fit(scores: &[f64], labels: &[f64]) -> Self {
        let (n, positives) = (scores.len() as f64, labels.iter().sum::<f64>());
        let (low, high) = (
            1.0 / (n - positives + 2.0),
            (positives + 1.0) / (positives + 2.0),
        );
        let mean = scores.iter().sum::<f64>() / n;
        let deviation = (scores
            .iter()
            .map(|score| (score - mean).powi(2))
            .sum::<f64>()
            / n)
            .sqrt();
        let unit = if deviation > 1e-100 {
            deviation.recip()
        } else {
            0.0
        };
        let derivatives = |[slope, intercept]: [f64; 2]| {
            sum_in_lanes(scores.len(), 1 << 13, 5, |lane, sums| {
                for (score, label) in scores[lane.clone()].iter().zip(&labels[lane]) {
                    let x = (score - mean) * unit;
                    let p = Self { slope, intercept }.probability(x);
                    let (residual, weight) = (p - low - label * (high - low), p * (1.0 - p));
                    sums.iter_mut()
                        .zip([residual * x, residual, weight * x * x, weight * x, weight])
                        .for_each(|(sum, term)| *sum += term);
                }
            })
        };
        let mut line = [0.0, ((positives + 1.0) / (n - positives + 1.0)).ln()];
        for _ in 0..200 {
            let &[g0, g1, a, b, c] = derivatives(line).as_slice() else {
                break;
            };
            let (a, c) = (a + 1e-12 * n, c + 1e-12 * n);
            let step = [c * g0 - b * g1, a * g1 - b * g0].map(|x| x / (a * c - b * b));
            // Far from the answer a full step can overshoot into the flat tails.
            let size = step[0].abs() + step[1].abs();
            let share = (2.0f64.max(0.5 * line[0].abs()) / size).min(1.0);
            line = [0, 1].map(|k| line[k] - share * step[k]);
            if size < 1e-4 {
                break;
            }
        }
        Self {
            slope: line[0] * unit,
            intercept: line[1],
        }
        .shifted(mean)
    }

    /// The same probabilities for scores that are higher by `offset`.
    pub(crate) fn shifted(self, offset: f64) -> Self {
        Self {
            intercept: self.intercept - self.slope * offset,
            ..self
        }
    }
}
