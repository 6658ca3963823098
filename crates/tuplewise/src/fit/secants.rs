//! What the last few steps showed of the curvature (L-BFGS; Nocedal, 1980).

use std::collections::VecDeque;

use crate::linalg::{Factor, add_scaled, dot, plus};

/// More steps than this add little, and each costs four passes over θ.
const REMEMBERED: usize = 12;

/// A step, and what it changed in the gradient of the mean loss. Neither depends on λ.
#[derive(Clone)]
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
}

/// The newest is last.
#[derive(Clone, Default)]
pub(super) struct Secants(VecDeque<Secant>);

impl Secants {
    pub(super) fn push(&mut self, step: Vec<f64>, change: Vec<f64>) {
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        // The loss is convex, so a curvature that is not positive is rounding.
        if dot(&step, &change) > 0.0 {
            self.0.push_back(Secant { step, change });
        }
    }

    /// An estimate of H⁻¹·`gradient`, for the Hessian H under the penalty `l2`. The secants correct
    /// a `rough` one.
    pub(super) fn solve(&self, gradient: &[f64], l2: f64, rough: &Factor) -> Vec<f64> {
        let mut rest = gradient.to_vec();
        let mut taken = Vec::new();
        for Secant { step, change } in self.0.iter().rev() {
            let change = plus(change, l2, step);
            let curvature = dot(step, &change);
            let share = dot(step, &rest) / curvature;
            add_scaled(&mut rest, -share, &change);
            taken.push((step, change, curvature, share));
        }
        let mut solution = rough.solve(&rest);
        // A diagonal knows nothing of correlations, so the newest secant sets its size.
        if let (Factor::Diagonal(_), Some((_, change, curvature, _))) = (rough, taken.first()) {
            let size = curvature / dot(change, &rough.solve(change));
            solution.iter_mut().for_each(|entry| *entry *= size);
        }
        for (step, change, curvature, share) in taken.into_iter().rev() {
            let excess = dot(&change, &solution) / curvature;
            add_scaled(&mut solution, share - excess, step);
        }
        solution
    }
}
