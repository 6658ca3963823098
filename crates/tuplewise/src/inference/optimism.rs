//! How much better a fit looks on its training rows than it will on new ones.
//!
//! To first order the mean loss on new rows is higher by tr(Γ⁻¹V), with the sandwich's Γ and V
//! (Takeuchi). That has a term for each row or group, whose gradient g would move θ by Γ⁻¹g if it
//! were left out. It falls far short where a unit has a coefficient to itself, since the unit's
//! curvature leaves Γ with it. So each pair is scored after one step of Newton's method without its
//! units, and the concordance is measured again. Both rows of a pair get the same θ: under one each,
//! every tie would be broken the wrong way.

use super::{
    drawn_pairs::{DrawnPairs, Shift},
    groups::Shares,
};
use crate::{
    linalg::{DMatrix, DVector, dot, product, regular_inverse},
    objective::{Exact, Point, Term},
};

/// At least this share of the curvature in a unit's direction is left without the unit.
const LEAST_SHARE_LEFT: f64 = 1e-9;
/// Of fewer groups in effect, one is too much of the data for a single step to leave it out.
const FEWEST_GROUPS: f64 = 10.0;

/// About how much lower the concordance would be if no pair's rows had been trained on. `None` for
/// dense features without their `hessian`, whose diagonal says too little of it.
pub(crate) fn fall_when_left_out(
    exact: Exact<'_>,
    point: &Point,
    hessian: Option<&DMatrix<f64>>,
) -> Option<f64> {
    let fit = Fitted {
        exact,
        point,
        slopes: exact.sums.slopes(&point.scores, exact.objective.loss),
        curvatures: exact.row_curvatures(point),
        drawn: DrawnPairs::of(exact.pairs),
    };
    let pull = fit.pull_to_zero();
    let shifts = match hessian {
        Some(hessian) => {
            let identity = DMatrix::identity(hessian.nrows(), hessian.ncols());
            let inverse = regular_inverse(&(hessian + identity * pull));
            let shares = Shares::new(&exact.objective.data.labels.outcomes, exact.pairs);
            if shares.is_some_and(|shares| shares.evenness().effective_groups() >= FEWEST_GROUPS) {
                let moves = exact.sums.in_row_order(&fit.moves_of_groups(&inverse));
                fit.drawn.shifts_by_moves(&moves)
            } else {
                fit.shifts_of_rows(&inverse)
            }
        }
        None if exact.objective.features().is_sparse() => {
            fit.shifts_by_diagonal(exact.objective.l2 + pull)
        }
        None => return None,
    };
    let scores = exact.sums.in_row_order(&point.scores);
    Some(fit.drawn.fall(&scores, &shifts, exact.objective.loss))
}

/// How much longer a step is once this `share` of the curvature along it is gone.
fn lengthening(share: f64) -> f64 {
    (1.0 - share).max(LEAST_SHARE_LEFT).recip()
}

/// The mean loss's first two derivatives, s and c, in each row's score.
struct Fitted<'a> {
    exact: Exact<'a>,
    point: &'a Point,
    slopes: Vec<f64>,
    curvatures: Vec<f64>,
    drawn: DrawnPairs,
}

