//! Why a bound has no value.

use std::fmt;

use crate::input::Input;

/// A number outside its range, or the hypothesis of a theorem that fails.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is outside its range.
    #[error("{name} must be {range}, but is {}", Short(*value))]
    OutOfRange {
        /// What the number is.
        name: &'static str,
        /// The values allowed.
        range: &'static str,
        /// The value given.
        value: f64,
    },
    /// Two sizes that must agree do not.
    #[error("{name} is {found}, where {expected} is needed")]
    SizeMismatch {
        /// What was measured.
        name: &'static str,
        /// The size needed.
        expected: usize,
        /// The size given.
        found: usize,
    },
    /// The bound needs an optional constant that was not given.
    #[error("it needs {name}")]
    Missing {
        /// The constant.
        name: &'static str,
    },
    /// The first step is too long for a proof that needs lγ_t ≤ 1 throughout.
    #[error(
        "it needs lγ_t ≤ 1 at every step, but the first has lγ = {}; \
         lower the step size or add an offset", Short(*product)
    )]
    StepTooLarge {
        /// l times the first step.
        product: f64,
    },
    /// With β = 1 the steps are too short for the rate 1/t.
    #[error("with β = 1 it needs 2αγ1 > 1, but 2αγ1 = {}", Short(*product))]
    StepTooSmall {
        /// 2αγ1.
        product: f64,
    },
    /// The decay is outside the range of the paper's theorems.
    #[error("it needs ½ < β ≤ 1, but β = {}", Short(*decay))]
    Decay {
        /// β.
        decay: f64,
    },
    /// The formula is for schedules without an offset.
    #[error("it needs t0 = 0, but t0 = {}", Short(*offset))]
    Offset {
        /// t0.
        offset: f64,
    },
    /// The minimiser is on the boundary of the constraint.
    #[error("it needs θ* inside the constraint, but ‖∇L_n(θ*)‖ = {}", Short(*gradient_norm))]
    Boundary {
        /// ‖∇L_n(θ*)‖.
        gradient_norm: f64,
    },
    /// The bound starts at a later step.
    #[error(
        "it needs a step s with 2α(1 − lγ_s) > β(s+t0)^(β−1)/γ1, and none of the first {steps} has it"
    )]
    TooEarly {
        /// The steps asked for.
        steps: u64,
    },
    /// Lyapunov's equation has no positive solution.
    #[error(
        "the limit needs 2λ_min(Γ) > η, but 2λ_min = {} and η = {}",
        Short(2.0 * least_eigenvalue), Short(*eta)
    )]
    NoLimit {
        /// The least eigenvalue of the Hessian.
        least_eigenvalue: f64,
        /// η.
        eta: f64,
    },
    /// A matrix is not symmetric and positive (semi-)definite.
    #[error("{name} must be {property}")]
    Matrix {
        /// Which matrix.
        name: &'static str,
        /// What it is not.
        property: &'static str,
    },
    /// The bound is true but too large for an `f64`.
    #[error("it is vacuous: {}", Size(*log10))]
    Overflow {
        /// Its logarithm to base 10, where that is known.
        log10: Option<f64>,
    },
    /// A bound that is evaluated step by step was asked for too many.
    #[error("it is evaluated step by step, and {steps} steps pass the limit of {limit}")]
    TooManySteps {
        /// The steps asked for.
        steps: u64,
        /// The most allowed.
        limit: u64,
    },
    /// No number of steps, or no batch, up to the limit brings the bound to the target.
    #[error("the bound stays above {} up to {} {unit}", Short(*target), Short(*limit as f64))]
    Unreachable {
        /// The target.
        target: f64,
        /// The largest value tried.
        limit: u64,
        /// What was varied.
        unit: &'static str,
    },
}

impl Error {
    /// The input that is out of range, misshapen or missing, if it is one that [`Input`] lists.
    /// A failed hypothesis has none.
    pub fn input(&self) -> Option<Input> {
        match self {
            Self::OutOfRange { name, .. }
            | Self::SizeMismatch { name, .. }
            | Self::Missing { name }
            | Self::Matrix { name, .. } => Input::named(name),
            _ => None,
        }
    }
}

/// A number as it was typed if that is short, and otherwise to five digits.
struct Short(f64);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.0.to_string();
        if plain.len() <= 8 {
            f.write_str(&plain)
        } else {
            write!(f, "{:.4e}", self.0)
        }
    }
}

struct Size(Option<f64>);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(log10) => write!(f, "about 10^{}", Short(log10.round())),
            None => f.write_str("past 1e308"),
        }
    }
}

/// Passes `value` on if it is finite and `holds`, so NaN is always refused by name.
pub(crate) fn in_range(
    name: &'static str,
    value: f64,
    range: &'static str,
    holds: bool,
) -> Result<f64, Error> {
    if holds && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::OutOfRange { name, range, value })
    }
}

pub(crate) fn probability(name: &'static str, value: f64) -> Result<f64, Error> {
    in_range(name, value, "between 0 and 1", 0.0 < value && value < 1.0)
}

pub(crate) fn at_least_one(name: &'static str, count: u64) -> Result<f64, Error> {
    in_range(name, count as f64, "at least 1", count >= 1)
}

pub(crate) fn same_size(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::SizeMismatch {
            name,
            expected,
            found,
        })
    }
}

/// Passes a computed value on unless it has left the range of an `f64`.
pub(crate) fn finite(value: f64) -> Result<f64, Error> {
    if value.is_finite() {
        Ok(value)
    } else {
        Err(Error::Overflow { log10: None })
    }
}
