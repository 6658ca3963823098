//! From the computed gradient g̃ and Hessian H̃ to quantities that hold for the true ones.
//!
//! [`Accuracy`] bounds what the sums are off, and a [`Whitener`] W stands in for the inverse root of
//! H̃. The steps are those of the book's Theorem 11.4.

use serde::{Deserialize, Serialize};

use super::whitening::Whitener;
use crate::{
    data::Features,
    linalg::{
        DMatrix, DVector, Rounded, at_most, in_lanes, norm, rounding, triangular_product, wide_dot,
    },
    objective::{Accuracy, Exact, FEATURE_STEPS, PairSums},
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

/// What measures the rows: W and w̃.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Gauge {
    matrix: DMatrix<f64>,
    white_gradient: Vec<f64>,
    /// The most that the rounding of Wx changes it.
    row_error: f64,
}

/// What the proof needs of all the rows' leverages. Those of a table's shards add up.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Leverages {
    /// The sum of their squares, each times its row's degree.
    squares: f64,
    greatest: f64,
    /// The most additions in that sum.
    steps: usize,
}

impl Leverages {
    fn of(rows: &[WhitenedRow], degrees: &[f64]) -> Self {
        let terms = rows.iter().zip(degrees);
        let squares = terms.map(|(row, degree)| degree * row.leverage * row.leverage);
        Self {
            squares: squares.sum(),
            greatest: rows.iter().map(|row| row.leverage).fold(0.0, f64::max),
            steps: rows.len(),
        }
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        Self {
            squares: self.squares + other.squares,
            greatest: self.greatest.max(other.greatest),
            steps: self.steps.max(other.steps) + 1,
        }
    }

    /// Step 2: a bound on the mean of ‖Wz‖². Each is at most twice its rows' squared leverages.
    fn mean_square_bound(self, mass: f64, dimension: usize) -> f64 {
        let steps = self.steps + 2 * dimension + FORMULA_STEPS;
        at_most(2.0 * self.squares / mass, steps)
    }
}

impl Gauge {
    pub(crate) fn leverages(
        &self,
        features: &(dyn Features + 'static),
        sums: &PairSums,
    ) -> Leverages {
        Leverages::of(&self.whitened_rows(features, sums.rows()), sums.degrees())
    }

    /// Each row's leverage and its part along the step, with the rounding of Wx added.
    fn whitened_rows(
        &self,
        features: &(dyn Features + 'static),
        rows: &[usize],
    ) -> Vec<WhitenedRow> {
        let dimension = self.white_gradient.len();
        let along_error = self.row_error * norm(&self.white_gradient);
        let measure = |white_row: &[f64]| WhitenedRow {
            leverage: wide_dot(white_row, white_row).sqrt() + self.row_error,
            along_step: wide_dot(white_row, &self.white_gradient).abs() + along_error,
        };
        let lanes = in_lanes(rows.len(), GRAIN, |lane| {
            let mut measured = Vec::with_capacity(lane.len());
            for block in rows[lane].chunks(BLOCK) {
                let white_rows = triangular_product(&self.matrix, &features.columns(block));
                measured.extend(white_rows.as_slice().chunks_exact(dimension).map(measure));
            }
            measured
        });
        let mut all = Vec::with_capacity(rows.len());
        lanes.into_iter().for_each(|lane| all.extend(lane));
        all
    }
}

/// A gradient and a Hessian after whitening, which is all that the proof needs beside the rows.
pub(super) struct Whitened {
    pub(super) gauge: Gauge,
    /// The [whitener's](Whitener::loss).
    loss: f64,
    /// ‖w̃‖.
    computed_decrement: f64,
    /// What the rounding of the gradient's entries, and of their product with W, can change in w̃.
    entry_error: f64,
}

impl Whitened {
    /// `None` if, for all that can be shown, the Hessian is singular.
    pub(super) fn new(
        hessian: &DMatrix<f64>,
        gradient: &Rounded,
        accuracy: &Accuracy<'_>,
    ) -> Option<Self> {
        let dimension = hessian.nrows();
        let whitener = Whitener::new(hessian, accuracy)?;
        let white_gradient = &whitener.matrix * DVector::from_column_slice(&gradient.values);
        let entries = gradient.values.iter().zip(&gradient.errors);
        let entry_error = |(value, error): (&f64, &f64)| error + rounding(dimension) * value.abs();
        let entry_errors: Vec<f64> = entries.map(entry_error).collect();
        let longest_row = whitener.longest(&accuracy.sizes.largest);
        Some(Self {
            loss: whitener.loss,
            computed_decrement: white_gradient.norm(),
            entry_error: whitener.longest(&entry_errors),
            gauge: Gauge {
                matrix: whitener.matrix,
                white_gradient: white_gradient.data.into(),
                row_error: rounding(dimension + FEATURE_STEPS) * longest_row,
            },
        })
    }

    /// From the `leverages` of all the rows, whose pairs have this `mass`, but with no row's move.
    /// `None` unless a positive definite lower bound on the true Hessian can be shown.
    pub(super) fn newton_step(
        &self,
        accuracy: &Accuracy<'_>,
        leverages: Leverages,
        mass: f64,
    ) -> Option<NewtonStep> {
        self.newton_step_of(&[], accuracy, leverages, mass)
    }

    /// The same, with the moves of these `rows`.
    fn newton_step_of(
        &self,
        rows: &[WhitenedRow],
        accuracy: &Accuracy<'_>,
        leverages: Leverages,
        mass: f64,
    ) -> Option<NewtonStep> {
        // Step 3. The true Hessian is at least H = kept·(WᵀW)⁻¹.
        let dimension = accuracy.dimension();
        let mean_square = leverages.mean_square_bound(mass, dimension);
        let lost = self.loss + accuracy.curvature() * mean_square;
        let kept = 1.0 - lost - rounding(FORMULA_STEPS);
        if !(kept > 0.0) {
            return None;
        }

        // Step 4. The true Wg is within err_g of w̃.
        let error = accuracy.slope() * mean_square.sqrt() + self.entry_error;

        // Step 5. The error enters a move twice: once in |xᵀd|, and once in ν.
        let up = |computed: f64| at_most(computed, 3 * dimension + FORMULA_STEPS);
        let per_leverage = self.computed_decrement + 2.0 * error;
        let movement = |row: &WhitenedRow| (row.along_step + per_leverage * row.leverage) / kept;
        Some(NewtonStep {
            decrement: up((self.computed_decrement + error) / kept.sqrt()),
            // A pair's z is the difference of two rows.
            reach: up(2.0 * leverages.greatest / kept.sqrt()),
            moves: rows.iter().map(movement).map(up).collect(),
        })
    }
}

/// The sums of an objective at one point, with all its rows at hand.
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
        let Exact {
            objective, sums, ..
        } = self.exact;
        let whitened = Whitened::new(hessian, gradient, &self.accuracy)?;
        let rows = (whitened.gauge).whitened_rows(objective.features(), sums.rows());
        let leverages = Leverages::of(&rows, sums.degrees());
        whitened.newton_step_of(&rows, &self.accuracy, leverages, sums.mass())
    }
}
