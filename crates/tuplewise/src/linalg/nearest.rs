//! Exact nearest neighbours, by ‖a − b‖² = ‖a‖² + ‖b‖² − 2aᵀb and matrix products.

use rayon::prelude::*;
use tuplewise_core::DenseRows;

use super::{
    dense::gather,
    products::product,
    vector::{dot, vectorized},
};

/// The candidates and the queries in one matrix product, which stays in the cache.
const CANDIDATES: usize = 512;
const QUERIES: usize = 64;
/// The candidates that one vector comparison can pass over.
const SCREENED: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Neighbour {
    squared_distance: f64,
    row: usize,
}

/// The nearest candidates to one query so far.
#[derive(Clone, Debug)]
pub(crate) struct Nearest {
    pub(crate) query: usize,
    /// The nearest first.
    found: Vec<Neighbour>,
    wanted: usize,
}

impl Nearest {
    pub(crate) fn new(query: usize, wanted: usize) -> Self {
        Self {
            query,
            found: Vec::with_capacity(wanted + 1),
            wanted,
        }
    }

    /// The neighbours, the nearest first.
    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> {
        self.found.iter().map(|neighbour| neighbour.row)
    }

    /// The squared distance that a candidate must beat.
    fn limit(&self) -> f64 {
        let last = self.found.get(self.wanted - 1);
        last.map_or(f64::INFINITY, |last| last.squared_distance)
    }

    fn offer(&mut self, squared_distance: f64, row: usize) {
        if self.rows().any(|known| known == row) {
            return;
        }
        let place = self
            .found
            .partition_point(|known| known.squared_distance <= squared_distance);
        let neighbour = Neighbour {
            squared_distance,
            row,
        };
        self.found.insert(place, neighbour);
        self.found.truncate(self.wanted);
    }

    /// Offers each of `candidates` b but `excluded`, given ‖a‖² and each −2aᵀb and ‖b‖².
    #[inline(always)]
    fn scan(
        &mut self,
        own_norm: f64,
        candidates: &[usize],
        products: &[f64],
        norms: &[f64],
        excluded: Option<usize>,
    ) {
        let mut limit = self.limit() - own_norm;
        let runs = products.chunks(SCREENED).zip(norms.chunks(SCREENED));
        for ((products, norms), rows) in runs.zip(candidates.chunks(SCREENED)) {
            let terms = || products.iter().zip(norms);
            // Without a branch for each candidate, this is one vector comparison.
            if !terms().fold(false, |any, (product, norm)| any | (product + norm < limit)) {
                continue;
            }
            for ((product, norm), &row) in terms().zip(rows) {
                if product + norm < limit && Some(row) != excluded {
                    self.offer(product + norm + own_norm, row);
                    limit = self.limit() - own_norm;
                }
            }
        }
    }
}

/// Offers every candidate row of `among` to every query row of `from`. Where those are one table,
/// a row is not its own neighbour.
pub(crate) fn search(
    from: &DenseRows<f64>,
    queries: &mut [Nearest],
    among: &DenseRows<f64>,
    candidates: &[usize],
) {
    let is_one_table = std::ptr::eq(from, among);
    for candidates in candidates.chunks(CANDIDATES) {
        let block = gather(among, candidates).transpose() * -2.0;
        let squared_norm = |&row: &usize| dot(among.row(row), among.row(row));
        let norms: Vec<f64> = candidates.iter().map(squared_norm).collect();
        queries.par_chunks_mut(QUERIES).for_each(|queries| {
            let rows: Vec<usize> = queries.iter().map(|nearest| nearest.query).collect();
            let products = product(&block, &gather(from, &rows));
            let by_query = products.as_slice().chunks_exact(candidates.len());
            vectorized!(
                for (nearest, products) in queries.iter_mut().zip(by_query) {
                    let point = from.row(nearest.query);
                    let excluded = is_one_table.then_some(nearest.query);
                    nearest.scan(dot(point, point), candidates, products, &norms, excluded);
                }
            );
        });
    }
}
