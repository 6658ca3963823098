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

/// About how many times are kept. Each other counts as the next of them.
const TIMES: usize = 1024;
/// About how many bins the scores have: for two classes, and beside the far more times.
const BINS_FOR_CLASSES: usize = 4096;
const BINS_FOR_TIMES: usize = 128;
/// Near an end, where values lie far apart and count most, a bin has at most one in this many of the
/// rows beyond it.
const FINENESS_OF_TAILS: usize = 16;
/// The sample can lack the farthest scores. So past one deviation from the mean, bins are also cut
/// this many times in each factor of e.
const BINS_OF_OUTLIERS: f64 = 32.0;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Condenser {
    /// The outcomes that are kept, in order. The last is the greatest of all.
    values: Vec<f64>,
    /// Where the scores' bins end.
    edges: Vec<f64>,
    standard: Standardizer,
    has_events: bool,
}

/// The distinct ones among about `count` evenly spaced `values`, and more near the ends.
fn quantiles(values: &[f64], count: usize) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let next = |&place: &usize| {
        let beyond = place.min(sorted.len() - place);
        let spacing = (beyond / FINENESS_OF_TAILS)
            .min(sorted.len() / count)
            .max(1);
        Some(place + spacing).filter(|&next| next < sorted.len())
    };
    let places = std::iter::successors(Some(0), next);
    let mut quantiles = Vec::from_iter(places.map(|place| sorted[place]));
    quantiles.dedup();
    quantiles
}

/// The rows that become one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Bin {
    /// The place of their outcome among those that are kept.
    value: usize,
    is_event: bool,
    /// That of their scores among the edges, and the logarithm of their distance from the mean.
    place: usize,
    size: i32,
}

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
        let mut values = quantiles(&outcomes.values, TIMES);
        values.push(greatest);
        values.dedup();
        let has_events = outcomes.are_times();
        let bins = if has_events {
            BINS_FOR_TIMES
        } else {
            BINS_FOR_CLASSES
        };
        Self {
            values,
            edges: quantiles(scores, bins),
            standard: Standardizer::of(scores, &outcomes.weights),
            has_events,
        }
    }

    /// `scores` are by row.
    pub(super) fn condense(&self, scores: &[f64], outcomes: &Outcomes) -> Condensed {
        let mut condensed = Condensed::default();
        for (row, &score) in scores.iter().enumerate() {
            let bin = Bin {
                value: (self.values).partition_point(|&kept| kept < outcomes.values[row]),
                is_event: outcomes.rank(row).leads,
                place: self.edges.partition_point(|&edge| edge < score),
                size: (BINS_OF_OUTLIERS * self.standard.apply(score).abs().ln().max(0.0)) as i32,
            };
            let weight = outcomes.weights.of(row);
            condensed.add(bin, [weight, weight * score]);
        }
        condensed
    }

    /// A row for each bin, where a weight of `one_copy` counts as one row.
    pub(super) fn rows(&self, condensed: &Condensed, one_copy: f64) -> Scored {
        let bins = || condensed.0.keys();
        let sums = || condensed.0.values();
        let values = bins().map(|bin| self.values[bin.value]);
        let events = bins().filter(|_| self.has_events);
        let events = events.map(|bin| bin.is_event);
        Scored {
            scores: sums().map(|[weight, scores]| scores / weight).collect(),
            outcomes: Outcomes {
                weights: Weights::new(sums().map(|[weight, _]| weight / one_copy).collect()),
                ..Outcomes::timed(values.collect(), events.collect())
            },
        }
    }
}
