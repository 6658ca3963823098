//! Each feature's mean, deviation and range, in one pass over the values that are not zero.

use serde::{Deserialize, Serialize};
use tuplewise_io::Table;

use super::binding::Binding;
use crate::{data::Weights, linalg::in_lanes};

/// The fewest rows that are worth a thread, unless they have this many numbers in fewer. Each
/// lane has sums for all features, so on wide data it also needs some rows for each of them.
const GRAIN: usize = 1 << 13;
const NUMBERS: usize = 1 << 19;
const ROWS_PER_FEATURE: usize = 4;

/// They depend on the values and the rows' weights alone, never on the file's format.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Moments {
    pub(super) mean: f64,
    /// The standard deviation, whose divisor is the total weight.
    pub(super) deviation: f64,
    pub(super) least: f64,
    pub(super) most: f64,
    /// The share of the weight that is on values other than 0.
    pub(super) nonzero_share: f64,
}

impl Moments {
    pub(super) fn of_features(table: &Table, binding: &Binding, weights: &Weights) -> Vec<Self> {
        let mut empty = vec![Totals::about(0.0); binding.features];
        if let Some(row) = table.iter(weights.heaviest_row()..table.rows()).next() {
            binding.for_each(row, |feature, x| empty[feature].shift = x);
        }
        let worthwhile = GRAIN.min(NUMBERS / binding.features.max(1));
        let grain = worthwhile.max(ROWS_PER_FEATURE * binding.features);
        let lanes = in_lanes(table.rows(), grain, |rows| {
            let mut sums = empty.clone();
            let mut lane_weight = 0.0;
            for (number, row) in rows.clone().zip(table.iter(rows)) {
                let weight = weights.of(number);
                binding.for_each(row, |feature, x| sums[feature].add(x, weight));
                lane_weight += weight;
            }
            (sums, lane_weight)
        });
        // It is added in the same order as a feature's, so one that has no zero has all of it.
        let total_weight = lanes.iter().map(|(_, weight)| weight).sum();
        let of_feature = |feature: usize| {
            let parts = lanes.iter().map(|(sums, _)| &sums[feature]);
            parts
                .fold(empty[feature], Totals::merged)
                .finish(total_weight)
        };
        (0..binding.features).map(of_feature).collect()
    }
}

/// Sums over a feature's non-zero values, less its value in one row so that few digits cancel.
#[derive(Clone, Copy)]
pub(super) struct Totals {
    shift: f64,
    weight: f64,
    sum: f64,
    squares: f64,
    least: f64,
    most: f64,
}

impl Totals {
    pub(super) fn about(shift: f64) -> Self {
        Self {
            shift,
            weight: 0.0,
            sum: 0.0,
            squares: 0.0,
            least: f64::MAX,
            most: f64::MIN,
        }
    }

    /// It has no branch, since zeros come in no pattern.
    #[inline(always)]
    pub(super) fn add(&mut self, x: f64, weight: f64) {
        let counted = weight * f64::from(x != 0.0);
        let offset = x - self.shift;
        self.weight += counted;
        self.sum += counted * offset;
        self.squares += counted * offset * offset;
        self.least = if x < self.least { x } else { self.least };
        self.most = if x > self.most { x } else { self.most };
    }

    fn merged(self, other: &Self) -> Self {
        Self {
            shift: self.shift,
            weight: self.weight + other.weight,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }

    /// Counts the zeros in.
    pub(super) fn finish(mut self, total_weight: f64) -> Moments {
        let zeros = total_weight - self.weight;
        if zeros > 0.0 {
            self.least = self.least.min(0.0);
            self.most = self.most.max(0.0);
        }
        let offset = (self.sum - zeros * self.shift) / total_weight;
        let mean_square = (self.squares + zeros * self.shift * self.shift) / total_weight;
        let is_constant = self.least >= self.most;
        Moments {
            mean: if is_constant {
                self.least
            } else {
                self.shift + offset
            },
            deviation: (mean_square - offset * offset).sqrt(),
            least: self.least,
            most: self.most,
            nonzero_share: self.weight / total_weight,
        }
    }
}
