//! The rows x_i whose differences give the margins, however they are stored.

use std::{f64::consts::SQRT_2, sync::Arc};

use nalgebra::DMatrix;
use prefetch_index::prefetch_index;
use rayon::prelude::*;
use tuplewise_core::{
    DenseRows, Element, Kernel, PairKernel, SparsePairKernel, SparseRows, TripletKernel,
    pack_symmetric, unpack_symmetric,
};

use crate::{
    Error, Loss,
    numeric::{add_scaled, dot, sum_in_lanes, vectorized},
};

/// The rows handled in one call.
const PART: usize = 1024;
/// How many rows ahead a pass prefetches. Rows go in order of their labels, not of their addresses.
const AHEAD: usize = 8;

pub(crate) trait Features: Send + Sync {
    fn dimension(&self) -> usize;

    /// The kernel on which SGD runs.
    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_>;

    /// Writes θᵀx_i for each of `rows`.
    fn write_scores(&self, theta: &[f64], rows: &[usize], scores: &mut [f64]);

    /// Adds Σ weights_i·x_i over `rows`.
    fn add_rows(&self, rows: &[usize], weights: &[f64], sum: &mut [f64]);

    /// Writes x_i at the start of `out`.
    fn write_row(&self, row: usize, out: &mut [f64]);

    /// ‖x_i‖.
    fn norm(&self, row: usize) -> f64;

    /// Asks for the memory of a row that a pass over `rows` reads soon after `rows[at]`.
    fn prefetch(&self, _rows: &[usize], _at: usize) {}

    /// A bound on the norm of any tuple's z, if one is known without the list of tuples.
    fn diameter(&self) -> Option<f64> {
        None
    }

    /// The numbers that one row stores, on average.
    fn work(&self) -> f64 {
        self.dimension() as f64
    }

    fn is_sparse(&self) -> bool {
        false
    }
}

impl dyn Features {
    pub(crate) fn scores(&self, theta: &[f64], rows: &[usize]) -> Vec<f64> {
        let mut scores = vec![0.0; rows.len()];
        let parts = scores
            .par_chunks_mut(PART)
            .zip(rows.par_chunks(PART))
            .with_min_len(8);
        parts.for_each(|(scores, rows)| self.write_scores(theta, rows, scores));
        scores
    }

    /// Σ weights_i·x_i.
    pub(crate) fn combine(&self, rows: &[usize], weights: &[f64]) -> Vec<f64> {
        sum_in_lanes(
            rows.len(),
            (8 * PART).max(self.dimension() / 4),
            self.dimension(),
            |lane, sum| {
                for (rows, weights) in rows[lane.clone()]
                    .chunks(PART)
                    .zip(weights[lane].chunks(PART))
                {
                    self.add_rows(rows, weights, sum);
                }
            },
        )
    }

    /// The rows as the columns of a matrix.
    pub(crate) fn columns(&self, rows: &[usize]) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.dimension(), rows.len());
        let columns = matrix.as_mut_slice().chunks_exact_mut(self.dimension());
        for (at, column) in columns.enumerate() {
            self.prefetch(rows, at);
            self.write_row(rows[at], column);
        }
        matrix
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
        vectorized!(for (at, score) in scores.iter_mut().enumerate() {
            self.prefetch(rows, at);
            *score = dot(self.row(rows[at]), theta);
        });
    }

    fn add_rows(&self, rows: &[usize], weights: &[f64], sum: &mut [f64]) {
        vectorized!(for (at, &weight) in weights.iter().enumerate() {
            self.prefetch(rows, at);
            add_scaled(sum, weight, self.row(rows[at]));
        });
    }

    fn write_row(&self, row: usize, out: &mut [f64]) {
        out.iter_mut()
            .zip(self.row(row))
            .for_each(|(out, &x)| *out = x.into());
    }

    fn norm(&self, row: usize) -> f64 {
        dot(self.row(row), self.row(row)).sqrt()
    }

    #[inline(always)]
    fn prefetch(&self, rows: &[usize], at: usize) {
        let Some(row) = rows.get(at + AHEAD).map(|&row| self.row(row)) else {
            return;
        };
        // The processor's own prefetcher takes over after 16 lines of 64 bytes.
        (0..row.len())
            .step_by(64 / size_of::<T>())
            .take(16)
            .for_each(|k| prefetch_index(row, k));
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

    fn add_rows(&self, rows: &[usize], weights: &[f64], sum: &mut [f64]) {
        for (&row, weight) in rows.iter().zip(weights) {
            self.row(row).for_each(|(k, x)| sum[k] += weight * x);
        }
    }

    fn write_row(&self, row: usize, out: &mut [f64]) {
        out[..self.features()].fill(0.0);
        self.row(row).for_each(|(k, x)| out[k] = x);
    }

    fn norm(&self, row: usize) -> f64 {
        self.row(row).map(|(_, x)| x * x).sum::<f64>().sqrt()
    }

    fn work(&self) -> f64 {
        // An entry reached by its index costs about as much as four in a row.
        4.0 * self.entries() as f64 / self.rows() as f64
    }

    fn is_sparse(&self) -> bool {
        true
    }
}

