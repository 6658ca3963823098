//! The constants of a problem and of a run, and the hypotheses on them.

use crate::{
    Error, Schedule,
    error::{at_least_one, finite, in_range},
    input::Input,
};

/// What the bounds need to know of a problem. Every kernel H(tuple; ·) must be convex.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Constants {
    /// α: the empirical risk L_n is α-strongly convex.
    pub strong_convexity: f64,
    /// l: every kernel is l-smooth.
    pub smoothness: f64,
    /// L, from α to l: L_n is L-smooth. The default is l.
    pub risk_smoothness: f64,
    /// μ, from 0 to α: every kernel is μ-strongly convex. The default is 0.
    pub kernel_convexity: f64,
    /// v1, the variance of one tuple's gradient at θ*, summed over the coordinates.
    pub variance: f64,
    /// a_1 = E‖θ_1 − θ*‖². The bounds in probability need θ_1 fixed.
    pub initial_squared_error: f64,
    /// M, a bound on the norm of one tuple's centred gradient at θ*.
    pub noise_bound: Option<f64>,
    /// M1, a sure bound on ‖θ_t − θ*‖, which projection on a ball provides.
    pub error_bound: Option<f64>,
    /// A bound, over all θ, on the variance of one tuple's gradient.
    pub uniform_variance: Option<f64>,
    /// A bound, over all θ, on the norm of one tuple's centred gradient.
    pub uniform_noise_bound: Option<f64>,
    /// ‖∇L_n(θ*)‖. The default, 0, says that no constraint holds θ* back.
    pub boundary_gradient: f64,
}

impl Constants {
    /// The given α and l, with v1 = a_1 = 0 and no optional constant.
    pub fn new(strong_convexity: f64, smoothness: f64) -> Self {
        Self {
            strong_convexity,
            smoothness,
            risk_smoothness: smoothness,
            kernel_convexity: 0.0,
            variance: 0.0,
            initial_squared_error: 0.0,
            noise_bound: None,
            error_bound: None,
            uniform_variance: None,
            uniform_noise_bound: None,
            boundary_gradient: 0.0,
        }
    }

    /// Sets L.
    #[must_use]
    pub fn with_risk_smoothness(self, risk_smoothness: f64) -> Self {
        Self {
            risk_smoothness,
            ..self
        }
    }

    /// Sets μ.
    #[must_use]
    pub fn with_kernel_convexity(self, kernel_convexity: f64) -> Self {
        Self {
            kernel_convexity,
            ..self
        }
    }

    /// Sets v1.
    #[must_use]
    pub fn with_variance(self, variance: f64) -> Self {
        Self { variance, ..self }
    }

    /// Sets a_1.
    #[must_use]
    pub fn with_initial_squared_error(self, initial_squared_error: f64) -> Self {
        Self {
            initial_squared_error,
            ..self
        }
    }

    /// Sets M, or with `None` clears it.
    #[must_use]
    pub fn with_noise_bound(self, bound: impl Into<Option<f64>>) -> Self {
        Self {
            noise_bound: bound.into(),
            ..self
        }
    }

    /// Sets M1, or with `None` clears it.
    #[must_use]
    pub fn with_error_bound(self, bound: impl Into<Option<f64>>) -> Self {
        Self {
            error_bound: bound.into(),
            ..self
        }
    }

    /// Sets the bound on one tuple's gradient variance at any θ, or with `None` clears it.
    #[must_use]
    pub fn with_uniform_variance(self, bound: impl Into<Option<f64>>) -> Self {
        Self {
            uniform_variance: bound.into(),
            ..self
        }
    }

    /// Sets the bound on one tuple's centred gradient at any θ, or with `None` clears it.
    #[must_use]
    pub fn with_uniform_noise_bound(self, bound: impl Into<Option<f64>>) -> Self {
        Self {
            uniform_noise_bound: bound.into(),
            ..self
        }
    }

    /// Sets ‖∇L_n(θ*)‖.
    #[must_use]
    pub fn with_boundary_gradient(self, boundary_gradient: f64) -> Self {
        Self {
            boundary_gradient,
            ..self
        }
    }
}

/// A problem's constants, a schedule and a batch of B tuples drawn with replacement, checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub(crate) constants: Constants,
    pub(crate) schedule: Schedule,
    pub(crate) batch: f64,
}

