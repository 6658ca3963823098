//! How much better a fit looks on its training rows than it will on new ones.
//!
//! To first order the mean loss on new rows is higher by tr(Γ⁻¹V), with the sandwich's Γ and V
//! (Takeuchi). That is a sum of one term for each row: its slope s, times the move s·h of its own
//! score if it were left out, where h = xᵀΓ⁻¹x. It falls far short when a row has a coefficient
//! to itself, since the row's curvature c leaves Γ with it. So each score is moved by s·h/(1 − c·h),
//! which is one step of Newton's method without the row, and the concordance is measured again.

use crate::{
    linalg::{DMatrix, DVector, dot, in_lanes, regular_inverse},
    objective::{Exact, Point},
};

/// The fewest rows that are worth a thread, and the rows in one matrix product.
const GRAIN: usize = 1 << 10;
const BLOCK: usize = 512;
/// At least this share of the curvature in a row's direction is left without the row.
const LEAST_SHARE_LEFT: f64 = 1e-9;

/// By position, about the score that each row would have if it had not been trained on.
pub(crate) fn left_out_scores(
    exact: Exact<'_>,
    point: &Point,
    hessian: Option<&DMatrix<f64>>,
) -> Vec<f64> {
    let curvatures = exact.row_curvatures(point);
    let responses = match hessian {
        Some(hessian) => by_hessian(exact, &regular_inverse(hessian), &curvatures),
        None => by_diagonal(exact, &curvatures),
    };
    let slopes = exact.sums.slopes(&point.scores, exact.objective.loss);
    let moved = |position: usize| point.scores[position] + slopes[position] * responses[position];
    (0..slopes.len()).map(moved).collect()
}

/// How far each score moves for a unit of slope: h/(1 − c·h).
fn by_hessian(exact: Exact<'_>, inverse: &DMatrix<f64>, curvatures: &[f64]) -> Vec<f64> {
    let features = exact.objective.features();
    let outcomes = &exact.objective.data.labels.outcomes;
    let groups = exact
        .sums
        .rows()
        .chunk_by(|&a, &b| outcomes.group(a) == outcomes.group(b));
    let mut leverages = Vec::with_capacity(curvatures.len());
    for rows in groups {
        // Only differences within a group count, so x is measured from the group's centre.
        let own = &curvatures[leverages.len()..][..rows.len()];
        let total = own.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let centre = DVector::from_vec(features.combine(rows, own)) / total;
        let lanes = in_lanes(rows.len(), GRAIN, |lane| {
            let blocks = rows[lane]
                .chunks(BLOCK)
                .map(|block| features.columns(block));
            Vec::from_iter(blocks.flat_map(|block| leverages_of(block, &centre, inverse)))
        });
        leverages.extend(lanes.into_iter().flatten());
    }
    let response = |(h, c): (&f64, &f64)| h / (1.0 - c * h).max(LEAST_SHARE_LEFT);
    leverages.iter().zip(curvatures).map(response).collect()
}

/// h for each column of `rows`.
fn leverages_of(mut rows: DMatrix<f64>, centre: &DVector<f64>, inverse: &DMatrix<f64>) -> Vec<f64> {
    rows.column_iter_mut().for_each(|mut row| row -= centre);
    let steps = inverse * &rows;
    let columns = rows.column_iter().zip(steps.column_iter());
    columns
        .map(|(row, step)| dot(row.as_slice(), step.as_slice()))
        .collect()
}

/// The same as if Γ were diagonal, which it nearly is for rare levels and words.
fn by_diagonal(exact: Exact<'_>, curvatures: &[f64]) -> Vec<f64> {
    let diagonal = exact.loss_diagonal(curvatures);
    let mut entries = Vec::new();
    let response = |(&row, curvature): (&usize, &f64)| {
        exact.objective.features().write_entries(row, &mut entries);
        let of_entry = |&(feature, x): &(usize, f64)| {
            let of_others = (diagonal[feature] - curvature * x * x).max(0.0);
            let least = LEAST_SHARE_LEFT * diagonal[feature] + f64::MIN_POSITIVE;
            x * x / (of_others + exact.objective.l2).max(least)
        };
        entries.iter().map(of_entry).sum()
    };
    exact
        .sums
        .rows()
        .iter()
        .zip(curvatures)
        .map(response)
        .collect()
}
