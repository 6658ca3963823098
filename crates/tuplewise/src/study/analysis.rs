//! A problem's minimiser and constants, found without SGD, so that SGD can be checked against them.

use tuplewise_core::{Constraint, Region, TupleSpace};
use tuplewise_theory::{Constants, Decomposition, Linearization};

use super::minimize::{Smooth, minimize};
use crate::{
    error::Error,
    linalg::{DMatrix, DVector, minus, norm},
};

/// What the theory needs to know of a problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// θ*, by Newton's method, or by accelerated projected gradient steps if a constraint binds.
    pub minimizer: Vec<f64>,
    /// The objective there.
    pub minimum: f64,
    /// Γ, the Hessian there.
    pub hessian: DMatrix<f64>,
    /// Σ₁, the covariance there of one tuple's gradient.
    pub noise: DMatrix<f64>,
    /// The constants of the bounds. Each is a sum or a bound over all tuples, never a sample.
    pub constants: Constants,
    /// Whether Γ and the curvatures μ, α, L and l are as a kernel of your own states them. A probe
    /// has not refuted them, which is no proof.
    pub assumes_kernel: bool,
    /// f̄, the mean at θ* of the tuples' gradients, which leaves out the penalty.
    pub(super) mean_gradient: DVector<f64>,
    /// What the complete sampler's noise follows from, where that is known.
    pub(super) pair_terms: Option<Decomposition>,
}

impl Analysis {
    /// Finds θ*, and adds to the curvatures in `constants` all that follows from it but the noise.
    pub(super) fn without_noise(
        objective: &dyn Smooth,
        mut constants: Constants,
        constraint: Constraint,
        start: &[f64],
    ) -> Result<Self, Error> {
        let mut start = start.to_vec();
        constraint.project(&mut start);
        let minimum = minimize(objective, constraint, start.clone())?;
        let minimizer = minimum.theta;

        if minimum.is_on_the_boundary {
            constants.boundary_gradient = norm(&objective.gradient(&minimizer)?);
        }
        constants.initial_squared_error = norm(&minus(&start, &minimizer)).powi(2);
        constants.error_bound = match constraint.region() {
            Region::Ball { radius } => Some(radius + norm(&minimizer)),
            Region::Everywhere | Region::Cone => None,
        };
        Ok(Self {
            minimum: objective.value(&minimizer)?,
            hessian: objective.hessian(&minimizer)?,
            noise: DMatrix::zeros(minimizer.len(), minimizer.len()),
            mean_gradient: DVector::zeros(minimizer.len()),
            minimizer,
            constants,
            assumes_kernel: false,
            pair_terms: None,
        })
    }

    /// Sets what is known of the tuples' gradients at θ*.
    pub(super) fn with_noise(mut self, gradients: Gradients) -> Self {
        self.constants.variance = gradients.covariance.trace();
        self.constants.noise_bound = Some(gradients.longest);
        self.noise = gradients.covariance;
        self.mean_gradient = gradients.mean;
        self
    }

    /// SGD near θ*, with batches of `batch` tuples drawn with replacement.
    ///
    /// # Errors
    /// If θ* is on the boundary, where Theorem 1 does not apply.
    pub fn linearization(&self, batch: usize) -> Result<Linearization, Error> {
        Ok(self.linearize(&(&self.noise / batch as f64))?)
    }

    pub(super) fn linearize(
        &self,
        noise: &DMatrix<f64>,
    ) -> Result<Linearization, tuplewise_theory::Error> {
        match self.constants.boundary_gradient {
            0.0 => Linearization::new(&self.hessian, noise),
            gradient_norm => Err(tuplewise_theory::Error::Boundary { gradient_norm }),
        }
    }
}

/// The constants and the samplers' variances are taken over tuples that count alike.
pub(super) fn require_unweighted(space: &dyn TupleSpace) -> Result<(), Error> {
    if space.is_weighted() {
        let problem = "does not apply to the theory's constants and forecasts, only to a fit";
        return Err(Error::option("weight", problem));
    }
    Ok(())
}

/// The tuples' gradients at θ*.
pub(super) struct Gradients {
    pub(super) mean: DVector<f64>,
    /// Σ₁.
    pub(super) covariance: DMatrix<f64>,
    /// M, a bound on the norm of a centred one.
    pub(super) longest: f64,
}

/// The constants μ ≤ α ≤ L ≤ l, with the given L held within that order against rounding.
pub(super) fn curvatures(
    kernel_convexity: f64,
    strong_convexity: f64,
    risk_smoothness: f64,
    smoothness: f64,
) -> Constants {
    Constants::new(strong_convexity, smoothness)
        .with_kernel_convexity(kernel_convexity)
        .with_risk_smoothness(risk_smoothness.max(strong_convexity).min(smoothness))
}