impl Setting {
    /// Checks the constants.
    ///
    /// # Errors
    /// Unless 0 ≤ μ ≤ α ≤ L ≤ l, α > 0, B ≥ 1, and the rest are finite and at least 0.
    pub fn new(constants: Constants, schedule: Schedule, batch: u64) -> Result<Self, Error> {
        let Constants {
            strong_convexity: alpha,
            smoothness: l,
            risk_smoothness: risk,
            kernel_convexity: mu,
            ..
        } = constants;
        in_range(
            Input::StrongConvexity.name(),
            alpha,
            "positive",
            alpha > 0.0,
        )?;
        in_range(Input::Smoothness.name(), l, "at least α", l >= alpha)?;
        in_range(
            Input::RiskSmoothness.name(),
            risk,
            "from α to l",
            (alpha..=l).contains(&risk),
        )?;
        in_range(
            Input::KernelConvexity.name(),
            mu,
            "from 0 to α",
            (0.0..=alpha).contains(&mu),
        )?;
        for (name, value) in [
            (Input::Variance.name(), Some(constants.variance)),
            (
                Input::InitialSquaredError.name(),
                Some(constants.initial_squared_error),
            ),
            (Input::NoiseBound.name(), constants.noise_bound),
            (Input::ErrorBound.name(), constants.error_bound),
            (Input::UniformVariance.name(), constants.uniform_variance),
            (
                Input::UniformNoiseBound.name(),
                constants.uniform_noise_bound,
            ),
            (
                Input::BoundaryGradient.name(),
                Some(constants.boundary_gradient),
            ),
        ] {
            value
                .map(|value| in_range(name, value, "at least 0", value >= 0.0))
                .transpose()?;
        }
        Ok(Self {
            constants,
            schedule,
            batch: at_least_one(Input::Batch.name(), batch)?,
        })
    }

    /// The constants.
    pub fn constants(&self) -> &Constants {
        &self.constants
    }

    /// The schedule.
    pub fn schedule(&self) -> Schedule {
        self.schedule
    }

    /// σ² = v1/B, the variance of a step's gradient at θ*.
    pub fn gradient_variance(&self) -> f64 {
        self.constants.variance / self.batch
    }

    /// Turns a bound on ‖e‖², in mean or in probability, into one on L_n(θ) − L_n(θ*):
    /// ‖∇L_n(θ*)‖·‖e‖ + L‖e‖²/2.
    ///
    /// # Errors
    /// If `squared_error` is negative or NaN, or the result overflows.
    pub fn excess_risk(&self, squared_error: f64) -> Result<f64, Error> {
        in_range(
            "the squared error",
            squared_error,
            "at least 0",
            squared_error >= 0.0,
        )?;
        let Constants {
            boundary_gradient,
            risk_smoothness,
            ..
        } = self.constants;
        finite(boundary_gradient * squared_error.sqrt() + 0.5 * risk_smoothness * squared_error)
    }

    /// α, l, γ1 and β, which every closed form uses.
    pub(crate) fn symbols(&self) -> (f64, f64, f64, f64) {
        let Self {
            constants,
            schedule,
            ..
        } = self;
        (
            constants.strong_convexity,
            constants.smoothness,
            schedule.step_size,
            schedule.decay,
        )
    }

    pub(crate) fn noise_bound(&self) -> Result<f64, Error> {
        self.constants.noise_bound.ok_or(Error::Missing {
            name: Input::NoiseBound.name(),
        })
    }

    pub(crate) fn error_bound(&self) -> Result<f64, Error> {
        let name = Input::MISSING_ERROR_BOUND;
        self.constants.error_bound.ok_or(Error::Missing { name })
    }

    /// lγ_t ≤ 1 at every step.
    pub(crate) fn require_small_steps(&self) -> Result<(), Error> {
        let product = self.constants.smoothness * self.schedule.at(1);
        // A step computed as 1/l may come back one rounding above it.
        if product <= 1.0 + 4.0 * f64::EPSILON {
            Ok(())
        } else {
            Err(Error::StepTooLarge { product })
        }
    }

    /// 2αγ1 > 1 if β = 1.
    pub(crate) fn require_large_steps(&self) -> Result<(), Error> {
        let (alpha, _, gamma, beta) = self.symbols();
        let product = 2.0 * alpha * gamma;
        if beta < 1.0 || product > 1.0 {
            Ok(())
        } else {
            Err(Error::StepTooSmall { product })
        }
    }

    /// The hypotheses of Proposition 2 as t → ∞.
    pub(crate) fn require_rate(&self) -> Result<(), Error> {
        self.schedule.require_decay()?;
        self.require_large_steps()
    }

    /// The hypotheses of the paper's finite-t formulas.
    pub(crate) fn require_paper_schedule(&self) -> Result<(), Error> {
        self.require_rate()?;
        if self.schedule.offset != 0.0 {
            return Err(Error::Offset {
                offset: self.schedule.offset,
            });
        }
        self.require_small_steps()
    }

    pub(crate) fn require_interior(&self) -> Result<(), Error> {
        match self.constants.boundary_gradient {
            0.0 => Ok(()),
            gradient_norm => Err(Error::Boundary { gradient_norm }),
        }
    }
}