/// For each edge between two points, the packed uuᵀ of their difference u. Its score is the
/// edge's squared length under the metric θ.
pub(crate) struct Edges {
    points: Arc<DenseRows<f64>>,
    ends: Vec<[usize; 2]>,
}

impl Edges {
    pub(crate) fn new(points: Arc<DenseRows<f64>>, ends: Vec<[usize; 2]>) -> Self {
        Self { points, ends }
    }

    fn difference(&self, edge: usize) -> impl Iterator<Item = f64> + Clone {
        let [from, to] = self.ends[edge].map(|point| self.points.row(point));
        from.iter().zip(to).map(|(a, b)| a - b)
    }

    fn differences(&self, edges: &[usize]) -> DMatrix<f64> {
        let mut cells = Vec::with_capacity(edges.len() * self.points.features());
        edges
            .iter()
            .for_each(|&edge| cells.extend(self.difference(edge)));
        DMatrix::from_vec(self.points.features(), edges.len(), cells)
    }
}

impl Features for Edges {
    fn dimension(&self) -> usize {
        self.points.features() * (self.points.features() + 1) / 2
    }

    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_> {
        Box::new(TripletKernel::new(&self.points, loss))
    }

    fn write_scores(&self, theta: &[f64], edges: &[usize], scores: &mut [f64]) {
        let differences = self.differences(edges);
        let images = unpack_symmetric(theta) * &differences;
        for ((score, u), image) in scores
            .iter_mut()
            .zip(differences.column_iter())
            .zip(images.column_iter())
        {
            *score = u.dot(&image);
        }
    }

    fn add_rows(&self, edges: &[usize], weights: &[f64], sum: &mut [f64]) {
        let mut differences = self.differences(edges);
        let transposed = differences.transpose();
        differences
            .column_iter_mut()
            .zip(weights)
            .for_each(|(mut u, weight)| u *= *weight);
        add_scaled(sum, 1.0, &pack_symmetric(&(differences * transposed)));
    }

    fn write_row(&self, edge: usize, mut out: &mut [f64]) {
        for (i, a) in self.difference(edge).enumerate() {
            let (row, rest) = out.split_at_mut(i + 1);
            row.iter_mut()
                .zip(self.difference(edge))
                .for_each(|(out, b)| *out = SQRT_2 * a * b);
            row[i] = a * a;
            out = rest;
        }
    }

    fn norm(&self, edge: usize) -> f64 {
        self.difference(edge).map(|u| u * u).sum()
    }

    fn diameter(&self) -> Option<f64> {
        // ‖vvᵀ − uuᵀ‖² ≤ ‖v‖⁴ + ‖u‖⁴, and no edge is longer than twice the longest point.
        let longest = self
            .points
            .iter()
            .map(|point| dot(point, point))
            .fold(0.0, f64::max);
        Some(SQRT_2 * 4.0 * longest)
    }

    fn work(&self) -> f64 {
        4.0 * self.dimension() as f64
    }
}

/// The given points as the columns of a matrix.
pub(crate) fn gather(points: &DenseRows<f64>, rows: &[usize]) -> DMatrix<f64> {
    <dyn Features>::columns(points, rows)
}

/// `matrix` times each point.
pub(crate) fn transform(
    points: &DenseRows<f64>,
    matrix: &DMatrix<f64>,
) -> Result<DenseRows<f64>, Error> {
    let mut images = DenseRows::zeros(points.rows(), matrix.nrows())?;
    for rows in (0..points.rows()).collect::<Vec<_>>().chunks(PART) {
        let block = matrix * gather(points, rows);
        let columns = block.as_slice().chunks_exact(matrix.nrows());
        images
            .iter_mut_from(rows[0])
            .zip(columns)
            .for_each(|(out, image)| out.copy_from_slice(image));
    }
    Ok(images)
}
