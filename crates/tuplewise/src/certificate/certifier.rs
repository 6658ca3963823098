//! The least of the bounds that apply to an objective with exact sums.

use tuplewise_core::Loss;

use super::{
    bound::{Certificate, Method},
    obstacle,
    premises::Premises,
    row_by_row::{Proof, Search},
    saving::as_saved,
    strong_convexity,
    sum_errors::SumErrors,
    whitening::Whitener,
};
use crate::{
    error::Error,
    linalg::{DMatrix, Rounded},
    objective::{Exact, Objective, Point},
};

/// What a certificate may use beside the gradient. Each costs more than the one before.
#[derive(Clone, Copy)]
pub(crate) enum Evidence<'a> {
    GradientAlone,
    /// This Hessian, and one pass over the rows.
    OneHessian(&'a DMatrix<f64>),
    /// More Hessians too, for the row-by-row bound.
    ManyHessians(&'a DMatrix<f64>),
}

impl<'a> Evidence<'a> {
    /// All that can be had.
    pub(crate) fn fullest(hessian: Option<&'a DMatrix<f64>>) -> Self {
        hessian.map_or(Self::GradientAlone, Self::ManyHessians)
    }

    fn hessian(self) -> Option<&'a DMatrix<f64>> {
        match self {
            Self::GradientAlone => None,
            Self::OneHessian(hessian) | Self::ManyHessians(hessian) => Some(hessian),
        }
    }
}

/// The coordinates of θ through which rounding leaves no useful bound.
pub(crate) enum Culprits {
    Collinear(Vec<usize>),
    Large(Vec<usize>),
}

/// Certifies one point of an objective.
pub(crate) struct Certifier<'a> {
    premises: Premises<'a>,
    sums: SumErrors<'a>,
    point: &'a Point,
}

impl<'a> Certifier<'a> {
    pub(crate) fn new(exact: Exact<'a>, point: &'a Point, gradient: &'a Rounded) -> Self {
        let accuracy = exact.accuracy(point);
        Self {
            premises: Premises {
                theta: &point.theta,
                gradient,
                accuracy,
                constraint: exact.objective.constraint,
            },
            sums: SumErrors { exact, accuracy },
            point,
        }
    }

    pub(crate) fn certify(&self, evidence: Evidence<'_>) -> Certificate {
        let objective = self.sums.exact.objective;
        if objective.l2 == 0.0 {
            return Certificate::NONE;
        }
        let from_hessian = self.by_hessian(evidence).unwrap_or(Certificate::NONE);
        let of_theta = self.premises.by_strong_convexity().least(from_hessian);
        let gradient_length = self.premises.gradient_with_error().length();
        as_saved(of_theta, objective, &self.point.theta, gradient_length)
    }

    /// Whether rounding keeps every proof over `tolerance` near this point, whatever its gradient.
    pub(crate) fn is_hopeless(&self, hessian: &DMatrix<f64>, tolerance: f64) -> bool {
        self.gradient_is_too_rough(tolerance)
            && Whitener::new(hessian, &self.sums.accuracy).is_none()
    }

    /// What is to blame, if rounding keeps this point's bound over `tolerance`.
    pub(crate) fn culprits(&self, tolerance: f64) -> Option<Culprits> {
        let collinear = obstacle::collinear(self.sums.exact);
        if !collinear.is_empty() {
            return Some(Culprits::Collinear(collinear));
        }
        self.gradient_is_too_rough(tolerance)
            .then(|| Culprits::Large(obstacle::largest(self.sums.exact)))
    }

    fn gradient_is_too_rough(&self, tolerance: f64) -> bool {
        let l2 = self.sums.exact.objective.l2;
        let Premises {
            theta, constraint, ..
        } = self.premises;
        let gradient = self.premises.gradient_with_error();
        l2 > 0.0 && strong_convexity::floor(theta, gradient, l2, constraint) > tolerance
    }

    fn by_hessian(&self, evidence: Evidence<'_>) -> Option<Certificate> {
        let hessian = evidence.hessian()?;
        let split = self.premises.split()?;
        let newton = self.sums.newton_step(hessian, &split.gradient)?;
        let at_once = self.premises.by_newton_step(&split, &newton);
        let is_logistic = self.sums.exact.objective.loss == Loss::Logistic;
        if !(is_logistic && matches!(evidence, Evidence::ManyHessians(_))) {
            return Some(at_once);
        }
        let proof = Proof {
            sums: &self.sums,
            point: self.point,
            gradient: &split.gradient,
        };
        let gap = Search::new(proof, newton, split.linear_gap, at_once.gap()).run();
        Some(at_once.least(Certificate::sure(gap, Method::RowByRow)))
    }
}

impl Objective {
    /// The least of the certificates that apply at `theta`, first projected on the constraint.
    ///
    /// # Errors
    /// As [`value`](Self::value); or unless the objective [`is_exact`](Self::is_exact).
    pub fn certify(&self, theta: &[f64], tolerance: f64) -> Result<Certificate, Error> {
        // A projection needs a θ of the right length and of a finite size, which this checks.
        self.value(theta)?;
        let exact = self.require_exact()?;
        let mut feasible = theta.to_vec();
        self.constraint.project(&mut feasible);
        let point = self.first_point(feasible)?;
        let gradient = exact.gradient(&point);
        let hessian = exact.has_hessian().then(|| exact.hessian(&point));
        let evidence = Evidence::fullest(hessian.as_ref());
        Ok(Certifier::new(exact, &point, &gradient)
            .certify(evidence)
            .against(tolerance))
    }
}
