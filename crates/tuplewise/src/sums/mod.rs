//! Sums over all pairs in time nearly linear in the rows.
//!
//! A pair's loss depends only on the difference of two scores. The pairs are cut into
//! [`bicliques`], each every row of one set against every row of another. Within one, a row's sum
//! over its partners is read off a [`grid`] of scores for the logistic loss, and off [`sorted`]
//! running totals for the squared ones. Small bicliques are enumerated.
//!
//! Everything here is indexed by position in [`OrderedPairs::rows`].

mod bicliques;
mod grid;
mod profile;
mod sorted;
mod sweep;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::Arc};

use bicliques::Bicliques;
use nalgebra::{DMatrix, DMatrixView};
pub(crate) use profile::{Profile, Term};
use sweep::{Payload, Sweep};
use tuplewise_core::{OrderedPairs, TupleSpace};

use crate::{
    Loss,
    features::Features,
    numeric::{norm, plus, transposed, vectorized},
};

pub(crate) struct PairSums {
    pub(crate) pairs: Arc<OrderedPairs>,
    bicliques: Bicliques,
}

impl PairSums {
    pub(crate) fn new(pairs: Arc<OrderedPairs>) -> Self {
        Self {
            bicliques: Bicliques::new(&pairs),
            pairs,
        }
    }

    pub(crate) fn rows(&self) -> &[usize] {
        self.pairs.rows()
    }

    pub(crate) fn count(&self) -> f64 {
        self.pairs.count() as f64
    }

    /// The number of pairs that each row is in.
    pub(crate) fn degrees(&self) -> Vec<f64> {
        degrees(&self.pairs)
    }

    fn sweep<'a>(
        &'a self,
        scores: &'a [f64],
        profile: Profile,
        features: Option<&'a dyn Features>,
        weights: Option<&'a [f64]>,
    ) -> Sweep<'a> {
        Sweep::new(
            &self.bicliques,
            scores,
            profile,
            Payload::new(self.rows(), features, weights),
        )
    }

    /// The mean loss.
    pub(crate) fn loss(&self, scores: &[f64], loss: Loss) -> f64 {
        let sweep = self.sweep(
            scores,
            Profile {
                loss,
                term: Term::Value,
            },
            None,
            None,
        );
        let lanes = sweep.run(
            || 0.0,
            |sum, _, _, totals| *sum += totals.iter().sum::<f64>(),
        );
        (lanes.iter().sum::<f64>() / self.count()).max(0.0)
    }

    /// The derivative of the mean loss in each score. Weighting the rows by it gives the gradient.
    pub(crate) fn slopes(&self, scores: &[f64], loss: Loss) -> Vec<f64> {
        let (sweep, share) = (
            self.sweep(
                scores,
                Profile {
                    loss,
                    term: Term::Slope,
                },
                None,
                None,
            ),
            self.count().recip(),
        );
        sweep
            .run(Vec::new, |slopes, _, _, totals| {
                slopes.extend(totals.iter().map(|total| total * share))
            })
            .concat()
    }

    /// The mean of f(m)·w_i·w_j·zzᵀ over the pairs, where f is the profile and z = x_i − x_j.
    pub(crate) fn moment(
        &self,
        features: &dyn Features,
        scores: &[f64],
        profile: Profile,
        weights: Option<&[f64]>,
    ) -> DMatrix<f64> {
        let (sweep, q) = (
            self.sweep(scores, profile, Some(features), weights),
            features.dimension(),
        );
        let width = sweep.width();
        let lanes = sweep.run(
            || DMatrix::zeros(width, width),
            |sum, window, rows, totals| {
                to_differences(q, width, rows, totals);
                let rows = DMatrixView::from_slice(rows, width, window.len());
                sum.gemm(1.0, &rows, &transposed(totals, width), 1.0);
            },
        );
        let sum = lanes
            .into_iter()
            .sum::<DMatrix<f64>>()
            .view((0, 0), (q, q))
            .into_owned();
        (&sum + sum.transpose()) / (2.0 * self.count())
    }

    /// Folds over windows of rows. `visit` gets a column for each row: the sum of the gradients of
    /// its pairs.
    pub(crate) fn fold_row_gradients<T: Send>(
        &self,
        features: &dyn Features,
        scores: &[f64],
        loss: Loss,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, Range<usize>, DMatrix<f64>) + Sync,
    ) -> Vec<T> {
        let (sweep, q) = (
            self.sweep(
                scores,
                Profile {
                    loss,
                    term: Term::Slope,
                },
                Some(features),
                None,
            ),
            features.dimension(),
        );
        let width = sweep.width();
        sweep.run(start, |state, window, rows, totals| {
            to_differences(q, width, rows, totals);
            let mut cells = Vec::with_capacity(q * window.len());
            totals
                .chunks_exact(width)
                .for_each(|total| cells.extend_from_slice(&total[..q]));
            visit(
                state,
                window.clone(),
                DMatrix::from_vec(q, window.len(), cells),
            );
        })
    }

    /// A bound on the largest ‖z‖. It is exact unless that would take over about 1e9 operations.
    pub(crate) fn longest_difference(&self, features: &dyn Features) -> f64 {
        let norms: Vec<f64> = self.rows().iter().map(|&row| features.norm(row)).collect();
        let [mut a, mut b] = [(); 2].map(|()| vec![0.0; features.dimension()]);
        let (mut longest, mut budget) = (0.0f64, 300_000_000 / features.dimension());
        for biclique in self.bicliques.all() {
            let [uppers, lowers] = [true, false].map(|upper| {
                let mut side: Vec<usize> = self.bicliques.side(biclique, upper).collect();
                side.sort_by(|&i, &j| norms[j].total_cmp(&norms[i]));
                side
            });
            for &i in &uppers {
                features.write_row(self.rows()[i], &mut a);
                for &j in &lowers {
                    if norms[i] + norms[j] <= longest || budget == 0 {
                        longest = longest.max(norms[i] + norms[j]);
                        break;
                    }
                    features.write_row(self.rows()[j], &mut b);
                    (longest, budget) = (longest.max(norm(&plus(&a, -1.0, &b))), budget - 1);
                }
            }
        }
        longest
    }
}

/// The number of pairs that each position is in.
pub(crate) fn degrees(pairs: &OrderedPairs) -> Vec<f64> {
    let mut changes = vec![0.0; pairs.rows().len() + 1];
    for tier in pairs.tiers() {
        for (own, other) in [(&tier.upper, &tier.lower), (&tier.lower, &tier.upper)] {
            changes[own.start] += other.len() as f64;
            changes[own.end] -= other.len() as f64;
        }
    }
    changes.pop();
    (1..changes.len()).for_each(|position| changes[position] += changes[position - 1]);
    changes
}

/// Turns each row's Σ f·w_j·(x_j, 1) into Σ f·w_j·(x_i − x_j).
fn to_differences(q: usize, width: usize, rows: &[f64], totals: &mut [f64]) {
    vectorized!(
        for (row, total) in rows.chunks_exact(width).zip(totals.chunks_exact_mut(width)) {
            let factor = total[q] / row[q];
            total
                .iter_mut()
                .zip(row)
                .for_each(|(total, x)| *total = factor * x - *total);
        }
    );
}
