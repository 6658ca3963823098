//! What the last few steps showed of the curvature (L-BFGS; Nocedal, 1980).

use std::collections::VecDeque;

use crate::linalg::{Factor, add_multiples, add_scaled, plus, wide_dot};

/// More steps than this add little, and each costs four passes over θ.
const REMEMBERED: usize = 12;

/// A step, and what it changed in the gradient of the mean loss. Neither depends on λ.
#[derive(Clone)]
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    /// The step's product with that change, and with itself.
    loss_curvature: f64,
    squared_length: f64,
}

impl Secant {
    fn curvature(&self, l2: f64) -> f64 {
        self.loss_curvature + l2 * self.squared_length
    }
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
        let loss_curvature = wide_dot(&step, &change);
        if loss_curvature > 0.0 {
            self.0.push_back(Secant {
                squared_length: wide_dot(&step, &step),
                loss_curvature,
                step,
                change,
            });
        }
    }

    /// An estimate of H⁻¹·`gradient`, for the Hessian H under the penalty `l2`. The secants correct
    /// a `rough` one.
    pub(super) fn solve(&self, gradient: &[f64], l2: f64, rough: &Factor) -> Vec<f64> {
        let mut rest = gradient.to_vec();
        let mut shares = Vec::new();
        for secant in self.0.iter().rev() {
            let share = wide_dot(&secant.step, &rest) / secant.curvature(l2);
            let parts = [&secant.change[..], &secant.step];
            add_multiples(|at| parts[at], &[-share, -share * l2], &mut rest);
            shares.push(share);
        }
        let mut solution = rough.solve(&rest);
        // A diagonal knows nothing of correlations, so the newest secant sets its size.
        if let (Factor::Diagonal(_), Some(newest)) = (rough, self.0.back()) {
            let change = plus(&newest.change, l2, &newest.step);
            let size = newest.curvature(l2) / wide_dot(&change, &rough.solve(&change));
            solution.iter_mut().for_each(|entry| *entry *= size);
        }
        for (secant, share) in self.0.iter().zip(shares.into_iter().rev()) {
            let along =
                wide_dot(&secant.change, &solution) + l2 * wide_dot(&secant.step, &solution);
            add_scaled(
                &mut solution,
                share - along / secant.curvature(l2),
                &secant.step,
            );
        }
        solution
    }
}
