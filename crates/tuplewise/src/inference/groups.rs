//! How much a few groups, or unequal ones, can say of an estimate's variance.
//!
//! A group that holds a large share of the pairs pulls the estimate to itself, so its residual is
//! too small. The jackknife undoes that, and Student's law allows for how few the residuals are.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tuplewise_core::{OrderedPairs, TupleSpace};

use crate::data::{Outcomes, degrees, effective_count};

/// With fewer groups than this in effect, the variance between them is not estimated.
pub(super) const FEWEST_GROUPS: f64 = 3.0;
/// Equal groups may count as this much less than their number, through rounding.
pub(super) const ROUNDING: f64 = 1e-9;

/// n/(n − 1), as in a sample variance, where n is the effective number of the rows at `positions`.
pub(crate) fn sample_correction(pairs: &OrderedPairs, positions: Range<usize>) -> f64 {
    correction_for(effective_count(positions.map(|at| pairs.weight_at(at))))
}

pub(super) fn correction_for(effective_rows: f64) -> f64 {
    effective_rows / (effective_rows - 1.0)
}

/// How evenly some groups share the pairs. Those of a table's shards add up.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Evenness {
    /// The sum of the squares of their shares.
    squares: f64,
    /// The groups that have a pair.
    with_pairs: usize,
}

impl Evenness {
    pub(super) fn merged(self, other: Self) -> Self {
        Self {
            squares: self.squares + other.squares,
            with_pairs: self.with_pairs + other.with_pairs,
        }
    }

    /// The number of equal groups that would give the same variance (Kish's).
    pub(super) fn effective_groups(self) -> f64 {
        self.squares.recip()
    }

    /// `None` if the groups are too few for an interval.
    pub(crate) fn degrees_of_freedom(self) -> Option<f64> {
        let freedom = self.effective_groups() - 1.0;
        (freedom + ROUNDING >= FEWEST_GROUPS - 1.0).then_some(freedom)
    }

    /// The factor on the sum of the groups' [inflated](Shares::inflation) squares.
    pub(crate) fn shrinkage(self) -> f64 {
        1.0 - 1.0 / self.with_pairs as f64
    }
}

/// Each group's share of the pairs.
pub(crate) struct Shares {
    by_group: Vec<f64>,
}

impl Shares {
    /// `None` for rows without groups.
    pub(crate) fn new(outcomes: &Outcomes, pairs: &OrderedPairs) -> Option<Self> {
        let degrees = outcomes.has_groups().then(|| degrees(pairs))?;
        Self::of_degrees(outcomes, pairs.rows(), &degrees, pairs.mass())
    }

    /// The same from the `degrees` of some `rows`, as shares of pairs of this `mass`.
    pub(super) fn of_degrees(
        outcomes: &Outcomes,
        rows: &[usize],
        degrees: &[f64],
        mass: f64,
    ) -> Option<Self> {
        if !outcomes.has_groups() {
            return None;
        }
        let mut by_group = vec![0.0; outcomes.group_count()];
        for (&row, degree) in rows.iter().zip(degrees) {
            by_group[outcomes.group(row)] += degree;
        }
        // Each pair was counted from both of its rows.
        by_group.iter_mut().for_each(|share| *share /= 2.0 * mass);
        Some(Self { by_group })
    }

    pub(crate) fn evenness(&self) -> Evenness {
        Evenness {
            squares: self.by_group.iter().map(|share| share * share).sum(),
            with_pairs: self.by_group.iter().filter(|&&share| share > 0.0).count(),
        }
    }

    /// The factor on the square of a group's residual in the jackknife's variance.
    pub(crate) fn inflation(&self, group: usize) -> f64 {
        (1.0 - self.by_group[group]).powi(-2)
    }
}
