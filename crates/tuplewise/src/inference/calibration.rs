//! From a score to the probability of the positive class.

use serde::{Deserialize, Serialize};

use tuplewise_core::Loss;

use crate::linalg::{add_scaled, sum_in_lanes};

/// Scores with a smaller deviation are taken as constant.
const LEAST_DEVIATION: f64 = 1e-100;
/// Newton's method takes a handful of steps, unless each is cut short.
const MOST_STEPS: usize = 200;
/// It ends after a step this short, whose error is then about the square of that.
const LAST_STEP: f64 = 1e-4;
/// Far from the answer a full step can overshoot into the flat tails. So a step is at most this
/// long, or this share of the slope if that is more.
const LONGEST_STEP: f64 = 2.0;
const LONGEST_SHARE: f64 = 0.5;
/// The curvature added for each row, so that constant scores still give a step.
const RIDGE: f64 = 1e-12;
/// The fewest rows that are worth a thread.
const GRAIN: usize = 1 << 13;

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

    /// Logistic regression of `labels`, each 0 or 1, on `scores`, by Newton's method.
    pub(crate) fn fit(scores: &[f64], labels: &[f64]) -> Self {
        let regression = Regression::new(scores, labels);
        let mut line = regression.without_slope();
        for _ in 0..MOST_STEPS {
            let step = regression.newton_step(line);
            let length = step.slope.abs() + step.intercept.abs();
            let longest = LONGEST_STEP.max(LONGEST_SHARE * line.slope.abs());
            let share = (longest / length).min(1.0);
            line.slope -= share * step.slope;
            line.intercept -= share * step.intercept;
            if length < LAST_STEP {
                break;
            }
        }
        line.slope *= regression.unit;
        line.shifted(regression.mean)
    }

    /// The same probabilities for scores that are higher by `offset`.
    pub(crate) fn shifted(self, offset: f64) -> Self {
        Self {
            intercept: self.intercept - self.slope * offset,
            ..self
        }
    }
}

/// The labels against the standardised scores, (score − mean)·unit.
struct Regression<'a> {
    scores: &'a [f64],
    labels: &'a [f64],
    mean: f64,
    unit: f64,
    positives: f64,
    negatives: f64,
}

impl<'a> Regression<'a> {
    fn new(scores: &'a [f64], labels: &'a [f64]) -> Self {
        let rows = scores.len() as f64;
        let mean = scores.iter().sum::<f64>() / rows;
        let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
        let deviation = (squares / rows).sqrt();
        let positives: f64 = labels.iter().sum();
        Self {
            scores,
            labels,
            mean,
            unit: if deviation > LEAST_DEVIATION {
                deviation.recip()
            } else {
                0.0
            },
            positives,
            negatives: rows - positives,
        }
    }

    fn without_slope(&self) -> Calibration {
        Calibration {
            slope: 0.0,
            intercept: ((self.positives + 1.0) / (self.negatives + 1.0)).ln(),
        }
    }

    /// The step that is to be taken off `line`.
    fn newton_step(&self, line: Calibration) -> Calibration {
        // Laplace's rule moves the targets off 0 and 1, so that separable scores have a finite answer.
        let low = 1.0 / (self.negatives + 2.0);
        let high = (self.positives + 1.0) / (self.positives + 2.0);
        let sums = sum_in_lanes(self.scores.len(), GRAIN, 5, |lane, sums| {
            for (score, label) in self.scores[lane.clone()].iter().zip(&self.labels[lane]) {
                let x = (score - self.mean) * self.unit;
                let probability = line.probability(x);
                let residual = probability - low - label * (high - low);
                let curvature = probability * (1.0 - probability);
                let terms = [
                    residual * x,
                    residual,
                    curvature * x * x,
                    curvature * x,
                    curvature,
                ];
                add_scaled(sums, 1.0, &terms);
            }
        });
        let [by_slope, by_intercept, of_slope, mixed, of_intercept] =
            std::array::from_fn(|k| sums[k]);

        let ridge = RIDGE * self.scores.len() as f64;
        let of_slope = of_slope + ridge;
        let of_intercept = of_intercept + ridge;
        let determinant = of_slope * of_intercept - mixed * mixed;
        Calibration {
            slope: (of_intercept * by_slope - mixed * by_intercept) / determinant,
            intercept: (of_slope * by_intercept - mixed * by_slope) / determinant,
        }
    }
}
