//! Proven bounds on how far an objective is above its minimum.

mod curvature;
mod first_order;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

pub use first_order::{certify, certify_by_sampling};

use crate::{
    Error, Objective, choice,
    numeric::in_lanes,
    objective::{Exact, Point},
    sums::Term,
};

/// The argument that proves a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// There is no bound, since there is no penalty.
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
    pub(crate) const NONE: Self = Self {
        gap_bound: None,
        confidence: 0.0,
        method: Method::None,
        reached: false,
    };

    fn sure(gap: f64, method: Method) -> Self {
        if gap.is_finite() {
            Self {
                gap_bound: Some(gap.max(0.0)),
                confidence: 1.0,
                method,
                reached: false,
            }
        } else {
            Self::NONE
        }
    }

    pub(crate) fn gap(&self) -> f64 {
        self.gap_bound.unwrap_or(f64::INFINITY)
    }

    fn least(self, other: Self) -> Self {
        if other.gap() < self.gap() {
            other
        } else {
            self
        }
    }

    pub(crate) fn against(self, tolerance: f64) -> Self {
        Self {
            reached: self.gap() <= tolerance,
            ..self
        }
    }
}

impl Objective {
    /// The least of the certificates that apply at `theta`, first projected on the constraint.
    ///
    /// # Errors
    /// As [`value`](Self::value); or unless the objective [`is_exact`](Self::is_exact).
    pub fn certify(&self, theta: &[f64], tolerance: f64) -> Result<Certificate, Error> {
        self.value(theta)?;
        let (exact, mut theta) = (self.require_exact()?, theta.to_vec());
        self.constraint.project(&mut theta);
        let point = self.first_point(theta)?;
        let hessian = exact.has_hessian().then(|| exact.hessian(&point, None));
        Ok(Certifier::new(exact)
            .certify(
                &point,
                &exact.gradient(&point),
                hessian.as_ref(),
                Effort::Full,
            )
            .against(tolerance))
    }

    pub(crate) fn require_exact(&self) -> Result<Exact<'_>, Error> {
        let limit = "exact sums over all class triplets are limited to 1024 rows; use fewer, or --triplets neighbours";
        self.exact().ok_or_else(|| Error::Limit(limit.into()))
    }
}

/// How much a certificate from the Hessian may cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effort {
    /// One pass over the rows.
    Quick,
    /// More Hessians too, for the row-by-row bound.
    Full,
}

/// Certifies points of one objective.
pub(crate) struct Certifier<'a> {
    exact: Exact<'a>,
    /// The number of pairs that each row is in.
    degrees: Vec<f64>,
    /// A bound on the norm of the gradient's error.
    gradient_error: f64,
}

impl<'a> Certifier<'a> {
    pub(crate) fn new(exact: Exact<'a>) -> Self {
        let (degrees, rows, features) = (
            exact.sums.degrees(),
            exact.sums.rows(),
            exact.objective.features(),
        );
        let lanes = in_lanes(rows.len(), 1 << 13, |lane| {
            let lane = lane.inspect(|&at| features.prefetch(rows, at));
            lane.map(|at| degrees[at] * features.norm(rows[at]))
                .sum::<f64>()
        });
        let mean_length = lanes.iter().sum::<f64>() / exact.sums.count();
        Self {
            exact,
            degrees,
            gradient_error: exact.profile(Term::Slope).error() * mean_length,
        }
    }

    /// The least bound that needs only the gradient or, if it is given, the Hessian too.
    pub(crate) fn certify(
        &self,
        point: &Point,
        gradient: &[f64],
        hessian: Option<&DMatrix<f64>>,
        effort: Effort,
    ) -> Certificate {
        let Objective { l2, constraint, .. } = *self.exact.objective;
        if l2 == 0.0 {
            return Certificate::NONE;
        }
        let gap = first_order::bound(&point.theta, gradient, self.gradient_error, l2, constraint);
        let first = Certificate::sure(gap, Method::StrongConvexity);
        hessian.map_or(first, |hessian| {
            first.least(self.by_curvature(point, gradient, hessian, effort))
        })
    }
}
