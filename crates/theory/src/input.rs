//! The numbers and matrices that a caller gives, and what an error calls each.

/// Something that a caller gives, which an [`Error`](crate::Error) may be about.
///
/// With [`Error::input`](crate::Error::input), a front end can point at its own flag or field.
///
/// ```
/// use tuplewise_theory::{Input, Schedule};
///
/// let error = Schedule::polynomial(0.5, 2.0, 0.0).unwrap_err();
/// assert_eq!(error.input(), Some(Input::Decay));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Input {
    /// α.
    StrongConvexity,
    /// l.
    Smoothness,
    /// L.
    RiskSmoothness,
    /// μ.
    KernelConvexity,
    /// v1.
    Variance,
    /// a_1.
    InitialSquaredError,
    /// M.
    NoiseBound,
    /// M1.
    ErrorBound,
    /// The bound, over all θ, on the variance of one tuple's gradient.
    UniformVariance,
    /// The bound, over all θ, on the norm of one tuple's centred gradient.
    UniformNoiseBound,
    /// ‖∇L_n(θ*)‖.
    BoundaryGradient,
    /// γ1.
    StepSize,
    /// β.
    Decay,
    /// t0.
    Offset,
    /// B.
    Batch,
    /// Γ.
    Hessian,
    /// Σ.
    NoiseCovariance,
    /// V.
    VcDimension,
    /// v, the variance of one tuple's gradient over the population.
    PopulationVariance,
    /// The smoothness of the population's risk.
    PopulationSmoothness,
}

impl Input {
    const ALL: [Self; 20] = [
        Self::StrongConvexity,
        Self::Smoothness,
        Self::RiskSmoothness,
        Self::KernelConvexity,
        Self::Variance,
        Self::InitialSquaredError,
        Self::NoiseBound,
        Self::ErrorBound,
        Self::UniformVariance,
        Self::UniformNoiseBound,
        Self::BoundaryGradient,
        Self::StepSize,
        Self::Decay,
        Self::Offset,
        Self::Batch,
        Self::Hessian,
        Self::NoiseCovariance,
        Self::VcDimension,
        Self::PopulationVariance,
        Self::PopulationSmoothness,
    ];

    /// The name of M1 where it is missing, which says how to get one.
    pub(crate) const MISSING_ERROR_BOUND: &str =
        "the error bound M1, which projection on a ball provides";
    /// The name of Σ where its size is wrong.
    pub(crate) const NOISE_COVARIANCE_SIZE: &str = "the size of the noise covariance Σ";

    /// The `name` that an error about this input carries.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::StrongConvexity => "the strong convexity α",
            Self::Smoothness => "the smoothness l",
            Self::RiskSmoothness => "the risk smoothness L",
            Self::KernelConvexity => "the kernel convexity μ",
            Self::Variance => "the variance v1",
            Self::InitialSquaredError => "the initial squared error a_1",
            Self::NoiseBound => "the noise bound M",
            Self::ErrorBound => "the error bound M1",
            Self::UniformVariance => "the uniform variance",
            Self::UniformNoiseBound => "the uniform noise bound",
            Self::BoundaryGradient => "the boundary gradient",
            Self::StepSize => "the step size γ1",
            Self::Decay => "the decay β",
            Self::Offset => "the offset t0",
            Self::Batch => "the batch B",
            Self::Hessian => "the Hessian Γ",
            Self::NoiseCovariance => "the noise covariance Σ",
            Self::VcDimension => "the VC dimension V",
            Self::PopulationVariance => "the population's variance v",
            Self::PopulationSmoothness => "the population's smoothness",
        }
    }

    /// The input that owns this name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            Self::MISSING_ERROR_BOUND => Some(Self::ErrorBound),
            Self::NOISE_COVARIANCE_SIZE => Some(Self::NoiseCovariance),
            _ => Self::ALL.into_iter().find(|input| input.name() == name),
        }
    }
}
