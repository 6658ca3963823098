//! The sharp bounds in probability, from Pinelis's inequality for vector martingales.

use super::{LocalCurvature, contraction, spread};
use crate::{
    Error, Setting,
    error::{finite, probability},
    walk::Walk,
};

/// A bound on ‖e_{T+1}‖² with probability 1 − δ, of order γ_T·log(1/δ).
///
/// Let k² be the maximum of (l − s)(s − μ) over s in [α, L]. From m = R = ‖e_1‖ and V = C = 0,
/// step t does
///
/// ```text
/// v = min(vmax, (√v1 + kR)²)      b = min(bmax, M + (l − μ)R)
/// m ← rm      V ← r²V + γ²v/B      C ← max(rC, γb/B)
/// R ← rad(log(4t(t+1)/δ)),   rad(x) = min(M1, m + Cx/3 + √((Cx/3)² + 2Vx))
/// ```
///
/// and the bound is rad(log(4/δ))². If r > 1 and R = M1, (m, V, C) restart at (M1, 0, 0).
///
/// # Errors
/// Unless 0 < δ < 1 and M is given; past [`MAX_STEPS`](crate::MAX_STEPS); or on overflow.
pub fn deviation(setting: &Setting, steps: u64, delta: f64) -> Result<f64, Error> {
    Radius::new(setting, delta)?.after(setting, steps)?.bound()
}

/// The value at T of a curve that ‖e_{t+1}‖² stays under for all t at once, with probability
/// 1 − δ. It is R² of [`deviation`] at 2δ.
///
/// # Errors
/// As [`deviation`].
pub fn envelope(setting: &Setting, steps: u64, delta: f64) -> Result<f64, Error> {
    Envelope::new(setting, delta)?
        .after(setting, steps)?
        .bound()
}

pub(crate) struct Envelope<'a>(Radius<'a>);

impl<'a> Envelope<'a> {
    pub(crate) fn new(setting: &'a Setting, delta: f64) -> Result<Self, Error> {
        let mut walk = Radius::new(setting, delta)?;
        walk.log -= std::f64::consts::LN_2;
        Ok(Self(walk))
    }
}

impl Walk for Envelope<'_> {
    #[inline]
    fn step(&mut self, step: u64, gamma: f64) {
        self.0.step(step, gamma);
    }

    fn bound(&self) -> Result<f64, Error> {
        finite(self.0.envelope.powi(2))
    }
}

pub(crate) struct Radius<'a> {
    setting: &'a Setting,
    local: Option<&'a LocalCurvature>,
    /// log(4/δ).
    log: f64,
    /// k.
    slope: f64,
    /// M.
    noise_bound: f64,
    /// m, the error of exact gradient steps.
    drift: f64,
    /// V, the variance of the noise that is still felt.
    variance: f64,
    /// C, its largest term.
    jump: f64,
    /// R.
    envelope: f64,
}

impl<'a> Radius<'a> {
    pub(crate) fn new(setting: &'a Setting, delta: f64) -> Result<Self, Error> {
        let constants = &setting.constants;
        let middle = constants.smoothness.midpoint(constants.kernel_convexity);
        let worst = middle.clamp(constants.strong_convexity, constants.risk_smoothness);
        let start = constants.initial_squared_error.sqrt();
        Ok(Self {
            setting,
            local: None,
            log: 4f64.ln() - probability("δ", delta)?.ln(),
            slope: spread(constants, worst).sqrt(),
            noise_bound: setting.noise_bound()?,
            drift: start,
            variance: 0.0,
            jump: 0.0,
            envelope: start,
        })
    }

    pub(super) fn with_local_curvature(self, curvature: &'a LocalCurvature) -> Self {
        Self {
            local: Some(curvature),
            ..self
        }
    }

    /// α, or more if the envelope is near enough to θ* for that to be known.
    #[inline]
    fn least_curvature(&self) -> f64 {
        let constants = &self.setting.constants;
        let local = self.local.map_or(0.0, |local| local.at(self.envelope));
        local.clamp(constants.strong_convexity, constants.risk_smoothness)
    }

    /// rad(x). After an overflow the sum may be NaN, and `min` then leaves M1 or infinity.
    #[inline]
    fn at(&self, x: f64) -> f64 {
        let linear = self.jump * x / 3.0;
        let radius = self.drift + linear + (linear * linear + 2.0 * self.variance * x).sqrt();
        radius.min(self.setting.constants.error_bound.unwrap_or(f64::INFINITY))
    }
}

impl Walk for Radius<'_> {
    #[inline]
    fn step(&mut self, step: u64, gamma: f64) {
        let Setting {
            constants, batch, ..
        } = self.setting;
        let r = contraction(constants, self.least_curvature(), gamma);
        let v = (constants.variance.sqrt() + self.slope * self.envelope).powi(2);
        let v = v.min(constants.uniform_variance.unwrap_or(f64::INFINITY));
        let b =
            self.noise_bound + (constants.smoothness - constants.kernel_convexity) * self.envelope;
        let b = b.min(constants.uniform_noise_bound.unwrap_or(f64::INFINITY));
        self.drift *= r;
        self.variance = r * r * self.variance + gamma * gamma * v / batch;
        self.jump = (r * self.jump).max(gamma * b / batch);
        let t = step as f64;
        self.envelope = self.at(self.log + (t * (t + 1.0)).ln());
        if r > 1.0 && Some(self.envelope) == constants.error_bound {
            (self.drift, self.variance, self.jump) = (self.envelope, 0.0, 0.0);
        }
    }

    fn bound(&self) -> Result<f64, Error> {
        finite(self.at(self.log).powi(2))
    }
}
