//! The analysis of an objective, from its exact sums. A tuple's kernel is ℓ(θᵀz).

use tuplewise_core::Loss;
use tuplewise_theory::Constants;

use super::{
    analysis::{Analysis, Gradients, curvatures, require_unweighted},
    minimize::Smooth,
    pair_terms::decompose,
};
use crate::{
    error::Error,
    linalg::{DMatrix, DVector, Eigen, without_negative_part},
    objective::{Exact, Objective, Point, Profile, Term},
};

/// A computed eigenvalue may be too large by this share of the greatest.
const EIGENVALUE_ROUNDING: f64 = 1e-12;

/// The theory factorises its matrices many times over, which takes minutes past this size.
const MAX_ANALYZED: usize = 1024;

impl Objective {
    /// The minimiser and the constants, from exact sums.
    ///
    /// # Errors
    /// Past 1,024 coefficients; with row weights; unless the objective
    /// [`is_exact`](Self::is_exact); or if
    /// it has no minimum that can be found, as with separable data and no penalty.
    pub fn analyze(&self) -> Result<Analysis, Error> {
        require_unweighted(self.space())?;
        let exact = self.require_exact()?;
        if self.dimension() > MAX_ANALYZED {
            return Err(Error::Limit(format!(
                "the theory is evaluated for up to {MAX_ANALYZED} coefficients, and there are {}",
                self.dimension()
            )));
        }
        let longest = exact.sums.longest_difference(self.features());
        let constants = uniform_constants(exact, longest);
        let mut analysis =
            Analysis::without_noise(&exact, constants, self.constraint, &self.start())?;
        // Interpolation can leave an eigenvalue that should be zero just below it.
        analysis.hessian = without_negative_part(&analysis.hessian);

        let point = self.first_point(analysis.minimizer.clone())?;
        let mean = DVector::from_vec(exact.loss_gradient(&point).values);
        let squared_slope = exact.profile(Term::SlopeSquared);
        let second_moment = exact
            .sums
            .moment(self.features(), &point.scores, squared_slope, None);
        let covariance = without_negative_part(&(second_moment - &mean * mean.transpose()));
        let mut analysis = analysis.with_noise(Gradients {
            longest: steepest_slope(self.loss, &point) * longest + mean.norm(),
            mean,
            covariance,
        });
        analysis.pair_terms = decompose(exact, &point, &analysis)?;
        Ok(analysis)
    }
}

/// The constants that hold at every θ, given a bound on ‖z‖.
fn uniform_constants(exact: Exact<'_>, longest: f64) -> Constants {
    let Objective { l2, loss, .. } = *exact.objective;
    let outer = mean_outer_product(exact);
    let spectrum = Eigen::of(&outer).values;
    let curvature = loss.max_curvature();
    // Only the squared loss keeps its curvature everywhere.
    let least_curvature = if loss == Loss::Squared {
        curvature * (spectrum.min() - EIGENVALUE_ROUNDING * spectrum.max()).max(0.0)
    } else {
        0.0
    };
    let mut constants = curvatures(
        l2,
        l2 + least_curvature,
        l2 + curvature * spectrum.max(),
        l2 + curvature * longest * longest,
    );
    // Only the logistic loss has a slope of at most 1.
    if loss == Loss::Logistic {
        constants.uniform_variance = Some(outer.trace());
        constants.uniform_noise_bound = Some(longest + outer.trace().sqrt());
    }
    constants
}

/// The mean of zzᵀ, which is half the squared loss's Hessian at any scores.
fn mean_outer_product(exact: Exact<'_>) -> DMatrix<f64> {
    let scores = vec![0.0; exact.sums.rows().len()];
    let profile = Profile {
        loss: Loss::Squared,
        term: Term::Curvature,
    };
    exact
        .sums
        .moment(exact.objective.features(), &scores, profile, None)
        / 2.0
}

/// |ℓ′| at the least margin that the point's scores could give.
fn steepest_slope(loss: Loss, point: &Point) -> f64 {
    let lowest = point.scores.iter().copied().fold(f64::MAX, f64::min);
    let highest = point.scores.iter().copied().fold(f64::MIN, f64::max);
    loss.slope(lowest - highest).abs()
}

impl Smooth for Exact<'_> {
    fn value(&self, theta: &[f64]) -> Result<f64, Error> {
        let point = self.objective.point(theta.to_vec());
        Ok(point.map_or(f64::INFINITY, |point| point.value))
    }

    fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, Error> {
        let point = self.objective.first_point(theta.to_vec())?;
        Ok(Exact::gradient(*self, &point).values)
    }

    fn hessian(&self, theta: &[f64]) -> Result<DMatrix<f64>, Error> {
        Ok(Exact::hessian(
            *self,
            &self.objective.first_point(theta.to_vec())?,
        ))
    }
}
