//! The Hessian Γ by its directions, for its inverse and for what the data leave undecided.

use crate::linalg::{DMatrix, Eigen, is_positive_definite, symmetric_product};

/// At a unit diagonal, an eigenvalue under this is lost in the error of the sums.
const SINGULAR: f64 = 1e-9;
/// A direction is flat if the data give it under this share of the penalty's curvature.
const FLAT: f64 = 0.01;

/// The eigenvectors of Γ scaled to a unit diagonal, so that what counts as singular does not depend
/// on the features' units.
pub(super) struct Spectrum {
    scaled: Eigen,
    /// The same directions, in the units of θ.
    directions: DMatrix<f64>,
}

/// Whether no direction of Γ is flat or singular. This takes a tenth of the time of finding them.
pub(super) fn is_curved_everywhere(hessian: &DMatrix<f64>, l2: f64) -> bool {
    let lowered = |entry: f64| (1.0 - SINGULAR) * entry - (1.0 + FLAT) * l2;
    let mut beyond_flat = hessian.clone();
    beyond_flat.set_diagonal(&hessian.diagonal().map(lowered));
    is_positive_definite(&beyond_flat)
}

impl Spectrum {
    pub(super) fn of(hessian: &DMatrix<f64>) -> Self {
        let unit = |entry: f64| {
            if entry > 0.0 {
                entry.sqrt().recip()
            } else {
                1.0
            }
        };
        let units = hessian.diagonal().map(unit);
        let at_unit_diagonal = |j: usize, k: usize, entry: f64| units[j] * entry * units[k];
        let scaled = Eigen::of(&hessian.map_with_location(at_unit_diagonal));
        let in_units = |j: usize, _, entry: f64| units[j] * entry;
        Self {
            directions: scaled.vectors.map_with_location(in_units),
            scaled,
        }
    }

    /// Γ⁻¹, without the directions in which Γ is singular.
    pub(super) fn inverse(&self) -> DMatrix<f64> {
        let divided = |_, direction: usize, entry: f64| match self.scaled.values[direction] {
            value if value > SINGULAR => entry / value,
            _ => 0.0,
        };
        symmetric_product(
            &self.directions.map_with_location(divided),
            &self.directions,
        )
    }

    /// The directions whose curvature is all but wholly the penalty's.
    pub(super) fn flat_directions(&self, l2: f64) -> Vec<usize> {
        let is_flat = |&direction: &usize| {
            let squared_length = self.directions.column(direction).norm_squared();
            self.scaled.values[direction] <= SINGULAR + (1.0 + FLAT) * l2 * squared_length
        };
        (0..self.scaled.values.len()).filter(is_flat).collect()
    }

    /// The share of a feature that lies in the given directions, from 0 to 1.
    pub(super) fn share_in(&self, feature: usize, directions: &[usize]) -> f64 {
        let part = |&direction: &usize| self.scaled.vectors[(feature, direction)].powi(2);
        directions.iter().map(part).sum()
    }
}
