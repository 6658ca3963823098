//! What it does to the coefficients that standard scaling estimates its scales from the same rows.
//!
//! In the file's units the penalty is (λ/2)Σ s_k²β_k². So a row whose scaled feature is x_k adds
//! λθ_k(x_k² − 1)/n to entry k of the gradient, where 1/n is its share of the weight. On a skewed
//! feature a few rows make most of that, so its variance is itself poorly known, and an interval
//! needs Student's law.

use serde::{Deserialize, Serialize};

use crate::{
    data::Features,
    linalg::{DMatrix, add_scaled, vectorized},
};

/// With this many degrees of freedom, Student's law is the normal one.
const COUNTLESS: f64 = 1e9;

/// For each feature, the sums over some rows of their terms' squares and fourth powers.
#[derive(Serialize, Deserialize)]
pub(super) struct ScaleTerms {
    squares: Vec<f64>,
    fourths: Vec<f64>,
}

impl ScaleTerms {
    pub(super) fn zero(dimension: usize) -> Self {
        Self {
            squares: vec![0.0; dimension],
            fourths: vec![0.0; dimension],
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        add_scaled(&mut self.squares, 1.0, &other.squares);
        add_scaled(&mut self.fourths, 1.0, &other.fourths);
    }

    /// Counts the terms of `rows`, and adds `units` times each to its column of `influences`.
    /// A row's `pull` is λ times its share of the weight.
    pub(super) fn add(
        &mut self,
        features: &dyn Features,
        theta: &[f64],
        rows: &[usize],
        pull: impl Fn(usize) -> f64,
        units: f64,
        influences: &mut DMatrix<f64>,
    ) {
        let mut terms = vec![0.0; theta.len()];
        let columns = influences.as_mut_slice().chunks_exact_mut(theta.len());
        vectorized!(for (at, influence) in columns.enumerate() {
            features.write_row(rows[at], &mut terms);
            let factor = pull(rows[at]);
            let sums = self.squares.iter_mut().zip(&mut self.fourths);
            for ((term, weight), (squares, fourths)) in terms.iter_mut().zip(theta).zip(sums) {
                *term = factor * weight * (*term * *term - 1.0);
                let square = *term * *term;
                *squares += square;
                *fourths += square * square;
            }
            add_scaled(influence, units, &terms);
        });
    }

    /// Satterthwaite's degrees of freedom for a coefficient's `variance`, of which the part from its
    /// own scale is the uncertain one. `sensitivity` is its entry on the diagonal of Γ⁻¹.
    pub(super) fn degrees_of_freedom(
        &self,
        feature: usize,
        sensitivity: f64,
        variance: f64,
    ) -> f64 {
        let squares = self.squares[feature];
        let of_the_part = 2.0 * squares * squares / self.fourths[feature];
        let share = (sensitivity * sensitivity * squares / variance).min(1.0);
        // Where there is no such part this is NaN, which `min` passes over.
        (of_the_part / (share * share)).min(COUNTLESS)
    }
}
