//! The least of the bounds that apply to an objective with exact sums.

use tuplewise_core::Loss;

use super::{
    bound::{Certificate, Method},
    multiplier::Split,
    quadratic,
    row_by_row::{Proof, Search},
    self_concordance,
    strong_convexity::{self, Gradient},
    sum_errors::SumErrors,
};
use crate::{
    error::Error,
    linalg::DMatrix,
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

/// Certifies points of one objective.
pub(crate) struct Certifier<'a> {
    sums: SumErrors<'a>,
}

impl<'a> Certifier<'a> {
    pub(crate) fn new(exact: Exact<'a>) -> Self {
        Self {
            sums: SumErrors::new(exact),
        }
    }

    pub(crate) fn certify(
        &self,
        point: &Point,
        gradient: &[f64],
        evidence: Evidence<'_>,
    ) -> Certificate {
        let objective = self.sums.exact.objective;
        if objective.l2 == 0.0 {
            return Certificate::NONE;
        }
        let split = || Split::new(&point.theta, gradient, objective.constraint);
        let from_hessian = match (objective.loss, evidence.hessian()) {
            (Loss::Squared, Some(hessian)) => self.of_squared_loss(&split(), hessian),
            (Loss::Logistic, Some(hessian)) => {
                let may_search = matches!(evidence, Evidence::ManyHessians(_));
                self.of_logistic_loss(point, &split(), hessian, may_search)
            }
            // Of any other loss, such as the squared hinge, the curvature can vanish at once.
            _ => Certificate::NONE,
        };
        self.by_strong_convexity(point, gradient)
            .least(from_hessian)
    }

    fn by_strong_convexity(&self, point: &Point, gradient: &[f64]) -> Certificate {
        let objective = self.sums.exact.objective;
        let gradient = Gradient {
            computed: gradient,
            error: self.sums.gradient_error,
        };
        let gap = strong_convexity::gap(&point.theta, gradient, objective.l2, objective.constraint);
        Certificate::sure(gap, Method::StrongConvexity)
    }

    fn of_squared_loss(&self, split: &Split, hessian: &DMatrix<f64>) -> Certificate {
        let Some(newton) = self.sums.newton_step(hessian, &split.gradient) else {
            return Certificate::NONE;
        };
        Certificate::sure(
            split.linear_gap + quadratic::gap(&newton),
            Method::Quadratic,
        )
    }

    fn of_logistic_loss(
        &self,
        point: &Point,
        split: &Split,
        hessian: &DMatrix<f64>,
        may_search: bool,
    ) -> Certificate {
        let Some(newton) = self.sums.newton_step(hessian, &split.gradient) else {
            return Certificate::NONE;
        };
        let gap = split.linear_gap + self_concordance::gap(&newton);
        let self_concordant = Certificate::sure(gap, Method::SelfConcordance);
        if !may_search {
            return self_concordant;
        }
        let proof = Proof {
            sums: &self.sums,
            point,
            gradient: &split.gradient,
        };
        let gap = Search::new(proof, newton, split.linear_gap, self_concordant.gap()).run();
        self_concordant.least(Certificate::sure(gap, Method::RowByRow))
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
        Ok(Certifier::new(exact)
            .certify(&point, &gradient, evidence)
            .against(tolerance))
    }
}
