//! The rows x_i whose differences give the margins, however they are stored.

use rayon::prelude::*;
use tuplewise_core::{DenseRows, Element, Kernel, Loss, PairKernel, SparsePairKernel, SparseRows};

use super::sizes::SizeTotals;
use crate::linalg::{
    DMatrix, LANES, add_multiples, dot, in_lanes, longest_lane, norm, prefetch_row, sum_in_lanes,
    vectorized, wide_dot, write_dots,
};

/// The rows handled in one call, which is enough to hide the call and fits in the cache.
pub(crate) const ROWS_PER_CALL: usize = 1024;
/// Wide stored rows are fewer: they have about this many numbers.
const NUMBERS_PER_CALL: usize = 1 << 16;
/// The fewest such calls that are worth handing to a thread.
const CALLS_PER_THREAD: usize = 8;
/// How many rows ahead a pass prefetches. Rows go in order of their labels, not of their addresses.
const AHEAD: usize = 8;
/// An entry reached by its index costs about as much as this many in a row.
const INDEXED_COST: f64 = 4.0;

/// Rows that are computed need only [`write_row`](Self::write_row), from which the defaults read.
pub(crate) trait Features: Send + Sync {
    fn dimension(&self) -> usize;

    /// The kernel on which SGD runs.
    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_>;

    /// Writes θᵀx_i for each of `rows`.
    fn write_scores(&self, theta: &[f64], rows: &[usize], scores: &mut [f64]) {
        for_each_row(self, rows, |at, row| scores[at] = wide_dot(row, theta));
    }

    /// Adds Σ factors_i·x_i over `rows`.
    fn add_rows(&self, rows: &[usize], factors: &[f64], sum: &mut [f64]) {
        for_each_row(self, rows, |at, row| {
            add_multiples(|_| row, &factors[at..=at], sum)
        });
    }

    /// Writes x_i at the start of `out`.
    fn write_row(&self, row: usize, out: &mut [f64]);

    /// Replaces `entries` with the features of x_i that may not be zero, and their values.
    fn write_entries(&self, row: usize, entries: &mut Vec<(usize, f64)>) {
        let mut values = vec![0.0; self.dimension()];
        self.write_row(row, &mut values);
        entries.clear();
        entries.extend(values.into_iter().enumerate());
    }

    /// ‖x_i‖.
    fn norm(&self, row: usize) -> f64 {
        let mut values = vec![0.0; self.dimension()];
        self.write_row(row, &mut values);
        norm(&values)
    }

    /// Counts each of `rows`, which is in as many pairs as its degree. An entry's size must bound
    /// the entry, and be what its rounding is a share of.
    fn add_sizes(&self, rows: &[usize], degrees: &[f64], totals: &mut SizeTotals) {
        for_each_row(self, rows, |at, row| {
            vectorized!(totals.add_row(degrees[at], row))
        });
    }

    /// Asks for the memory of a row that will be read soon.
    fn prefetch(&self, _row: usize) {}

    /// The same for one that a pass over `rows` reads soon after `rows[at]`.
    #[inline(always)]
    fn prefetch_ahead(&self, rows: &[usize], at: usize) {
        if let Some(&row) = rows.get(at + AHEAD) {
            self.prefetch(row);
        }
    }

    /// A bound on the norm of any tuple's z, if one is known without the list of tuples.
    fn diameter(&self) -> Option<f64> {
        None
    }

    /// The cost of one row, as the numbers of a dense row that would cost as much.
    fn work(&self) -> f64 {
        self.dimension() as f64
    }

    /// The numbers that one row takes in memory, or a few more.
    fn stored_numbers(&self) -> f64 {
        self.work()
    }

    /// What the features are computed from, if they are not stored: a number for each column.
    fn cells(&self) -> Option<&DenseRows<f64>> {
        None
    }

    fn is_sparse(&self) -> bool {
        false
    }

    /// Whether the rows have been rounded to `f32`.
    fn is_single(&self) -> bool {
        false
    }

    /// The rows that a pass hands over in one call.
    fn rows_per_call(&self) -> usize {
        ROWS_PER_CALL
    }

    /// The most roundings that a term of a pass of [`add_rows`](Self::add_rows) goes through, for
    /// this many rows: its product, its lane's sum and the sum of the lanes.
    fn combining_steps(&self, rows: usize) -> usize {
        2 + longest_lane(rows, self.grain()) + LANES
    }

    /// The fewest rows that are worth a thread. Each lane has a whole sum of its own, which wide
    /// sparse rows must be many enough to repay.
    fn grain(&self) -> usize {
        (CALLS_PER_THREAD * self.rows_per_call()).max(self.dimension() / 4)
    }
}

/// Calls `visit` with the place of each of `rows`, and its features.
fn for_each_row<F: Features + ?Sized>(
    features: &F,
    rows: &[usize],
    mut visit: impl FnMut(usize, &[f64]),
) {
    let mut values = vec![0.0; features.dimension()];
    for (at, &row) in rows.iter().enumerate() {
        features.prefetch_ahead(rows, at);
        features.write_row(row, &mut values);
        visit(at, &values);
    }
}

impl dyn Features {
    /// θᵀx_i for each of `rows`.
    pub(crate) fn scores(&self, theta: &[f64], rows: &[usize]) -> Vec<f64> {
        let mut scores = vec![0.0; rows.len()];
        scores
            .par_chunks_mut(self.rows_per_call())
            .zip(rows.par_chunks(self.rows_per_call()))
            .with_min_len(CALLS_PER_THREAD)
            .for_each(|(scores, rows)| self.write_scores(theta, rows, scores));
        scores
    }

