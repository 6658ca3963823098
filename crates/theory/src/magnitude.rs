//! Non-negative numbers held by their logarithms, for factors such as exp(2αlγ1²).

use std::ops::{Add, Mul};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Magnitude(f64);

/// e^x.
pub(crate) fn exp(x: f64) -> Magnitude {
    Magnitude(x)
}

/// base^exponent, for a positive base.
pub(crate) fn power(base: f64, exponent: f64) -> Magnitude {
    Magnitude(exponent * base.ln())
}

impl Magnitude {
    pub(crate) const ZERO: Self = Self(f64::NEG_INFINITY);

    pub(crate) fn of(value: f64) -> Self {
        Self(value.ln())
    }

    pub(crate) fn powf(self, exponent: f64) -> Self {
        Self(self.0 * exponent)
    }

    pub(crate) fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// max(self − other, 0).
    pub(crate) fn excess_over(self, other: Self) -> Self {
        if self <= other {
            Self::ZERO
        } else {
            Self(self.0 + (-(other.0 - self.0).exp_m1()).ln())
        }
    }

    pub(crate) fn value(self) -> Result<f64, Error> {
        let log10 = Some(self.0 / std::f64::consts::LN_10).filter(|log| log.is_finite());
        Some(self.0.exp())
            .filter(|value| value.is_finite())
            .ok_or(Error::Overflow { log10 })
    }
}

impl Add for Magnitude {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (high, low) = if self >= other {
            (self, other)
        } else {
            (other, self)
        };
        if low == Self::ZERO {
            high
        } else {
            Self(high.0 + (low.0 - high.0).exp().ln_1p())
        }
    }
}

impl Mul for Magnitude {
    type Output = Self;

    #[expect(
        clippy::suspicious_arithmetic_impl,
        reason = "a product adds the logarithms"
    )]
    fn mul(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Mul<f64> for Magnitude {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        self * Self::of(factor)
    }
}
