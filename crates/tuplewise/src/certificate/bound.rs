//! What a proof gives.

use std::fmt;

use serde::{Deserialize, Serialize};
use tuplewise_core::Kernel;

use crate::{
    choice::{self, choices},
    linalg::at_most,
};

/// The roundings in the last formula of any proof, which adds and multiplies positive numbers.
const LAST_STEPS: usize = 8;

/// The argument that proves a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// There is no bound: there is no penalty, or no proof gave a finite number.
    None,
    /// The penalty's curvature alone: ‖g‖²/(2λ), or its form under a constraint.
    StrongConvexity,
    /// The Hessian, with the logistic loss's |ℓ‴| ≤ ℓ″ (Bach, 2010).
    SelfConcordance,
    /// The Hessian, discounted for how far each row's score can move.
    RowByRow,
    /// The Hessian of the squared loss, which is constant.
    Quadratic,
    /// Strong convexity, with a confidence bound on the gradient from fresh tuples.
    SampledGradient,
}

choices!(Method {
    None: "none",
    StrongConvexity: "strong-convexity",
    SelfConcordance: "self-concordance",
    RowByRow: "row-by-row",
    Quadratic: "quadratic",
    SampledGradient: "sampled-gradient",
});

/// A bound on the objective's distance from its minimum.
///
/// It bounds the optimisation error alone, and says nothing of how the model does on new data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Certificate {
    /// The bound, unless λ = 0.
    pub gap_bound: Option<f64>,
    /// The probability with which it holds: 1 unless the gradient was sampled, and 0 if there is none.
    pub confidence: f64,
    /// Its proof.
    #[serde(with = "choice")]
    pub method: Method,
    /// Whether it is within the tolerance.
    pub reached: bool,
    /// Whether it takes a kernel at its word: that it is convex, that its gradient is right and
    /// rounds no more than it says, and that any stated bound on it holds. A probe has refuted none
    /// of that. It is false for the built-in kernels, and so for every model.
    #[serde(skip)]
    pub assumes_kernel: bool,
}

impl Certificate {
    pub(super) const NONE: Self = Self {
        gap_bound: None,
        confidence: 0.0,
        method: Method::None,
        reached: false,
        assumes_kernel: false,
    };

    /// A bound that surely holds. One that is infinite or NaN is no bound.
    pub(super) fn sure(gap: f64, method: Method) -> Self {
        let gap = at_most(gap, LAST_STEPS).next_up();
        if !gap.is_finite() {
            return Self::NONE;
        }
        Self {
            gap_bound: Some(gap),
            confidence: 1.0,
            method,
            ..Self::NONE
        }
    }

    /// The same bound, if there is one, with this much more.
    pub(super) fn raised(self, rise: f64) -> Self {
        let gap = (self.gap() + rise).next_up();
        if !gap.is_finite() {
            return Self::NONE;
        }
        Self {
            gap_bound: Some(gap),
            ..self
        }
    }

    /// The same bound, if there is one, where it is about this `kernel`.
    pub(super) fn for_kernel(mut self, kernel: &dyn Kernel) -> Self {
        self.assumes_kernel = self.gap_bound.is_some() && !kernel.is_proven();
        self
    }

    /// The same bound, if there is one, where it fails with probability up to `delta`. However
    /// small that is, the bound is not sure.
    pub(super) fn failing_with(mut self, delta: f64) -> Self {
        if self.gap_bound.is_some() {
            self.confidence = (1.0 - delta).min(1f64.next_down());
        }
        self
    }

    /// The bound, which is infinite if there is none.
    pub(crate) fn gap(&self) -> f64 {
        self.gap_bound.unwrap_or(f64::INFINITY)
    }

    pub(super) fn least(self, other: Self) -> Self {
        if other.gap() < self.gap() {
            other
        } else {
            self
        }
    }

    pub(crate) fn against(mut self, tolerance: f64) -> Self {
        self.reached = self.gap() <= tolerance;
        self
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(gap) = self.gap_bound else {
            return write!(f, "no bound on the gap");
        };
        write!(f, "the gap is at most {gap:e}")?;
        if self.confidence < 1.0 {
            write!(f, " with probability {}", self.confidence)?;
        }
        if self.assumes_kernel {
            write!(
                f,
                ", assuming that the kernel is convex and its gradient as stated"
            )?;
        }
        Ok(())
    }
}
