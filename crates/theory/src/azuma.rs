//! The three martingales S₁, S₂, S₃ of section 3, whose printed and corrected tails share all
//! but one factor.

use crate::{
    Error, Setting,
    error::{finite, in_range, probability},
    walk::{Recursion, Walk},
};

/// The sums of squared weights in Azuma's inequality, or bounds on them.
///
/// Here γ̃_j = γ_j(1 − lγ_j), and P_j is the product of 1 − 2αγ̃_k over k = j+1..T.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeightSums {
    /// Σ γ_j⁴P_j², for S₁ and S₃.
    pub fourth: f64,
    /// Σ γ̃_j²P_j², for S₂.
    pub second: f64,
}

impl WeightSums {
    pub(crate) fn exact(setting: &Setting, steps: u64) -> Result<Self, Error> {
        Ok(Weights::new(setting)?.after(setting, steps)?.sums)
    }
}

/// Recursion (4) and the sums, side by side.
pub(crate) struct Weights<'a> {
    setting: &'a Setting,
    recursion: Recursion<'a>,
    pub(crate) sums: WeightSums,
    /// Q = Σ γ_j²P_j².
    pub(crate) undamped: f64,
}

impl<'a> Weights<'a> {
    pub(crate) fn new(setting: &'a Setting) -> Result<Self, Error> {
        setting.require_small_steps()?;
        let sums = WeightSums {
            fourth: 0.0,
            second: 0.0,
        };
        Ok(Self {
            setting,
            recursion: Recursion::new(setting),
            sums,
            undamped: 0.0,
        })
    }
}

impl Walk for Weights<'_> {
    #[inline]
    fn step(&mut self, step: u64, gamma: f64) {
        let (alpha, l, ..) = self.setting.symbols();
        let damped = gamma * (1.0 - l * gamma);
        let carried = (1.0 - 2.0 * alpha * damped).powi(2);
        self.sums.fourth = carried * self.sums.fourth + gamma.powi(4);
        self.sums.second = carried * self.sums.second + damped * damped;
        self.undamped = carried * self.undamped + gamma * gamma;
        self.recursion.step(step, gamma);
    }

    fn bound(&self) -> Result<f64, Error> {
        self.recursion.bound()
    }
}

/// Tails of the form P(S_k ≥ ε) ≤ exp(−ε²/scale_k).
pub(crate) struct Tails {
    scales: [f64; 3],
    /// U, the value of recursion (4).
    mean: f64,
}

impl Tails {
    /// `third_factor` multiplies the scale of S₃: 1 as printed, l² when corrected.
    pub(crate) fn new(setting: &Setting, steps: u64, third_factor: f64) -> Result<Self, Error> {
        setting.require_interior()?;
        let (m, m1) = (setting.noise_bound()?, setting.error_bound()?);
        let weights = Weights::new(setting)?.after(setting, steps)?;
        let WeightSums { fourth, second } = weights.sums;
        let l = setting.constants.smoothness;
        let scales = [
            finite(4.0 * m.powi(4) * fourth)?,
            finite(8.0 * (m1 * (2.0 * l * m1 + m)).powi(2) * second)?,
            finite(8.0 * third_factor * (m * m1).powi(2) * fourth)?,
        ];
        Ok(Self {
            scales,
            mean: weights.bound()?,
        })
    }

    pub(crate) fn at(&self, epsilon: f64) -> Result<[f64; 3], Error> {
        in_range("the deviation ε", epsilon, "positive", epsilon > 0.0)?;
        Ok(self
            .scales
            .map(|scale| (-(epsilon / scale.sqrt()).powi(2)).exp()))
    }

    /// U + ε, for the ε at which the three tails at ε/3 add up to δ.
    pub(crate) fn union_bound(&self, delta: f64) -> Result<f64, Error> {
        let log = -probability("δ", delta)?.ln();
        let widest = self.scales.into_iter().fold(0.0, f64::max);
        // In x = (ε/3)²/widest, the sum is from one to three times e^−x.
        let (mut low, mut high) = (log, log + 3f64.ln());
        for _ in 0..60 {
            let x = low.midpoint(high);
            let sum: f64 = self
                .scales
                .iter()
                .map(|scale| (log - x * widest / scale).exp())
                .sum();
            *(if sum > 1.0 { &mut low } else { &mut high }) = x;
        }
        finite(self.mean + 3.0 * (high * widest).sqrt())
    }
}
