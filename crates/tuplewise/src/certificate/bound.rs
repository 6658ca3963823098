//! What a proof gives.

use serde::{Deserialize, Serialize};

use crate::choice::{self, choices};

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
}

impl Certificate {
    pub(super) const NONE: Self = Self {
        gap_bound: None,
        confidence: 0.0,
        method: Method::None,
        reached: false,
    };

    /// A bound that surely holds. One that is infinite or NaN is no bound.
    pub(super) fn sure(gap: f64, method: Method) -> Self {
        if !gap.is_finite() {
            return Self::NONE;
        }
        Self {
            gap_bound: Some(gap.max(0.0)),
            confidence: 1.0,
            method,
            reached: false,
        }
    }

    /// The same bound, if there is one, where it holds only with this probability.
    pub(super) fn with_confidence(mut self, confidence: f64) -> Self {
        if self.gap_bound.is_some() {
            self.confidence = confidence;
        }
        self
    }

    /// The bound, which is infinite if there is none.
    pub(super) fn gap(&self) -> f64 {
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