impl Fitted<'_> {
    /// A ball that binds, or a fit that stops short of its minimum, acts as this much more penalty.
    fn pull_to_zero(&self) -> f64 {
        let Point { theta, scores, .. } = self.point;
        let balancing_penalty = -dot(&self.slopes, scores) / dot(theta, theta);
        (balancing_penalty - self.exact.objective.l2).max(0.0)
    }

    /// A row's step is s·Γ⁻¹u/(1 − c·uᵀΓ⁻¹u), where u is the row less the mean of its partners.
    fn shifts_of_rows(&self, inverse: &DMatrix<f64>) -> Vec<Shift> {
        let Exact {
            objective, sums, ..
        } = self.exact;
        let length = |position: usize, total: &[f64], direction: &[f64]| {
            // The total of the row's differences, each times its pair's curvature, is this times u.
            let size = sums.mass() * self.curvatures[position];
            let leverage = dot(total, direction) / size / size;
            let share = self.curvatures[position] * leverage;
            let length = self.slopes[position] / size * lengthening(share);
            if length.is_finite() { length } else { 0.0 }
        };
        let lanes = sums.fold_row_differences(
            objective.features(),
            &self.point.scores,
            self.exact.profile(Term::Curvature),
            Vec::new,
            |shifts, positions, totals| {
                let is_drawn = |&at: &usize| self.drawn.has(sums.rows()[positions.start + at]);
                let drawn = Vec::from_iter((0..positions.len()).filter(is_drawn));
                let totals = totals.select_columns(&drawn);
                let mut steps = product(inverse, &totals);
                let columns = totals.column_iter().zip(steps.column_iter_mut());
                for (at, (total, mut step)) in drawn.iter().zip(columns) {
                    let position = positions.start + at;
                    step *= length(position, total.as_slice(), step.as_slice());
                    let row = sums.rows()[position];
                    shifts.extend(self.drawn.shifts_by_step(
                        row,
                        objective.features(),
                        step.as_slice(),
                    ));
                }
            },
        );
        lanes.concat()
    }

    /// By position, what a group's own step Γ⁻¹g adds to its scores, once it is lengthened for the
    /// group's curvature along it.
    fn moves_of_groups(&self, inverse: &DMatrix<f64>) -> Vec<f64> {
        let Exact {
            objective, sums, ..
        } = self.exact;
        let features = objective.features();
        let outcomes = &objective.data.labels.outcomes;
        let mut moves = Vec::with_capacity(self.slopes.len());
        let mut groups = Vec::new();
        // The sums keep each group's rows together.
        for rows in sums
            .rows()
            .chunk_by(|&a, &b| outcomes.group(a) == outcomes.group(b))
        {
            let positions = moves.len()..moves.len() + rows.len();
            let gradient = features.combine(rows, &self.slopes[positions.clone()]);
            let step = inverse * DVector::from_vec(gradient);
            moves.extend(features.scores(step.as_slice(), rows));
            groups.push(positions);
        }

        // Over a group's pairs, Σ ℓ″·(m_i − m_j)² is Σ c_i·m_i², less the cross terms.
        let curvature = self.exact.profile(Term::Curvature);
        let cross_terms = sums.row_sums(&self.point.scores, curvature, Some(&moves));
        for positions in groups {
            // The curvature along the step: all of it, which is gᵀΓ⁻¹g, and the group's own.
            let whole = dot(&self.slopes[positions.clone()], &moves[positions.clone()]);
            let of_row = |at: usize| self.curvatures[at] * moves[at] * moves[at] - cross_terms[at];
            let own: f64 = positions.clone().map(of_row).sum();
            let factor = if whole > 0.0 {
                lengthening(own / whole)
            } else {
                0.0
            };
            moves[positions]
                .iter_mut()
                .for_each(|movement| *movement *= factor);
        }
        moves
    }

    /// Each row's step as if Γ were diagonal, which it nearly is for rare levels and words.
    fn shifts_by_diagonal(&self, l2: f64) -> Vec<Shift> {
        let features = self.exact.objective.features();
        let diagonal = self.exact.loss_diagonal(&self.curvatures);
        let mut entries = Vec::new();
        let mut step = vec![0.0; features.dimension()];
        let mut shifts = Vec::new();
        for (position, &row) in self.exact.sums.rows().iter().enumerate() {
            features.write_entries(row, &mut entries);
            for &(feature, x) in &entries {
                let direction = x / (diagonal[feature] + l2).max(f64::MIN_POSITIVE);
                let share = self.curvatures[position] * x * direction;
                step[feature] = self.slopes[position] * direction * lengthening(share);
            }
            shifts.extend(self.drawn.shifts_by_step(row, features, &step));
            for &(feature, _) in &entries {
                step[feature] = 0.0;
            }
        }
        shifts
    }
}
