//! From the computed gradient g̃ and Hessian H̃ to quantities that hold for the true ones.
//!
//! The sums are off by at most ε₁ in each pair's slope, and by ε₂ in its curvature. The steps are
//! those of the proof's section on the error of the sums.

use crate::{
    linalg::{DMatrix, DVector, dot, in_lanes, inverse_root, norm},
    objective::{Exact, Term},
};

/// The fewest rows that are worth a thread, to take their norms and to whiten them.
const NORMS_GRAIN: usize = 1 << 13;
const WHITENING_GRAIN: usize = 1 << 10;
/// The rows in one matrix product.
const BLOCK: usize = 512;

/// Upper bounds on the sizes of Newton's step d = H⁻¹g, for the true gradient g and a lower bound H
/// on the true Hessian.
pub(super) struct NewtonStep {
    /// ν = √(gᵀH⁻¹g).
    pub(super) decrement: f64,
    /// R, the largest √(zᵀH⁻¹z) of any pair.
    pub(super) reach: f64,
    /// For each row, |xᵀd| + ν√(xᵀH⁻¹x): the most that its score moves in the ellipsoid Q ≤ 0.
    pub(super) moves: Vec<f64>,
}

/// One row x, measured by the computed Hessian.
struct WhitenedRow {
    /// √(xᵀH̃⁻¹x).
    leverage: f64,
    /// |xᵀH̃⁻¹g̃|.
    along_step: f64,
}

pub(super) struct SumErrors<'a> {
    pub(super) exact: Exact<'a>,
    /// The number of pairs that each row is in.
    degrees: Vec<f64>,
    /// A bound on ‖g − g̃‖: ε₁ times a bound on the mean of ‖z‖.
    pub(super) gradient_error: f64,
}

impl<'a> SumErrors<'a> {
    pub(super) fn new(exact: Exact<'a>) -> Self {
        let degrees = exact.sums.degrees();
        let gradient_error = exact.profile(Term::Slope).error() * mean_length(exact, &degrees);
        Self {
            exact,
            degrees,
            gradient_error,
        }
    }

    /// `None` unless a positive definite lower bound on the true Hessian can be shown.
    pub(super) fn newton_step(
        &self,
        hessian: &DMatrix<f64>,
        gradient: &[f64],
    ) -> Option<NewtonStep> {
        let whitener = inverse_root(hessian)?;
        let white_gradient = &whitener * DVector::from_column_slice(gradient);
        let computed_decrement = white_gradient.norm();
        let rows = self.whitened_rows(&whitener, white_gradient.as_slice());

        // Step 3. The true Hessian is at least H = k·H̃, with k = 1 − ε₂D².
        let mean_square = self.mean_square_bound(&rows);
        let kept = 1.0 - self.exact.profile(Term::Curvature).error() * mean_square;
        if !(kept > 0.0) {
            return None;
        }
        // Step 4. The true gradient is within ε₁D of g̃, in the norm of H̃⁻¹.
        let error = self.exact.profile(Term::Slope).error() * mean_square.sqrt();
        let greatest_leverage = rows
            .iter()
            .fold(0.0, |most: f64, row| most.max(row.leverage));
        // The error enters a move twice: once in |xᵀd|, and once in ν.
        let per_leverage = computed_decrement + 2.0 * error;
        let movement = |row: &WhitenedRow| (row.along_step + per_leverage * row.leverage) / kept;
        Some(NewtonStep {
            decrement: (computed_decrement + error) / kept.sqrt(),
            // A pair's z is the difference of two rows.
            reach: 2.0 * greatest_leverage / kept.sqrt(),
            moves: rows.iter().map(movement).collect(),
        })
    }

    /// Step 2: D², a bound on the mean of zᵀH̃⁻¹z. Each is at most twice its rows' squared leverages.
    fn mean_square_bound(&self, rows: &[WhitenedRow]) -> f64 {
        let terms = rows.iter().zip(&self.degrees);
        let total: f64 = terms
            .map(|(row, degree)| degree * row.leverage * row.leverage)
            .sum();
        2.0 * total / self.exact.sums.count()
    }

    fn whitened_rows(&self, whitener: &DMatrix<f64>, white_gradient: &[f64]) -> Vec<WhitenedRow> {
        let rows = self.exact.sums.rows();
        let features = self.exact.objective.features();
        let measure = |white_row: &[f64]| WhitenedRow {
            leverage: norm(white_row),
            along_step: dot(white_row, white_gradient).abs(),
        };
        let lanes = in_lanes(rows.len(), WHITENING_GRAIN, |lane| {
            let mut measured = Vec::with_capacity(lane.len());
            for block in rows[lane].chunks(BLOCK) {
                let white_rows = whitener * features.columns(block);
                measured.extend(
                    white_rows
                        .as_slice()
                        .chunks_exact(white_gradient.len())
                        .map(measure),
                );
            }
            measured
        });
        let mut all = Vec::with_capacity(rows.len());
        lanes.into_iter().for_each(|lane| all.extend(lane));
        all
    }
}

/// Step 1: a bound on the mean of ‖z‖. Each is at most the sum of its rows' norms.
fn mean_length(exact: Exact<'_>, degrees: &[f64]) -> f64 {
    let rows = exact.sums.rows();
    let features = exact.objective.features();
    let lanes = in_lanes(rows.len(), NORMS_GRAIN, |lane| {
        let mut total = 0.0;
        for at in lane {
            features.prefetch(rows, at);
            total += degrees[at] * features.norm(rows[at]);
        }
        total
    });
    lanes.iter().sum::<f64>() / exact.sums.count()
}
