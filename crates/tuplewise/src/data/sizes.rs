//! How large the features are, which sets how much their sums can round.

use serde::{Deserialize, Serialize};

use crate::linalg::{LEAST_SIZE, dot};

/// The sizes of the features of some rows, where row i is in n_i of N pairs. With row weights, n_i
/// and N are the total weights of those pairs.
pub(crate) struct Sizes {
    /// For each feature, M = the largest |x_i|.
    pub(crate) largest: Vec<f64>,
    /// For each feature, A = √(2Σ n_i·x_i²/N), which bounds the root mean square of |x_i| + |x_j|
    /// over the pairs.
    pub(crate) typical: Vec<f64>,
    /// Σ n_i‖x_i‖/N, which bounds the mean of ‖z‖.
    pub(crate) mean_length: f64,
    /// The most terms in one row's score.
    pub(crate) terms: usize,
}

/// What some rows add up to, each as often as it is in a pair.
#[derive(Serialize, Deserialize)]
pub(crate) struct SizeTotals {
    largest: Vec<f64>,
    squares: Vec<f64>,
    lengths: f64,
    terms: usize,
}

impl SizeTotals {
    pub(super) fn zero(dimension: usize) -> Self {
        Self {
            largest: vec![0.0; dimension],
            squares: vec![0.0; dimension],
            lengths: 0.0,
            terms: 0,
        }
    }

    /// Counts a dense row.
    #[inline(always)]
    pub(super) fn add_row<T: Copy + Into<f64>>(&mut self, degree: f64, row: &[T]) {
        self.add_length(degree, dot(row, row).sqrt(), row.len());
        self.add_entries(degree, 0, row);
    }

    /// Counts a row's norm, and the terms of its score.
    #[inline(always)]
    pub(crate) fn add_length(&mut self, degree: f64, length: f64, terms: usize) {
        self.lengths += degree * length;
        self.terms = self.terms.max(terms);
    }

    /// Counts a row's `entries`, which are those of consecutive features from `first`.
    #[inline(always)]
    pub(crate) fn add_entries<T: Copy + Into<f64>>(
        &mut self,
        degree: f64,
        first: usize,
        entries: &[T],
    ) {
        let totals = self.largest[first..]
            .iter_mut()
            .zip(&mut self.squares[first..]);
        for ((largest, squares), &entry) in totals.zip(entries) {
            let size = entry.into().abs();
            *largest = if size > *largest { size } else { *largest };
            *squares += degree * size * size;
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        for feature in 0..self.largest.len() {
            self.largest[feature] = self.largest[feature].max(other.largest[feature]);
            self.squares[feature] += other.squares[feature];
        }
        self.lengths += other.lengths;
        self.terms = self.terms.max(other.terms);
        self
    }

    /// For each feature, the sum of its squares, each times its row's degree.
    pub(crate) fn into_squares(self) -> Vec<f64> {
        self.squares
    }

    /// The sizes, where the rows form this many `pairs`.
    pub(crate) fn over(self, pairs: f64) -> Sizes {
        let typical = |squares: &f64| (2.0 * squares / pairs).sqrt() + LEAST_SIZE;
        Sizes {
            largest: self.largest.iter().map(|x| x + LEAST_SIZE).collect(),
            typical: self.squares.iter().map(typical).collect(),
            mean_length: self.lengths / pairs + LEAST_SIZE,
            terms: self.terms,
        }
    }
}
