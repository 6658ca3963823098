//! Certificates from the Hessian, which are close to the true gap.

use nalgebra::{DMatrix, DVector};
use tuplewise_core::Constraint;

use super::{Certificate, Certifier, Effort, Method};
use crate::{
    Loss,
    numeric::{dot, in_lanes, norm, plus},
    objective::Point,
    sums::Term,
};

/// The most times that the allowances are changed.
const PASSES: usize = 8;
/// A bound within this factor of ν²/2, which none can beat, is not worth another pass.
const CLOSE_ENOUGH: f64 = 1.2;
/// A row-by-row bound past this factor is worth tightening.
const LOOSE: f64 = 2.0;

/// Newton's step d = H⁻¹g as each row sees it, for a proven lower bound H on a computed Hessian.
struct View {
    /// A bound on ν = √(gᵀH⁻¹g) for the true gradient.
    decrement: f64,
    /// A bound on √(zᵀH⁻¹z) over the pairs.
    reach: f64,
    /// For each row, the most that its score moves within the quadratic model's sublevel set.
    moves: Vec<f64>,
}

impl Certifier<'_> {
    pub(super) fn by_curvature(
        &self,
        point: &Point,
        gradient: &[f64],
        hessian: &DMatrix<f64>,
        effort: Effort,
    ) -> Certificate {
        let loss = self.exact.objective.loss;
        if !matches!(loss, Loss::Logistic | Loss::Squared) {
            return Certificate::NONE;
        }
        let (slack, gradient) =
            without_multiplier(&point.theta, gradient, self.exact.objective.constraint);
        let bound = |gap: f64, method| Certificate::sure(slack + gap, method);
        let Some(mut view) = self.view(hessian, &gradient) else {
            return Certificate::NONE;
        };
        let floor = view.decrement.powi(2) / 2.0;
        if loss == Loss::Squared {
            return bound(floor, Method::Quadratic);
        }
        let mut best = bound(
            self_concordant(view.decrement, view.reach),
            Method::SelfConcordance,
        );
        let (mut allowances, mut closed) = (vec![0.0; view.moves.len()], false);
        for _ in 0..if effort == Effort::Full { PASSES } else { 0 } {
            if best.gap() <= (slack + floor) * if closed { LOOSE } else { CLOSE_ENOUGH } {
                break;
            }
            // Rows that only just pass are raised too, or each pass would find a few more. Once
            // all pass, the room that they did not need is taken back.
            for (allowance, needed) in allowances.iter_mut().zip(&view.moves) {
                *allowance = if closed {
                    1.02 * needed
                } else {
                    (1.5 * needed).max(*allowance)
                };
            }
            let weights: Vec<f64> = allowances
                .iter()
                .map(|&allowance| discount(allowance))
                .collect();
            let Some(next) = self.view(&self.exact.hessian(point, Some(&weights)), &gradient)
            else {
                break;
            };
            view = next;
            if view
                .moves
                .iter()
                .zip(&allowances)
                .all(|(needed, allowance)| needed <= allowance)
            {
                let before = best.gap();
                best = best.least(bound(view.decrement.powi(2) / 2.0, Method::RowByRow));
                if std::mem::replace(&mut closed, true) && best.gap() > 0.8 * before {
                    break;
                }
            } else if closed {
                break;
            }
        }
        best
    }

    /// Each pair's slope and curvature are off by at most ε₁ and ε₂. With D² ≥ the mean of
    /// zᵀH̃⁻¹z, the true Hessian is at least (1 − ε₂D²)·H̃, and the true gradient within ε₁D of g.
    fn view(&self, hessian: &DMatrix<f64>, gradient: &[f64]) -> Option<View> {
        let (rows, features, q) = (
            self.exact.sums.rows(),
            self.exact.objective.features(),
            gradient.len(),
        );
        let whiten = hessian
            .clone()
            .cholesky()?
            .l()
            .solve_lower_triangular(&DMatrix::identity(q, q))?;
        let white_gradient = &whiten * DVector::from_column_slice(gradient);
        let lanes = in_lanes(rows.len(), 1 << 10, |lane| {
            let mut seen = Vec::with_capacity(lane.len());
            for rows in rows[lane].chunks(512) {
                let white = &whiten * features.columns(rows);
                seen.extend(
                    white
                        .as_slice()
                        .chunks_exact(q)
                        .map(|x| (norm(x), dot(x, white_gradient.as_slice()).abs())),
                );
            }
            seen
        });
        let seen = || lanes.iter().flatten();
        let spread = 2.0
            * seen()
                .zip(&self.degrees)
                .map(|(row, degree)| degree * row.0 * row.0)
                .sum::<f64>()
            / self.exact.sums.count();
        let kept = 1.0 - self.exact.profile(Term::Curvature).error() * spread;
        let error = self.exact.profile(Term::Slope).error() * spread.sqrt();
        let radius = white_gradient.norm() + 2.0 * error;
        (kept > 0.0).then(|| View {
            decrement: (white_gradient.norm() + error) / kept.sqrt(),
            reach: 2.0 * seen().fold(0.0, |most: f64, row| most.max(row.0)) / kept.sqrt(),
            moves: seen()
                .map(|(leverage, along)| (along + radius * leverage) / kept)
                .collect(),
        })
    }
}

