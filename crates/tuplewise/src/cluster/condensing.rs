//! All the rows' scores and outcomes in a table of bounded size, to which probabilities are fitted.
//!
//! Rows with about the same score and the same outcome become one, at their mean score. A smooth
//! function of the score then keeps its mean, to the second order in the bins' width.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    data::{Outcomes, Weights},
    inference::Standardizer,
    train::Scored,
};

/// The most times that are kept. Each other counts as the next of them.
const MOST_TIMES: usize = 1024;
/// The bins in one standard deviation of the scores, near their mean: for two classes, and for the
/// far more times. They widen in the tails, so that outliers need few.
const BINS_FOR_CLASSES: f64 = 256.0;
const BINS_FOR_TIMES: f64 = 16.0;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Condenser {
    /// The outcomes that are kept, in order. The last is the greatest of all.
    values: Vec<f64>,
    standard: Standardizer,
    has_events: bool,
}

/// The rows that become one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Bin(usize, bool, i32);

/// For each bin, its weight and its weighted sum of scores. Those of shards add up.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Condensed(BTreeMap<Bin, [f64; 2]>);

impl Condensed {
    fn add(&mut self, bin: Bin, [weight, scores]: [f64; 2]) {
        let [total_weight, total_scores] = self.0.entry(bin).or_default();
        *total_weight += weight;
        *total_scores += scores;
    }

    pub(super) fn merged(mut self, other: Self) -> Self {
        (other.0.into_iter()).for_each(|(bin, sums)| self.add(bin, sums));
        self
    }
}

impl Condenser {
    /// From a sample's `scores` and `outcomes`, and the `greatest` outcome of all the rows.
    pub(super) fn new(scores: &[f64], outcomes: &Outcomes, greatest: f64) -> Self {
        let mut all = outcomes.values.clone();
        all.sort_unstable_by(f64::total_cmp);
        let mut values = all.clone();
        values.dedup();
        if values.len() > MOST_TIMES {
            let spacing = all.len().div_ceil(MOST_TIMES);
            values = all.into_iter().step_by(spacing).collect();
        }
        values.push(greatest);
        values.dedup();
        Self {
            values,
            standard: Standardizer::of(scores, &outcomes.weights),
            has_events: outcomes.are_times(),
        }
    }

    /// `scores` are by row.
    pub(super) fn condense(&self, scores: &[f64], outcomes: &Outcomes) -> Condensed {
        let density = if self.has_events {
            BINS_FOR_TIMES
        } else {
            BINS_FOR_CLASSES
        };
        let mut condensed = Condensed::default();
        for (row, &score) in scores.iter().enumerate() {
            let value = (self.values).partition_point(|&kept| kept < outcomes.values[row]);
            let place = (density * self.standard.apply(score).asinh()).floor() as i32;
            let weight = outcomes.weights.of(row);
            let bin = Bin(value, outcomes.rank(row).leads, place);
            condensed.add(bin, [weight, weight * score]);
        }
        condensed
    }

    /// A row for each bin, where a weight of `one_copy` counts as one row.
    pub(super) fn rows(&self, condensed: &Condensed, one_copy: f64) -> Scored {
        let bins = || condensed.0.keys();
        let sums = || condensed.0.values();
        let values = bins().map(|&Bin(value, ..)| self.values[value]);
        let events = bins().filter(|_| self.has_events);
        let events = events.map(|&Bin(_, is_event, _)| is_event);
        Scored {
            scores: sums().map(|[weight, scores]| scores / weight).collect(),
            outcomes: Outcomes {
                weights: Weights::new(sums().map(|[weight, _]| weight / one_copy).collect()),
                ..Outcomes::timed(values.collect(), events.collect())
            },
        }
    }
}
