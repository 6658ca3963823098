//! From the computed gradient g̃ and Hessian H̃ to quantities that hold for the true ones.
//!
//! [`Accuracy`] bounds what the sums are off, and a [`Whitener`] W stands in for the inverse root of
//! H̃. The steps are those of the book's Theorem 11.4.

use super::whitening::Whitener;
use crate::{
    linalg::{
        DMatrix, DVector, Rounded, at_most, dot, in_lanes, norm, rounding, triangular_product,
    },
    objective::{Accuracy, Exact, FEATURE_STEPS},
};

/// The fewest rows that are worth a thread.
const GRAIN: usize = 1 << 10;
/// The rows in one matrix product.
const BLOCK: usize = 512;
/// The roundings in each formula below, beside those of its dot products.
const FORMULA_STEPS: usize = 12;

/// Upper bounds on the sizes of Newton's step d = H⁻¹g, for the true gradient g and a lower bound H
/// on the true Hessian.
pub(super) struct NewtonStep {
    /// ν = √(gᵀH⁻¹g).
    pub(super) decrement: f64,
    /// The largest √(zᵀH⁻¹z) of any pair.
    pub(super) reach: f64,
    /// For each row, |xᵀd| + ν√(xᵀH⁻¹x): the most that its score moves in the bowl's lower part.
    pub(super) moves: Vec<f64>,
}

/// Bounds on one row x, where w̃ is the computed Wg̃.
struct WhitenedRow {
    /// ‖Wx‖.
    leverage: f64,
    /// |w̃ᵀWx|.
    along_step: f64,
}

/// The sums of an objective at one point.
pub(super) struct SumErrors<'a> {
    pub(super) exact: Exact<'a>,
    pub(super) accuracy: Accuracy<'a>,
}

impl SumErrors<'_> {
    /// `None` unless a positive definite lower bound on the true Hessian can be shown.
    pub(super) fn newton_step(
        &self,
        hessian: &DMatrix<f64>,
        gradient: &Rounded,
    ) -> Option<NewtonStep> {
        let dimension = hessian.nrows();
        let whitener = Whitener::new(hessian, &self.accuracy)?;
        let white_gradient = &whitener.matrix * DVector::from_column_slice(&gradient.values);
        let rows = self.whitened_rows(&whitener, white_gradient.as_slice());

        // Step 3. The true Hessian is at least H = kept·(WᵀW)⁻¹.
        let mean_square = self.mean_square_bound(&rows);
        let lost = whitener.loss + self.accuracy.curvature() * mean_square;
        let kept = 1.0 - lost - rounding(FORMULA_STEPS);
        if !(kept > 0.0) {
            return None;
        }

        // Step 4. The true Wg is within err_g of w̃.
        let entries = gradient.values.iter().zip(&gradient.errors);
        let entry_error = |(value, error): (&f64, &f64)| error + rounding(dimension) * value.abs();
        let entry_errors: Vec<f64> = entries.map(entry_error).collect();
        let error = self.accuracy.slope() * mean_square.sqrt() + whitener.longest(&entry_errors);

        // Step 5. The error enters a move twice: once in |xᵀd|, and once in ν.
        let up = |computed: f64| at_most(computed, 3 * dimension + FORMULA_STEPS);
        let computed_decrement = white_gradient.norm();
        let per_leverage = computed_decrement + 2.0 * error;
        let movement = |row: &WhitenedRow| (row.along_step + per_leverage * row.leverage) / kept;
        let greatest_leverage = rows.iter().map(|row| row.leverage).fold(0.0, f64::max);
        Some(NewtonStep {
            decrement: up((computed_decrement + error) / kept.sqrt()),
            // A pair's z is the difference of two rows.
            reach: up(2.0 * greatest_leverage / kept.sqrt()),
            moves: rows.iter().map(movement).map(up).collect(),
        })
    }

    /// Step 2: a bound on the mean of ‖Wz‖². Each is at most twice its rows' squared leverages.
    fn mean_square_bound(&self, rows: &[WhitenedRow]) -> f64 {
        let terms = rows.iter().zip(self.exact.sums.degrees());
        let total: f64 = terms
            .map(|(row, degree)| degree * row.leverage * row.leverage)
            .sum();
        let steps = rows.len() + 2 * self.accuracy.dimension() + FORMULA_STEPS;
        at_most(2.0 * total / self.exact.sums.mass(), steps)
    }

    /// Each row's leverage and its part along the step, with the rounding of Wx added.
    fn whitened_rows(&self, whitener: &Whitener, white_gradient: &[f64]) -> Vec<WhitenedRow> {
        let rows = self.exact.sums.rows();
        let features = self.exact.objective.features();
        let dimension = white_gradient.len();
        let row_error =
            rounding(dimension + FEATURE_STEPS) * whitener.longest(&self.exact.sizes().largest);
        let along_error = row_error * norm(white_gradient);
        let measure = |white_row: &[f64]| WhitenedRow {
            leverage: norm(white_row) + row_error,
            along_step: dot(white_row, white_gradient).abs() + along_error,
        };
        let lanes = in_lanes(rows.len(), GRAIN, |lane| {
            let mut measured = Vec::with_capacity(lane.len());
            for block in rows[lane].chunks(BLOCK) {
                let white_rows = triangular_product(&whitener.matrix, &features.columns(block));
                measured.extend(white_rows.as_slice().chunks_exact(dimension).map(measure));
            }
            measured
        });
        let mut all = Vec::with_capacity(rows.len());
        lanes.into_iter().for_each(|lane| all.extend(lane));
        all
    }
}
