//! From a score to the probability of the positive class.

use serde::{Deserialize, Serialize};

use tuplewise_core::Loss;

use super::standardizer::Standardizer;
use crate::{
    data::Outcomes,
    linalg::{add_scaled, sum_in_lanes},
};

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
/// On many rows, one in this many gives the start. It is prime, so as to miss any period in them.
const THINNING: usize = 17;

/// P(positive) = 1/(1 + exp(−(slope·score + intercept))), fitted to the training scores or,
/// where a fit tried bases on folds, to the held-out ones (Platt, 1999).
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

    /// Logistic regression of `outcomes`, each 0 or 1, on `scores`, by Newton's method.
    pub(crate) fn fit(scores: &[f64], outcomes: &Outcomes) -> Self {
        let regression = Regression::new(scores, outcomes);
        let mut line = regression.without_slope();
        if scores.len() >= THINNING * GRAIN {
            line = regression.converge(line, THINNING);
        }
        line = regression.converge(line, 1);
        line.slope *= regression.standard.unit;
        line.shifted(regression.standard.mean)
    }

    /// The same probabilities for scores that are higher by `offset`.
    pub(crate) fn shifted(self, offset: f64) -> Self {
        Self {
            intercept: self.intercept - self.slope * offset,
            ..self
        }
    }
}

/// The loss at one line, and Newton's step that is to be taken off it.
struct Prospect {
    loss: f64,
    step: Calibration,
}

impl Prospect {
    fn length(&self) -> f64 {
        self.step.slope.abs() + self.step.intercept.abs()
    }

    fn longest_share(&self, line: Calibration) -> f64 {
        (LONGEST_STEP.max(LONGEST_SHARE * line.slope.abs()) / self.length()).min(1.0)
    }
}

/// The labels against the standardised scores.
struct Regression<'a> {
    scores: &'a [f64],
    outcomes: &'a Outcomes,
    standard: Standardizer,
    /// The weight that counts as one row in the two numbers below.
    one_copy: f64,
    positives: f64,
    negatives: f64,
}

impl<'a> Regression<'a> {
    fn new(scores: &'a [f64], outcomes: &'a Outcomes) -> Self {
        let one_copy = outcomes.weights.of_one_copy();
        let mut by_class = [0.0; 2];
        for (row, &label) in outcomes.values.iter().enumerate() {
            by_class[label as usize] += outcomes.weights.of(row) / one_copy;
        }
        let [negatives, positives] = by_class;
        Self {
            scores,
            outcomes,
            standard: Standardizer::of(scores, &outcomes.weights),
            one_copy,
            positives,
            negatives,
        }
    }

    fn without_slope(&self) -> Calibration {
        Calibration {
            slope: 0.0,
            intercept: ((self.positives + 1.0) / (self.negatives + 1.0)).ln(),
        }
    }

    /// Newton's method from `line`, on one row in this many.
    fn converge(&self, mut line: Calibration, thinning: usize) -> Calibration {
        let mut here = self.prospect(line, thinning);
        let mut share = here.longest_share(line);
        for _ in 0..MOST_STEPS {
            let next = Calibration {
                slope: line.slope - share * here.step.slope,
                intercept: line.intercept - share * here.step.intercept,
            };
            if here.length() < LAST_STEP {
                return next;
            }
            let there = self.prospect(next, thinning);
            if there.loss <= here.loss {
                line = next;
                here = there;
                share = here.longest_share(line);
            } else {
                share /= 2.0;
            }
        }
        line
    }

    fn prospect(&self, line: Calibration, thinning: usize) -> Prospect {
        // Laplace's rule moves the targets off 0 and 1, so that separable scores have a finite answer.
        let low = 1.0 / (self.negatives + 2.0);
        let high = (self.positives + 1.0) / (self.positives + 2.0);
        let sums = sum_in_lanes(self.scores.len(), GRAIN, 6, |lane, sums| {
            for row in lane.step_by(thinning) {
                let label = self.outcomes.values[row];
                let x = self.standard.apply(self.scores[row]);
                let log_odds = line.log_odds(x);
                let probability = line.probability(x);
                let target = low + label * (high - low);
                let residual = probability - target;
                let curvature = probability * (1.0 - probability);
                // This form of the loss needs no second exponential, and cannot underflow.
                let likelier = probability.max(1.0 - probability);
                let terms = [
                    residual * x,
                    residual,
                    curvature * x * x,
                    curvature * x,
                    curvature,
                    log_odds.max(0.0) - target * log_odds - likelier.ln(),
                ];
                add_scaled(sums, self.outcomes.weights.of(row) / self.one_copy, &terms);
            }
        });
        let [by_slope, by_intercept, of_slope, mixed, of_intercept, loss] =
            std::array::from_fn(|k| sums[k]);

        let ridge = RIDGE * (self.positives + self.negatives);
        let of_slope = of_slope + ridge;
        let of_intercept = of_intercept + ridge;
        let determinant = of_slope * of_intercept - mixed * mixed;
        let step = Calibration {
            slope: (of_intercept * by_slope - mixed * by_intercept) / determinant,
            intercept: (of_slope * by_intercept - mixed * by_slope) / determinant,
        };
        Prospect { loss, step }
    }
}
