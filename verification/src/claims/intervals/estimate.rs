//! How often an estimate's intervals cover the truth.

use statrs::distribution::{ContinuousCDF, Normal};

use super::{NEGATIVES, POSITIVES};
use crate::evidence::{Check, Power, Side};

pub(super) const COVERAGE: f64 = 0.95;

/// The half-width of a normal interval, in standard errors.
pub(super) fn half_width(coverage: f64) -> f64 {
    Normal::standard().inverse_cdf(0.5 + coverage / 2.0)
}

/// One estimate's score on every data set.
pub(super) struct Estimate {
    pub(super) name: &'static str,
    pub(super) scores: Vec<f64>,
}

impl Estimate {
    pub(super) fn of(name: &'static str, scores: Vec<f64>) -> Self {
        Self { name, scores }
    }

    /// From its `own` among `all` that each data set gave.
    pub(super) fn new<T>(name: &'static str, all: &[T], own: fn(&T) -> f64) -> Self {
        Self::of(name, all.iter().map(own).collect())
    }

    /// The data sets on which the interval of this many standard errors holds the truth.
    fn covered(&self, half_width: f64) -> usize {
        self.scores
            .iter()
            .filter(|score| score.abs() <= half_width)
            .count()
    }

    pub(super) fn covers(&self) -> Check {
        self.covers_with(format!("{}: coverage", self.name), 1.0)
    }

    /// The test of intervals that are `factor` times as wide.
    fn covers_with(&self, name: impl Into<String>, factor: f64) -> Check {
        let covered = self.covered(factor * half_width(COVERAGE));
        // The error of a two-sided normal interval's coverage is of order 1/n in the smaller sample.
        let order = 1.0 / POSITIVES.min(NEGATIVES) as f64;
        Check::frequency(name, covered, self.scores.len(), COVERAGE)
            .allowing("the normal law's error, of order 1/n", order)
    }

    /// A wrong standard error moves the true coverage, and must take it past the test's blind edge.
    pub(super) fn power(&self) -> Power {
        let check = self.covers();
        let width_at = |side| half_width(check.blind_edge(COVERAGE, side)) / half_width(COVERAGE);
        let factor = width_at(Side::Above).max(width_at(Side::Below).recip());
        let formula = format!("the standard error of the {}", self.name);
        Power::new(formula, factor, |factor| {
            [
                self.covers_with("too large", factor),
                self.covers_with("too small", factor.recip()),
            ]
        })
    }

    /// The coverage achieved at each stated level.
    pub(super) fn coverage_curve(&self) -> [[f64; 2]; 7] {
        [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99].map(|level| {
            let covered = self.covered(half_width(level));
            [level, covered as f64 / self.scores.len() as f64]
        })
    }
}
