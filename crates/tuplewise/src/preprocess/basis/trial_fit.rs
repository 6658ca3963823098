//! A quick fit by least squares, which shows the directions that matter and the rows that are hard.
//!
//! It is kernel ridge regression on a few centres.

use super::bumps::{bump, decay};
use crate::linalg::{DMatrix, DVector, Factor, product, symmetric_product, transposed_product};

/// Its centres, which are the first of its rows.
const CENTRES: usize = 512;
/// The penalties that it tries on the function's norm, beside a mean squared error.
const RIDGES: [f64; 3] = [1e-3, 1e-4, 1e-5];
/// More than the rounding of `f32` can take off an eigenvalue, with so many centres.
const LIFT: f64 = 1e-3;

/// Points, as columns, with what is to be predicted of each.
pub(super) struct Examples {
    pub(super) points: DMatrix<f64>,
    pub(super) targets: DVector<f64>,
    /// They add up to 1.
    pub(super) shares: DVector<f64>,
}

/// From each of the `centres`, a row, to each of the `points`, a column: a `profile` of the distance.
fn by_distance(
    centres: &DMatrix<f64>,
    points: &DMatrix<f64>,
    profile: impl Fn(f32) -> f32,
) -> DMatrix<f64> {
    let of_centres = Vec::from_iter(centres.column_iter().map(|centre| centre.norm_squared()));
    let mut entries = transposed_product(centres, points);
    let columns = entries.as_mut_slice().chunks_exact_mut(centres.ncols());
    for (column, point) in columns.zip(points.column_iter()) {
        let of_the_point = point.norm_squared();
        for (entry, of_the_centre) in column.iter_mut().zip(&of_centres) {
            let square = of_the_centre + of_the_point - 2.0 * *entry;
            *entry = profile((square as f32).abs().sqrt()).into();
        }
    }
    entries
}

/// The normal equations of a fit on the bumps at some centres, without their penalty.
struct Equations {
    mean_heights: DVector<f64>,
    covariance: DMatrix<f64>,
    pull: DVector<f64>,
    /// The centres' heights at each other, made positive definite in spite of their rounding.
    gram: DMatrix<f64>,
}

impl Equations {
    fn new(centres: &DMatrix<f64>, images: &DMatrix<f64>, examples: &Examples) -> Self {
        let mut heights = by_distance(centres, images, bump);
        let mean_heights = &heights * &examples.shares;
        let roots = examples.shares.map(f64::sqrt);
        for (mut column, root) in heights.column_iter_mut().zip(&roots) {
            column.axpy(-root, &mean_heights, *root);
        }
        let mut gram = by_distance(centres, centres, bump);
        gram.fill_diagonal(1.0 + LIFT);
        Self {
            mean_heights,
            covariance: symmetric_product(&heights, &heights),
            pull: &heights * examples.targets.component_mul(&roots),
            gram,
        }
    }

    fn solve(&self, ridge: f64) -> DVector<f64> {
        let factor = Factor::of_lifted(&(&self.covariance + &self.gram * ridge), 0.0);
        DVector::from_vec(factor.solve(self.pull.as_slice()))
    }
}

#[derive(Clone)]
pub(super) struct TrialFit {
    /// From a point to the coordinates in which its distances are measured.
    pub(super) map: DMatrix<f64>,
    centres: DMatrix<f64>,
    coefficients: DVector<f64>,
    intercept: f64,
    /// Its mean squared error on the held-out examples.
    pub(super) error: f64,
}

impl TrialFit {
    /// On the `fitted` examples under a `map`, with the penalty that is best on the `held` ones.
    pub(super) fn new(fitted: &Examples, held: &Examples, map: DMatrix<f64>) -> Self {
        let images = product(&map, &fitted.points);
        let centres = images.columns(0, CENTRES.min(images.ncols())).into_owned();
        let equations = Equations::new(&centres, &images, fitted);
        let held_heights = by_distance(&centres, &product(&map, &held.points), bump);
        let mut best = Self {
            coefficients: DVector::zeros(centres.ncols()),
            intercept: 0.0,
            error: f64::INFINITY,
            map,
            centres,
        };
        for coefficients in RIDGES.map(|ridge| equations.solve(ridge)) {
            let mean = fitted.targets.dot(&fitted.shares);
            let intercept = mean - equations.mean_heights.dot(&coefficients);
            let predictions = held_heights.tr_mul(&coefficients).add_scalar(intercept);
            let misses = predictions.zip_map(&held.targets, miss);
            let error = misses.component_mul(&misses).dot(&held.shares);
            if error < best.error {
                (best.coefficients, best.intercept, best.error) = (coefficients, intercept, error);
            }
        }
        best
    }

    /// How far it is from the target of each of these `points`.
    pub(super) fn misses(&self, points: &DMatrix<f64>, targets: &DVector<f64>) -> DVector<f64> {
        let heights = by_distance(&self.centres, &product(&self.map, points), bump);
        let predictions = heights
            .tr_mul(&self.coefficients)
            .add_scalar(self.intercept);
        predictions.zip_map(targets, miss)
    }

    /// The mean outer product of its gradients in the points' own space, up to a factor.
    pub(super) fn sensitivity(&self, examples: &Examples) -> DMatrix<f64> {
        let images = product(&self.map, &examples.points);
        // A bump's gradient is about e^−r times the way to its centre.
        let mut pulls = by_distance(&self.centres, &images, decay);
        for mut column in pulls.column_iter_mut() {
            column.component_mul_assign(&self.coefficients);
        }
        let mut gradients = product(&self.centres, &pulls);
        for (point, mut gradient) in gradients.column_iter_mut().enumerate() {
            gradient.axpy(-pulls.column(point).sum(), &images.column(point), 1.0);
            gradient *= examples.shares[point].sqrt();
        }
        let gradients = transposed_product(&self.map, &gradients);
        symmetric_product(&gradients, &gradients)
    }
}

/// Targets lie within ±1, so a prediction beyond that is no worse for it.
fn miss(prediction: f64, target: f64) -> f64 {
    (prediction.clamp(-1.0, 1.0) - target).abs()
}