/// For a multiplier w: wᵀθ less the least wᵀx on the constraint, and g − w. The gap is at most the
/// first plus the unconstrained gap of the objective less wᵀx, whose gradient is the second.
fn without_multiplier(theta: &[f64], gradient: &[f64], constraint: Constraint) -> (f64, Vec<f64>) {
    match constraint {
        Constraint::Ball(radius) if norm(theta) > 0.999 * radius => {
            let pull = (-dot(gradient, theta)).max(0.0) / dot(theta, theta);
            (
                pull * norm(theta) * (radius - norm(theta)).max(0.0),
                plus(gradient, pull, theta),
            )
        }
        Constraint::PositiveSemidefinite => {
            let mut positive = gradient.to_vec();
            constraint.project(&mut positive);
            (
                dot(&positive, theta).max(0.0),
                plus(gradient, -1.0, &positive),
            )
        }
        _ => (0.0, gradient.to_vec()),
    }
}

/// (u + (1 − u)·log(1 − u))/R² for u = Rν < 1.
fn self_concordant(decrement: f64, reach: f64) -> f64 {
    match reach * decrement {
        u @ ..1e-3 => decrement * decrement * (0.5 + u / 6.0 + u * u / 11.0),
        u @ ..1.0 => (u + (1.0 - u) * (-u).ln_1p()) / (reach * reach),
        _ => f64::INFINITY,
    }
}

/// ψ(t) = 2(e^−t + t − 1)/t²: the share of a pair's curvature that is sure over a move of t.
fn discount(allowance: f64) -> f64 {
    match allowance {
        t @ ..1e-3 => 1.0 - t / 3.0,
        t => 2.0 * ((-t).exp_m1() + t) / (t * t),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_join_their_formulas_on_the_safe_side() {
        let (under, over) = (1e-3f64.next_down(), 1e-3);
        assert!(
            (1.0..1.0 + 1e-7).contains(&(self_concordant(under, 1.0) / self_concordant(over, 1.0)))
        );
        assert!((1.0 - 1e-7..1.0).contains(&(discount(under) / discount(over))));
    }

    /// The logistic loss lies above its tangent plus ψ(|t|)·ℓ″·t²/2, and ψ(a+b) ≥ ψ(a)ψ(b).
    #[test]
    fn the_discounted_parabola_lies_under_the_loss() {
        let loss = Loss::Logistic;
        for (m, t) in
            (-40..40).flat_map(|m| (-40..40).map(move |t| (f64::from(m) / 4.0, f64::from(t) / 5.0)))
        {
            let model = loss.value(m)
                + loss.slope(m) * t
                + discount(t.abs()) * loss.curvature(m) * t * t / 2.0;
            assert!(model <= loss.value(m + t) + 1e-14);
            assert!(discount(m.abs()) * discount(t.abs()) <= discount(m.abs() + t.abs()));
        }
    }
}
