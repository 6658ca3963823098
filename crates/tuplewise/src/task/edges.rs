//! A metric's margins as differences of scores, so that the sums over pairs serve triplets too.

use std::{f64::consts::SQRT_2, sync::Arc};

use rayon::prelude::*;
use tuplewise_core::{DenseRows, Kernel, Loss, TripletKernel, pack_symmetric, unpack_symmetric};

use crate::{
    data::{Features, ROWS_PER_CALL, SizeTotals},
    linalg::{DMatrix, SymmetricSum, add_scaled, dot, gather, product, vectorized},
};

/// An entry of a triplet's gradient costs about as much as this many of a pair's.
const ENTRY_COST: f64 = 4.0;
/// No span counts as less than this, so that its fourth power does not underflow.
const LEAST_SPAN: f64 = 1e-70;
/// The roundings in a score or a term of the gradient, beside those of its sums: a difference, two
/// products and the packing.
const TERM_STEPS: usize = 8;

/// For each edge between two points, the packed vvᵀ of their difference v. Its score is the
/// edge's squared length under the metric θ.
///
/// Many edges share a point, so a pass multiplies matrices for the points, and not for the edges.
pub(super) struct Edges {
    points: Arc<DenseRows<f64>>,
    ends: Vec<[usize; 2]>,
    /// The most edges at one point.
    busiest: usize,
}

impl Edges {
    pub(super) fn new(points: Arc<DenseRows<f64>>, ends: Vec<[usize; 2]>) -> Self {
        let mut counts = vec![0; points.rows()];
        ends.iter().flatten().for_each(|&point| counts[point] += 1);
        Self {
            busiest: counts.into_iter().max().unwrap_or(0),
            points,
            ends,
        }
    }

    fn difference(&self, edge: usize) -> impl Iterator<Item = f64> + Clone {
        let [from, to] = self.ends[edge].map(|point| self.points.row(point));
        from.iter().zip(to).map(|(a, b)| a - b)
    }

    /// The points as the columns of some matrices, in order.
    fn blocks(&self) -> impl Iterator<Item = DMatrix<f64>> {
        let all = self.points.rows();
        let block = move |first: usize| Vec::from_iter(first..all.min(first + ROWS_PER_CALL));
        let firsts = (0..all).step_by(ROWS_PER_CALL);
        firsts.map(move |first| gather(&self.points, &block(first)))
    }

    /// For each point in turn, the sum of its `edges`' factors times the way from the other end.
    fn pulls(&self, edges: &[usize], factors: &[f64]) -> Vec<f64> {
        let side = self.points.features();
        let mut pulls = vec![0.0; self.points.rows() * side];
        let mut difference = vec![0.0; side];
        vectorized!(for (&edge, &factor) in edges.iter().zip(factors) {
            for (out, x) in difference.iter_mut().zip(self.difference(edge)) {
                *out = x;
            }
            let [from, to] = self.ends[edge];
            add_scaled(&mut pulls[from * side..][..side], factor, &difference);
            add_scaled(&mut pulls[to * side..][..side], -factor, &difference);
        });
        pulls
    }
}

/// Counts the packed vvᵀ, as often as `degree`.
fn add_square(totals: &mut SizeTotals, degree: f64, vector: &[f64]) {
    for (i, entry) in vector.iter().enumerate() {
        let row: Vec<f64> = vector[..=i].iter().map(|x| SQRT_2 * entry * x).collect();
        totals.add_entries(degree, packed_length(i), &row);
    }
}

/// The numbers in a [packed](tuplewise_core::pack_symmetric) matrix with this `side`.
pub(super) fn packed_length(side: usize) -> usize {
    side * (side + 1) / 2
}

impl Features for Edges {
    fn dimension(&self) -> usize {
        packed_length(self.points.features())
    }

    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_> {
        Box::new(TripletKernel::new(&self.points, loss))
    }

