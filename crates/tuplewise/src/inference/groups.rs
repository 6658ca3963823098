//! How much a few groups, or unequal ones, can say of an estimate's variance.
//!
//! A group that holds a large share of the pairs pulls the estimate to itself, so its residual is
//! too small. The jackknife undoes that, and Student's law allows for how few the residuals are.

use std::ops::Range;

use tuplewise_core::{OrderedPairs, TupleSpace};

use crate::data::{Outcomes, effective_count};

/// With fewer groups than this in effect, the variance between them is not estimated.
pub(super) const FEWEST_GROUPS: f64 = 3.0;
/// Equal groups may count as this much less than their number, through rounding.
pub(super) const ROUNDING: f64 = 1e-9;

/// n/(n − 1), as in a sample variance, where n is the effective number of the rows at `positions`.
pub(crate) fn sample_correction(pairs: &OrderedPairs, positions: Range<usize>) -> f64 {
    let rows = effective_count(positions.map(|position| pairs.weight_at(position)));
    rows / (rows - 1.0)
}

/// Each group's share of the pairs.
pub(crate) struct Shares {
    by_group: Vec<f64>,
}

impl Shares {
    /// `None` for rows without groups.
    pub(crate) fn new(outcomes: &Outcomes, pairs: &OrderedPairs) -> Option<Self> {
        if !outcomes.has_groups() {
            return None;
        }
        let mut by_group = vec![0.0; outcomes.group_count()];
        for tier in pairs.tiers() {
            let group = outcomes.group(pairs.rows()[tier.upper.start]);
            let [upper, lower] = pairs.side_weights(tier);
            by_group[group] += upper * lower / pairs.mass();
        }
        Some(Self { by_group })
    }

    /// The number of equal groups that would give the same variance (Kish's).
    pub(super) fn effective_groups(&self) -> f64 {
        self.by_group
            .iter()
            .map(|share| share * share)
            .sum::<f64>()
            .recip()
    }

    /// `None` if the groups are too few for an interval.
    pub(crate) fn degrees_of_freedom(&self) -> Option<f64> {
        let freedom = self.effective_groups() - 1.0;
        (freedom + ROUNDING >= FEWEST_GROUPS - 1.0).then_some(freedom)
    }

    /// The factor on the square of a group's residual in the jackknife's variance.
    pub(crate) fn inflation(&self, group: usize) -> f64 {
        (1.0 - self.by_group[group]).powi(-2)
    }

    /// The factor on the sum of those, for the groups that have a pair.
    pub(crate) fn shrinkage(&self) -> f64 {
        let with_pairs = self.by_group.iter().filter(|&&share| share > 0.0).count();
        1.0 - 1.0 / with_pairs as f64
    }
}
