//! The sharp bound on a_{T+1}.

use super::{contraction, spread};
use crate::{
    Constants, Error, Setting,
    walk::{Rescaled, Walk},
};

/// A bound on a_{T+1} = E‖θ_{T+1} − θ*‖² that no other can improve for one step.
///
/// From A = a_1, each step takes the best ε > 0, with ω = (1+ε)/B, in
///
/// ```text
/// ρ = max over s in [α, L] of (1 − γs)² + γ²ω(l − s)(s − μ)
/// A ← min(ρA + γ²(1 + 1/ε)v1/B,  r²A + γ²vmax/B,  M1²)
/// ```
///
/// It is exact for a quadratic kernel with μ = l, and never above
/// [`corrected::recursion`](crate::corrected::recursion).
///
/// # Errors
/// Past [`MAX_STEPS`](crate::MAX_STEPS), or on overflow.
pub fn mean_squared_error(setting: &Setting, steps: u64) -> Result<f64, Error> {
    Mean::new(setting).after(setting, steps)?.bound()
}

pub(crate) struct Mean<'a> {
    setting: &'a Setting,
    error: Rescaled,
}

impl<'a> Mean<'a> {
    pub(crate) fn new(setting: &'a Setting) -> Self {
        Self {
            setting,
            error: Rescaled::new(setting.constants.initial_squared_error),
        }
    }
}

impl Walk for Mean<'_> {
    #[inline]
    fn step(&mut self, _: u64, gamma: f64) {
        let Setting {
            constants, batch, ..
        } = self.setting;
        let Rescaled {
            value: error, unit, ..
        } = self.error;
        let step = Step {
            constants,
            batch: *batch,
            gamma,
            error,
            variance: constants.variance * unit,
        };
        let mut next = step.best();
        if let Some(most) = constants.uniform_variance {
            let r = contraction(constants, constants.strong_convexity, gamma);
            next = next.min(r * r * error + gamma * gamma * most * unit / batch);
        }
        if let Some(most) = constants.error_bound {
            next = next.min(most * most * unit);
        }
        self.error.set(next);
    }

    fn bound(&self) -> Result<f64, Error> {
        self.error.get()
    }
}

/// One step from A = `error`. Every ε gives a true bound, so the search affects only tightness.
struct Step<'a> {
    constants: &'a Constants,
    batch: f64,
    gamma: f64,
    error: f64,
    variance: f64,
}

impl Step<'_> {
    /// The bound is convex in ε, and in three pieces: the worst s is α, L or in between. So its
    /// least value is where a piece is flat, or where those of α and L cross.
    #[inline]
    fn best(&self) -> f64 {
        let Self {
            constants,
            batch,
            gamma,
            error,
            variance,
        } = *self;
        let ends = [constants.strong_convexity, constants.risk_smoothness];
        let [low, high] = ends.map(|s| (variance / (error * spread(constants, s))).sqrt());
        // The factors at α and L differ by γ(L − α) times a term that is linear in ω.
        let (ends, limits) = (
            ends[0] + ends[1],
            constants.smoothness + constants.kernel_convexity,
        );
        let crossing = (2.0 - gamma * ends) / (gamma * (limits - ends));
        let candidates = [
            1.0,
            low,
            high,
            crossing * batch - 1.0,
            self.inner_flat() * batch - 1.0,
        ];
        // A candidate that does not exist is NaN, which `min` passes over.
        candidates
            .map(|epsilon| self.at(epsilon.clamp(1e-30, 1e30)))
            .into_iter()
            .fold(f64::INFINITY, f64::min)
    }

    /// ρA + γ²(1 + 1/ε)v1/B.
    #[inline]
    fn at(&self, epsilon: f64) -> f64 {
        let Self {
            constants,
            batch,
            gamma,
            error,
            variance,
        } = *self;
        let (alpha, risk) = (constants.strong_convexity, constants.risk_smoothness);
        let omega = (1.0 + epsilon) / batch;
        let factor =
            |s: f64| (1.0 - gamma * s).powi(2) + gamma * gamma * omega * spread(constants, s);
        let rho = if omega > 1.0 {
            let limits = constants.smoothness + constants.kernel_convexity;
            let peak = (gamma * omega * limits - 2.0) / (2.0 * gamma * (omega - 1.0));
            factor(peak.clamp(alpha, risk))
        } else {
            factor(alpha).max(factor(risk))
        };
        rho * error + gamma * gamma * (1.0 + epsilon.recip()) * variance / batch
    }

    /// The ω > 1 at which the inner piece is flat: a/(ω − 1)² + b/(ω − 1/B)² = 1.
    #[inline]
    fn inner_flat(&self) -> f64 {
        let Self {
            constants,
            batch,
            gamma,
            error,
            variance,
        } = *self;
        let half_width = (constants.smoothness - constants.kernel_convexity) / 2.0;
        let middle = constants.kernel_convexity + half_width;
        let root_a = (1.0 - gamma * middle).abs() / (gamma * half_width);
        let root_b = (variance / error).sqrt() / (batch * half_width);
        let shift = 1.0 - batch.recip();
        // Newton's method on the left side to the power −½, which is concave and nearly straight.
        let mut x = root_a.max(root_b - shift).max(1e-12);
        for _ in 0..16 {
            let (near, far) = (x.recip(), (x + shift).recip());
            let (first, second) = ((root_a * near).powi(2), (root_b * far).powi(2));
            let sum = first + second;
            let rise = sum * (sum.sqrt() - 1.0) / (first * near + second * far);
            x += rise.max(0.0);
            if !(rise > 1e-3 * x) {
                break;
            }
        }
        1.0 + x
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn no_epsilon_of_a_fine_grid_beats_the_chosen_one(
            shares in prop::array::uniform3(prop_oneof![Just(1.0), 0.01..1.0f64]),
            logs in prop::array::uniform3(-3.0..1.0f64),
            batch in prop_oneof![Just(1.0), 1.0..40.0f64],
        ) {
            let mut constants = Constants::new(3.0 * shares[0] * shares[1], 3.0);
            constants.risk_smoothness = 3.0 * shares[0];
            constants.kernel_convexity = constants.strong_convexity * shares[2];
            let [gamma, error, variance] = logs.map(f64::exp);
            let step = Step { constants: &constants, batch, gamma, error, variance };
            let grid = (-3000..3000).map(|k| step.at((f64::from(k) / 300.0).exp()));
            prop_assert!(step.best() <= grid.fold(f64::INFINITY, f64::min) * (1.0 + 1e-9));
        }
    }
}
