//! The law of a weighted sum of χ²₁ variables.

use std::f64::consts::PI;

use nalgebra::Complex;

use crate::error::{Error, in_range, probability, same_size};

/// The law of Σ w_i·U_i², for independent standard normal U_i and weights w_i ≥ 0. With
/// [shifts](Self::with_shifts) it is that of Σ (√w_i·U_i + b_i)².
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
    /// b_i², one for each weight.
    squared_shifts: Vec<f64>,
}

impl WeightedChiSquared {
    /// The law with the given weights.
    ///
    /// # Errors
    /// Unless all are finite and at least 0, and one is positive.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let check = |weight: f64| in_range("a weight", weight, "at least 0", weight >= 0.0);
        let weights: Vec<f64> = weights.into_iter().map(check).collect::<Result<_, _>>()?;
        let law = Self {
            squared_shifts: vec![0.0; weights.len()],
            weights,
        };
        in_range(
            "the sum of the weights",
            law.mean(),
            "positive",
            law.mean() > 0.0,
        )?;
        Ok(law)
    }

    /// The same with the shifts b_i, which a normal vector's mean gives.
    ///
    /// # Errors
    /// Unless there is one for each weight, and their squares are finite.
    pub fn with_shifts(self, shifts: &[f64]) -> Result<Self, Error> {
        same_size("the number of shifts", shifts.len(), self.weights.len())?;
        let square = |shift: &f64| in_range("a shift's square", shift * shift, "finite", true);
        Ok(Self {
            squared_shifts: shifts.iter().map(square).collect::<Result<_, _>>()?,
            ..self
        })
    }

    /// The weights.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Each w_i with its b_i².
    fn terms(&self) -> impl Iterator<Item = (f64, f64)> {
        let shifts = self.squared_shifts.iter().copied();
        self.weights.iter().copied().zip(shifts)
    }

    /// Σ (w_i + b_i²).
    pub fn mean(&self) -> f64 {
        self.terms().map(|(w, squared)| w + squared).sum()
    }

    /// 2·Σ w_i(w_i + 2b_i²).
    pub fn variance(&self) -> f64 {
        let of_term = |(w, squared): (f64, f64)| 2.0 * w * (w + 2.0 * squared);
        self.terms().map(of_term).sum()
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

    /// The inverse Laplace transform, at 1, of `factor(s)` times the transform of this law over x.
    ///
    /// The contour is a hyperbola through the saddle point of the distribution function's
    /// integrand. It leans left by under 45°, where the integrand is nowhere larger than at the
    /// saddle, so nothing cancels and the trapezoidal rule converges geometrically.
    fn invert(&self, x: f64, factor: impl Fn(Complex<f64>) -> Complex<f64>) -> f64 {
        const SPACING: f64 = 0.05;
        const LEAN: f64 = 0.5;
        let transform = Transform { law: self, x };
        let Some(saddle) = transform.saddle() else {
            return 0.0;
        };
        let width = transform.curvature(saddle).sqrt().recip();

        let term = |node: i32| {
            let u = SPACING * f64::from(node);
            let s = saddle + width * Complex::new(LEAN * (1.0 - u.cosh()), u.sinh());
            let direction = Complex::new(u.cosh(), LEAN * u.sinh());
            (s + transform.log(s)).exp() * factor(s) * width * direction
        };
        let first = term(0).re;
        let rest = (1..)
            .map(term)
            .take_while(|term| term.norm() > 1e-17 * first);
        (first + 2.0 * rest.map(|term| term.re).sum::<f64>()) * SPACING / (2.0 * PI)
    }
}

/// The Laplace transform of a law over x: ∏ (1 + 2w·s/x)^−½·exp(−b²s/(x + 2w·s)).
struct Transform<'a> {
    law: &'a WeightedChiSquared,
    x: f64,
}

impl Transform<'_> {
    /// Past this the saddle is so far out that the shifts alone pass x, up to rounding.
    const FURTHEST_SADDLE: f64 = 1e15;

    fn log(&self, s: Complex<f64>) -> Complex<f64> {
        let of_term = |(w, squared): (f64, f64)| {
            let stretch = 1.0 + 2.0 * w / self.x * s;
            let of_weight = -stretch.ln() / 2.0;
            // The stretch overflows as x nears 0, where a shift of zero must still add nothing.
            if squared == 0.0 {
                return of_weight;
            }
            of_weight - (squared / self.x * s).fdiv(stretch)
        };
        self.law.terms().map(of_term).sum()
    }

    /// For each term, 2w/(x + 2w·s) and b²x/(x + 2w·s)², of which the derivatives are made.
    fn rates(&self, s: f64) -> impl Iterator<Item = (f64, f64)> {
        self.law.terms().map(move |(w, squared)| {
            let stretch = 1.0 + 2.0 * w / self.x * s;
            let of_weight = (self.x / (2.0 * w) + s).recip();
            (of_weight, squared / self.x / stretch / stretch)
        })
    }

    /// Where s + log(transform/s) is least.
    fn saddle(&self) -> Option<f64> {
        let is_falling = |s: f64| {
            let pulls = self.rates(s).map(|(rate, shift)| rate / 2.0 + shift);
            pulls.sum::<f64>() + s.recip() > 1.0
        };
        let mut beyond = 2.0;
        while is_falling(beyond) {
            beyond *= 2.0;
            if beyond > Self::FURTHEST_SADDLE {
                return None;
            }
        }
        Some(bisect(beyond / 2.0, beyond, is_falling))
    }

    /// Its second derivative.
    fn curvature(&self, s: f64) -> f64 {
        let of_term = |(rate, shift): (f64, f64)| rate * (rate / 2.0 + 2.0 * shift);
        self.rates(s).map(of_term).sum::<f64>() + s.powi(-2)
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