    /// Σ factors_i·x_i over `rows`.
    pub(crate) fn combine(&self, rows: &[usize], factors: &[f64]) -> Vec<f64> {
        sum_in_lanes(rows.len(), self.grain(), self.dimension(), |lane, sum| {
            let rows = rows[lane.clone()].chunks(self.rows_per_call());
            for (rows, factors) in rows.zip(factors[lane].chunks(self.rows_per_call())) {
                self.add_rows(rows, factors, sum);
            }
        })
    }

    /// The sizes of `rows`, each of which is in as many pairs as its degree.
    pub(crate) fn sizes(&self, rows: &[usize], degrees: &[f64]) -> SizeTotals {
        let lanes = in_lanes(rows.len(), self.grain(), |lane| {
            let mut totals = SizeTotals::zero(self.dimension());
            let rows = rows[lane.clone()].chunks(self.rows_per_call());
            for (rows, degrees) in rows.zip(degrees[lane].chunks(self.rows_per_call())) {
                self.add_sizes(rows, degrees, &mut totals);
            }
            totals
        });
        let zero = SizeTotals::zero(self.dimension());
        lanes.into_iter().fold(zero, SizeTotals::merged)
    }

    /// The rows as the columns of a matrix.
    pub(crate) fn columns(&self, rows: &[usize]) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.dimension(), rows.len());
        let columns = matrix.as_mut_slice().chunks_exact_mut(self.dimension());
        for (at, column) in columns.enumerate() {
            self.prefetch_ahead(rows, at);
            self.write_row(rows[at], column);
        }
        matrix
    }
}

/// Gives each of `rows` by its place there, and asks for a later one.
fn in_turn<'a, T: Element>(
    table: &'a DenseRows<T>,
    rows: &'a [usize],
) -> impl Fn(usize) -> &'a [T] {
    #[inline(always)]
    move |at| {
        table.prefetch_ahead(rows, at);
        table.row(rows[at])
    }
}

impl<T: Element> Features for DenseRows<T> {
    fn dimension(&self) -> usize {
        self.features()
    }

    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_> {
        Box::new(PairKernel::new(self, loss))
    }

    fn write_scores(&self, theta: &[f64], rows: &[usize], scores: &mut [f64]) {
        write_dots(in_turn(self, rows), theta, scores);
    }

    fn add_rows(&self, rows: &[usize], factors: &[f64], sum: &mut [f64]) {
        add_multiples(in_turn(self, rows), factors, sum);
    }

    fn write_row(&self, row: usize, out: &mut [f64]) {
        for (out, &x) in out.iter_mut().zip(self.row(row)) {
            *out = x.into();
        }
    }

    fn norm(&self, row: usize) -> f64 {
        dot(self.row(row), self.row(row)).sqrt()
    }

    fn add_sizes(&self, rows: &[usize], degrees: &[f64], totals: &mut SizeTotals) {
        vectorized!(for (at, &degree) in degrees.iter().enumerate() {
            self.prefetch_ahead(rows, at);
            totals.add_row(degree, self.row(rows[at]));
        });
    }

    fn rows_per_call(&self) -> usize {
        ROWS_PER_CALL.min(NUMBERS_PER_CALL.div_ceil(self.features()))
    }

    fn is_single(&self) -> bool {
        size_of::<T>() == size_of::<f32>()
    }

    #[inline(always)]
    fn prefetch(&self, row: usize) {
        prefetch_row(self.row(row));
    }
}

impl Features for SparseRows {
    fn dimension(&self) -> usize {
        self.features()
    }

    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_> {
        Box::new(SparsePairKernel::new(self, loss))
    }

    fn write_scores(&self, theta: &[f64], rows: &[usize], scores: &mut [f64]) {
        for (score, &row) in scores.iter_mut().zip(rows) {
            *score = self.row(row).map(|(k, x)| theta[k] * x).sum();
        }
    }

    fn add_rows(&self, rows: &[usize], factors: &[f64], sum: &mut [f64]) {
        for (&row, factor) in rows.iter().zip(factors) {
            self.row(row).for_each(|(k, x)| sum[k] += factor * x);
        }
    }

    fn write_row(&self, row: usize, out: &mut [f64]) {
        out[..self.features()].fill(0.0);
        self.row(row).for_each(|(k, x)| out[k] = x);
    }

    fn write_entries(&self, row: usize, entries: &mut Vec<(usize, f64)>) {
        entries.clear();
        entries.extend(self.row(row));
    }

    fn norm(&self, row: usize) -> f64 {
        self.row(row).map(|(_, x)| x * x).sum::<f64>().sqrt()
    }

    fn add_sizes(&self, rows: &[usize], degrees: &[f64], totals: &mut SizeTotals) {
        for (&row, &degree) in rows.iter().zip(degrees) {
            totals.add_length(degree, self.norm(row), self.row(row).len());
            self.row(row)
                .for_each(|(k, x)| totals.add_entries(degree, k, &[x]));
        }
    }

    fn work(&self) -> f64 {
        INDEXED_COST * self.entries() as f64 / self.rows() as f64
    }

    fn is_sparse(&self) -> bool {
        true
    }
}
