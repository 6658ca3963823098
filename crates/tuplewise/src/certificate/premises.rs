//! The bounds that need only totals over the rows, and so hold wherever those are kept.

use tuplewise_core::{Constraint, Loss};

use super::{
    bound::{Certificate, Method},
    multiplier::Split,
    quadratic, self_concordance,
    strong_convexity::{self, Gradient},
    sum_errors::{Gauge, Leverages, NewtonStep, Whitened},
};
use crate::{
    linalg::{DMatrix, Rounded},
    objective::Accuracy,
};

/// What the sums at one θ have shown.
pub(crate) struct Premises<'a> {
    pub(crate) theta: &'a [f64],
    pub(crate) gradient: &'a Rounded,
    pub(crate) accuracy: Accuracy<'a>,
    pub(crate) constraint: Constraint,
}

/// A proof from the Hessian, which lacks only the rows' leverages.
pub(crate) struct Unfinished {
    split: Split,
    whitened: Whitened,
}

impl Unfinished {
    /// What measures those.
    pub(crate) fn gauge(&self) -> &Gauge {
        &self.whitened.gauge
    }
}

impl<'a> Premises<'a> {
    /// Row i's sum of slopes is off by at most ε₁n_i/N, and so the gradient by ε₁Σ n_i‖x_i‖/N.
    pub(super) fn gradient_with_error(&self) -> Gradient<'a> {
        Gradient {
            computed: self.gradient,
            error: self.accuracy.slope() * self.accuracy.sizes.mean_length,
        }
    }

    pub(crate) fn by_strong_convexity(&self) -> Certificate {
        let gradient = self.gradient_with_error();
        let gap = strong_convexity::gap(self.theta, gradient, self.accuracy.l2, self.constraint);
        Certificate::sure(gap, Method::StrongConvexity)
    }

    /// What a Hessian is to be used on. Without a penalty there is no certificate, and the curvature
    /// of any other loss than these, such as the squared hinge, can vanish at once.
    pub(super) fn split(&self) -> Option<Split> {
        let is_smooth = matches!(self.accuracy.loss, Loss::Logistic | Loss::Squared);
        (is_smooth && self.accuracy.l2 > 0.0)
            .then(|| Split::for_hessian(self.theta, self.gradient, self.constraint))
    }

    pub(super) fn by_newton_step(&self, split: &Split, newton: &NewtonStep) -> Certificate {
        let (gap, method) = if self.accuracy.loss == Loss::Squared {
            (quadratic::gap(newton), Method::Quadratic)
        } else {
            (self_concordance::gap(newton), Method::SelfConcordance)
        };
        Certificate::sure(split.linear_gap + gap, method)
    }

    /// `None` if the `hessian` can prove nothing.
    pub(crate) fn begin_proof(&self, hessian: &DMatrix<f64>) -> Option<Unfinished> {
        let split = self.split()?;
        let whitened = Whitened::new(hessian, &split.gradient, &self.accuracy)?;
        Some(Unfinished { split, whitened })
    }

    /// The lesser of its bound and that of strong convexity, where the pairs have this `mass`.
    pub(crate) fn finish_proof(
        &self,
        proof: &Unfinished,
        leverages: Leverages,
        mass: f64,
    ) -> Certificate {
        let newton = proof.whitened.newton_step(&self.accuracy, leverages, mass);
        let bound = |newton: NewtonStep| self.by_newton_step(&proof.split, &newton);
        (self.by_strong_convexity()).least(newton.map_or(Certificate::NONE, bound))
    }
}