    /// vᵀAv is (a − b)ᵀ(Aa − Ab).
    fn write_scores(&self, theta: &[f64], edges: &[usize], scores: &mut [f64]) {
        let metric = unpack_symmetric(theta);
        let images: Vec<DMatrix<f64>> = self.blocks().map(|x| product(&metric, &x)).collect();
        let side = self.points.features();
        let image = |point: usize| {
            &images[point / ROWS_PER_CALL].as_slice()[point % ROWS_PER_CALL * side..][..side]
        };
        let squared_length = |&edge: &usize| -> f64 {
            let [from, to] = self.ends[edge].map(image);
            let terms = self.difference(edge).zip(from.iter().zip(to));
            terms.map(|(v, (a, b))| v * (a - b)).sum()
        };
        let cells = scores.par_iter_mut().zip(edges).with_min_len(ROWS_PER_CALL);
        cells.for_each(|(score, edge)| *score = squared_length(edge));
    }

    /// Σ f·vvᵀ over the edges is Σ x·pᵀ over the points, where p is a point's pull.
    fn add_rows(&self, edges: &[usize], factors: &[f64], sum: &mut [f64]) {
        let side = self.points.features();
        let pulls = self.pulls(edges, factors);
        let mut total = SymmetricSum::zero(side);
        for (points, pulls) in self.blocks().zip(pulls.chunks(ROWS_PER_CALL * side)) {
            total.add(points.as_slice(), pulls);
        }
        add_scaled(sum, 1.0, &pack_symmetric(&total.into_matrix()));
    }

    fn rows_per_call(&self) -> usize {
        self.ends.len().max(1)
    }

    /// A term is added to its point's pull, and that to the sum over the points.
    fn combining_steps(&self, _: usize) -> usize {
        TERM_STEPS + self.busiest + self.points.rows()
    }

    fn write_row(&self, edge: usize, mut out: &mut [f64]) {
        for (i, a) in self.difference(edge).enumerate() {
            let (row, rest) = out.split_at_mut(i + 1);
            for (entry, b) in row.iter_mut().zip(self.difference(edge)) {
                *entry = SQRT_2 * a * b;
            }
            row[i] = a * a;
            out = rest;
        }
    }

    fn norm(&self, edge: usize) -> f64 {
        self.difference(edge).map(|x| x * x).sum()
    }

    /// The ends of an edge are rounded before they cancel, so its span s is the sum of their sizes.
    /// By Cauchy and Schwarz, the mean of (s_j·s_k)² is at most the root of mean s_j⁴ times mean s_k⁴.
    fn add_sizes(&self, edges: &[usize], degrees: &[f64], totals: &mut SizeTotals) {
        let side = self.points.features();
        let mut largest = vec![0.0f64; side];
        let mut fourths = vec![0.0; side];
        vectorized!(for (&edge, &degree) in edges.iter().zip(degrees) {
            // A score is a sum over the side of sums over the side.
            totals.add_length(degree, self.norm(edge), 2 * side + TERM_STEPS);
            let [from, to] = self.ends[edge].map(|point| self.points.row(point));
            let spans = from.iter().zip(to).map(|(a, b)| a.abs() + b.abs());
            for (span, (largest, fourths)) in spans.zip(largest.iter_mut().zip(&mut fourths)) {
                *largest = largest.max(span);
                *fourths += degree * span.max(LEAST_SPAN).powi(4);
            }
        });
        let total: f64 = degrees.iter().sum();
        let typical: Vec<f64> = fourths.iter().map(|sum| (sum / total).powf(0.25)).collect();
        add_square(totals, 0.0, &largest);
        add_square(totals, total, &typical);
    }

    fn diameter(&self) -> Option<f64> {
        // ‖vvᵀ − uuᵀ‖² ≤ ‖v‖⁴ + ‖u‖⁴, and no edge is longer than twice the longest point.
        let squared_norms = self.points.iter().map(|point| dot(point, point));
        Some(SQRT_2 * 4.0 * squared_norms.fold(0.0, f64::max))
    }

    fn work(&self) -> f64 {
        ENTRY_COST * self.dimension() as f64
    }
}
