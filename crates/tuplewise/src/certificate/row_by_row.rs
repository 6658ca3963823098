//! The bound in which each row has its own allowance, so that one outlying row spoils nothing.
//!
//! [`Proof::attempt`] is the proof, which holds for any allowances. [`Search`] only chooses them,
//! so it can make the bound loose and never false.

use super::{
    quadratic,
    self_concordance::discount,
    sum_errors::{NewtonStep, SumErrors},
};
use crate::{linalg::Rounded, objective::Point};

/// What does not change from one attempt to the next.
pub(super) struct Proof<'a> {
    pub(super) sums: &'a SumErrors<'a>,
    pub(super) point: &'a Point,
    /// g, less any multiplier.
    pub(super) gradient: &'a Rounded,
}

/// What one set of allowances gave.
struct Attempt {
    /// The bound, if the condition holds.
    gap: Option<f64>,
    /// The allowance that each row would have needed.
    moves: Vec<f64>,
}

impl Proof<'_> {
    /// Tries the allowances χ_i. `None` if the discounted Hessian is too near singular.
    fn attempt(&self, allowances: &[f64]) -> Option<Attempt> {
        // Step 1. With each pair's curvature times ψ(χ_i)ψ(χ_j), the bowl lies under the
        // objective wherever no score moves by more than its allowance.
        let discounts: Vec<f64> = allowances.iter().map(|&t| discount(t)).collect();
        let hessian = self.sums.exact.discounted_hessian(self.point, &discounts);

        // Step 2. The bowl's lower part lies in that region if |x_iᵀd| + ν√(x_iᵀH⁻¹x_i) ≤ χ_i.
        let newton = self.sums.newton_step(&hessian, self.gradient)?;
        let mut rows = newton.moves.iter().zip(allowances);
        let is_within = rows.all(|(movement, allowance)| movement <= allowance);

        // Step 3. The minimum is then in that part, and no lower than the bowl's.
        Some(Attempt {
            gap: is_within.then(|| quadratic::gap(&newton)),
            moves: newton.moves,
        })
    }
}

/// The most attempts, each of which costs a Hessian.
const ATTEMPTS: usize = 8;
/// A bound within this factor of the floor is worth no attempt.
const CLOSE_ENOUGH: f64 = 1.2;
/// A row's allowance is raised to this many times its move. Rows that only just pass are raised
/// too, or each attempt would find a few more.
const WIDENING: f64 = 1.5;
/// A proven bound past this factor of the floor is worth tightening.
const LOOSE: f64 = 2.0;
/// Tightening leaves each row this many times its move.
const TIGHTENING: f64 = 1.02;
/// It goes on while each attempt leaves at most this share of the bound.
const WORTHWHILE: f64 = 0.8;

/// The choice of allowances: wider until the condition holds, then tighter while that pays.
///
/// Its bounds include the multiplier's part of the gap, so that they compare with the others.
pub(super) struct Search<'a> {
    proof: Proof<'a>,
    linear_gap: f64,
    /// The bound for the undiscounted Hessian, which no allowances can beat.
    floor: f64,
    /// The bound from self-concordance. Attempts are spent only while they may improve on it.
    rival: f64,
    /// The least bound that an attempt has proven.
    proven: f64,
    /// Each row's move in the last attempt.
    moves: Vec<f64>,
    attempts_left: usize,
}

impl<'a> Search<'a> {
    /// Starts from the `undiscounted` step, with a `rival` bound to beat.
    pub(super) fn new(
        proof: Proof<'a>,
        undiscounted: NewtonStep,
        linear_gap: f64,
        rival: f64,
    ) -> Self {
        Self {
            proof,
            linear_gap,
            floor: linear_gap + quadratic::gap(&undiscounted),
            rival,
            proven: f64::INFINITY,
            moves: undiscounted.moves,
            attempts_left: ATTEMPTS,
        }
    }

    /// The least bound that was proven, which is infinite if none was.
    pub(super) fn run(mut self) -> f64 {
        if self.best() > CLOSE_ENOUGH * self.floor && self.widen() {
            self.tighten();
        }
        self.proven
    }

    fn best(&self) -> f64 {
        self.rival.min(self.proven)
    }

    /// Raises the allowances until the condition holds, and returns whether it came to.
    fn widen(&mut self) -> bool {
        let mut allowances = vec![0.0; self.moves.len()];
        while self.attempts_left > 0 {
            for (allowance, movement) in allowances.iter_mut().zip(&self.moves) {
                *allowance = (WIDENING * movement).max(*allowance);
            }
            if self.holds_with(&allowances) {
                return true;
            }
        }
        false
    }

    /// Takes back the room that the rows did not need.
    fn tighten(&mut self) {
        while self.attempts_left > 0 && self.best() > LOOSE * self.floor {
            let allowances: Vec<f64> = self
                .moves
                .iter()
                .map(|movement| TIGHTENING * movement)
                .collect();
            let before = self.best();
            if !self.holds_with(&allowances) || self.best() > WORTHWHILE * before {
                return;
            }
        }
    }

    /// Keeps what the allowances prove, and returns whether the condition held.
    fn holds_with(&mut self, allowances: &[f64]) -> bool {
        let Some(Attempt { gap, moves }) = self.proof.attempt(allowances) else {
            // Wider allowances would only flatten the Hessian more.
            self.attempts_left = 0;
            return false;
        };
        self.attempts_left -= 1;
        self.moves = moves;
        if let Some(gap) = gap {
            self.proven = self.proven.min(self.linear_gap + gap);
        }
        gap.is_some()
    }
}
