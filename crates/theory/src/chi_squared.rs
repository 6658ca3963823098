//! The law of a weighted sum of χ²₁ variables.

use std::f64::consts::PI;

use nalgebra::Complex;

use crate::error::{Error, in_range, probability};

/// The law of Σ w_i·U_i², for independent standard normal U_i and weights w_i ≥ 0.
///
/// The distribution function is right to about 1e-13, for any number and spread of weights.
///
/// ```
/// use tuplewise_theory::WeightedChiSquared;
///
/// // Two equal weights of ½ give the exponential law.
/// let law = WeightedChiSquared::new([0.5, 0.5])?;
/// assert!((law.quantile(0.95)? - 20f64.ln()).abs() < 1e-10);
/// # Ok::<(), tuplewise_theory::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct WeightedChiSquared {
    weights: Vec<f64>,
}

impl WeightedChiSquared {
    /// The law with the given weights.
    ///
    /// # Errors
    /// Unless all are finite and at least 0, and one is positive.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let check = |weight: f64| in_range("a weight", weight, "at least 0", weight >= 0.0);
        let law = Self {
            weights: weights.into_iter().map(check).collect::<Result<_, _>>()?,
        };
        in_range(
            "the sum of the weights",
            law.mean(),
            "positive",
            law.mean() > 0.0,
        )?;
        Ok(law)
    }

    /// The weights.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Σ w_i.
    pub fn mean(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// 2·Σ w_i².
    pub fn variance(&self) -> f64 {
        2.0 * self
            .weights
            .iter()
            .map(|weight| weight * weight)
            .sum::<f64>()
    }

    /// The probability of a value of at most `x`.
    pub fn cdf(&self, x: f64) -> f64 {
        match x {
            ..=0.0 => 0.0,
            _ => self.invert(x, |s| s.inv()).clamp(0.0, 1.0),
        }
    }

    /// The density at `x`.
    pub fn pdf(&self, x: f64) -> f64 {
        match x {
            ..=0.0 => 0.0,
            _ => self
                .invert(x, |_| Complex::from(x.recip()))
                .clamp(0.0, f64::MAX),
        }
    }

    /// The value that is not passed with probability `level`.
    ///
    /// # Errors
    /// Unless 0 < `level` < 1.
    pub fn quantile(&self, level: f64) -> Result<f64, Error> {
        probability("the level", level)?;
        // The law passes 100 times its mean with probability under 1e-22.
        let at = |log: f64| self.mean() * log.exp();
        Ok(at(bisect(-600.0, 100f64.ln(), |log| {
            self.cdf(at(log)) < level
        })))
    }

    /// The inverse Laplace transform, at 1, of `factor(s)`·∏(1 + 2w_i·s/x)^−½.
    ///
    /// The contour is a hyperbola through the saddle point of the distribution function's
    /// integrand. It leans left by under 45°, where the integrand is nowhere larger than at the
    /// saddle, so nothing cancels and the trapezoidal rule converges geometrically.
    fn invert(&self, x: f64, factor: impl Fn(Complex<f64>) -> Complex<f64>) -> f64 {
        const SPACING: f64 = 0.05;
        const LEAN: f64 = 0.5;
        let rates = |s: f64| {
            self.weights
                .iter()
                .map(move |w| (x / (2.0 * w) + s).recip())
        };
        let most = 1.0 + self.weights.len() as f64 / 2.0;
        let saddle = bisect(1.0, most, |s| rates(s).sum::<f64>() / 2.0 + s.recip() > 1.0);
        let curvature = rates(saddle).map(|rate| rate * rate).sum::<f64>() / 2.0 + saddle.powi(-2);
        let width = curvature.sqrt().recip();

        let term = |node: i32| {
            let u = SPACING * f64::from(node);
            let s = saddle + width * Complex::new(LEAN * (1.0 - u.cosh()), u.sinh());
            let logs: Complex<f64> = self
                .weights
                .iter()
                .map(|w| (1.0 + 2.0 * w / x * s).ln())
                .sum();
            (s - logs / 2.0).exp() * factor(s) * width * Complex::new(u.cosh(), LEAN * u.sinh())
        };
        let first = term(0).re;
        let rest = (1..)
            .map(term)
            .take_while(|term| term.norm() > 1e-17 * first);
        (first + 2.0 * rest.map(|term| term.re).sum::<f64>()) * SPACING / (2.0 * PI)
    }
}

/// The point of `low..high` at which `is_below` turns false.
fn bisect(mut low: f64, mut high: f64, is_below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..60 {
        let middle = low.midpoint(high);
        *(if is_below(middle) {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    high
}
