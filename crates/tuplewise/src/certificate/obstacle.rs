//! The features to blame where rounding leaves no useful bound. Nothing here is part of a proof.

use super::whitening::doubt;
use crate::{
    linalg::{DMatrix, Eigen},
    objective::Exact,
};

/// A direction is lost if its curvature is under this many times what rounding may have added.
const LOST: f64 = 4.0;
/// A feature is involved if it has this share of the greatest part that any has.
const INVOLVED: f64 = 0.01;

/// The coordinates of θ that are so nearly collinear that the Hessian cannot show the curvature
/// between them. It looks at θ = 0, where a flat direction is the data's and not the loss's.
pub(super) fn collinear(exact: Exact<'_>) -> Vec<usize> {
    let origin = exact
        .objective
        .point(vec![0.0; exact.objective.dimension()]);
    let Some(origin) = origin.filter(|_| exact.has_hessian()) else {
        return Vec::new();
    };
    let accuracy = exact.accuracy(&origin);
    let sizes = accuracy.hessian_sizes();
    let hessian = exact.hessian(&origin);
    let scaled = |j: usize, k: usize| hessian[(j, k)] / (sizes[j] * sizes[k]);
    let eigen = Eigen::of(&DMatrix::from_fn(sizes.len(), sizes.len(), scaled));

    let is_lost = |&direction: &usize| eigen.values[direction] < LOST * doubt(&accuracy);
    let lost: Vec<usize> = (0..sizes.len()).filter(is_lost).collect();
    let lost = eigen.vectors.select_columns(&lost);
    let parts: Vec<f64> = lost.row_iter().map(|row| row.norm_squared()).collect();
    involved(&parts)
}

/// The coordinates of θ that make most of the gradient's error.
pub(super) fn largest(exact: Exact<'_>) -> Vec<usize> {
    involved(&exact.sizes().typical)
}

fn involved(parts: &[f64]) -> Vec<usize> {
    let greatest = parts.iter().copied().fold(0.0, f64::max);
    (0..parts.len())
        .filter(|&coordinate| parts[coordinate] > INVOLVED * greatest)
        .collect()
}
