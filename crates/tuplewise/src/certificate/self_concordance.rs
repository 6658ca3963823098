//! The bound from the Hessian of the logistic loss, whose curvature cannot fall fast (Bach, 2010).
//!
//! 1. Over a move of t, a margin keeps the share ψ(t) of its curvature: [`discount`].
//! 2. At a distance r in the norm of H, no margin has moved by more than Rr, so
//!    F(θ + Δ) ≥ F(θ) − νr + ψ(Rr)·r²/2. [`NewtonStep`] has ν and the reach R.
//! 3. The right side is least where e^−Rr = 1 − Rν: [`gap`].

use super::sum_errors::NewtonStep;
use crate::linalg::{at_least, at_most};

/// Below this, each formula here cancels, and the start of its series takes its place.
const SMALL: f64 = 1e-3;
/// Above it, terms with 16 roundings cancel to no less than SMALL/4 of their sizes. That is as much
/// as this many roundings of the result.
const CANCELLING_STEPS: usize = (16.0 * 4.0 / SMALL) as usize;

/// Lemma 10.2's ψ(t) = 2(e^−t + t − 1)/t², from below, which is the safe side.
pub(super) fn discount(t: f64) -> f64 {
    let computed = if t < SMALL {
        1.0 - t / 3.0
    } else {
        2.0 * ((-t).exp_m1() + t) / (t * t)
    };
    at_least(computed, CANCELLING_STEPS)
}

/// Theorem 10.3's (u + (1 − u)·log(1 − u))/R², for u = Rν < 1. Otherwise there is no bound.
pub(super) fn gap(newton: &NewtonStep) -> f64 {
    let NewtonStep {
        decrement, reach, ..
    } = *newton;
    // The bound is ν² times a function that rises with u.
    let u = at_most(reach * decrement, 1);
    let factor = if u < SMALL {
        // The series is 1/2 + u/6 + u²/12 + …. With 11 for 12 it covers all later terms.
        0.5 + u / 6.0 + u * u / 11.0
    } else if u < 1.0 {
        (u + (1.0 - u) * (-u).ln_1p()) / (u * u)
    } else {
        f64::INFINITY
    };
    at_most(factor, CANCELLING_STEPS) * decrement * decrement
}

#[cfg(test)]
mod tests {
    use tuplewise_core::Loss;

    use super::*;

    #[test]
    fn the_series_join_their_formulas_on_the_safe_side() {
        let gap_at = |decrement: f64| {
            gap(&NewtonStep {
                decrement,
                reach: 1.0,
                moves: Vec::new(),
            })
        };
        let under = SMALL.next_down();
        assert!((1.0..1.0 + 1e-7).contains(&(gap_at(under) / gap_at(SMALL))));
        assert!((1.0 - 1e-7..1.0).contains(&(discount(under) / discount(SMALL))));
    }

    /// The logistic loss lies above its tangent plus ψ(|t|)·ℓ″·t²/2, and ψ(a+b) ≥ ψ(a)ψ(b).
    #[test]
    fn the_discounted_parabola_lies_under_the_loss() {
        let loss = Loss::Logistic;
        for m in (-40..40).map(|k| f64::from(k) / 4.0) {
            for t in (-40..40).map(|k| f64::from(k) / 5.0) {
                let tangent = loss.value(m) + loss.slope(m) * t;
                let parabola = tangent + discount(t.abs()) * loss.curvature(m) * t * t / 2.0;
                assert!(parabola <= loss.value(m + t) + 1e-14);
                assert!(discount(m.abs()) * discount(t.abs()) <= discount(m.abs() + t.abs()));
            }
        }
    }
}
