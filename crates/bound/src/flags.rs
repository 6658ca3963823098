//! The flags of `bound`, and the one that stands for each input of the theory.

use clap::ArgGroup;
use tuplewise_theory::{DMatrix, Input};

use crate::values::whole;

/// The constants of a problem and of a run.
#[derive(Clone, Debug, clap::Args)]
#[command(group = ArgGroup::new("population").args(["vc_dimension", "population_variance"]).multiple(true))]
pub struct Flags {
    /// α: the risk's strong convexity
    #[arg(long, value_name = "α", help_heading = "Constants")]
    pub(crate) strong_convexity: f64,
    /// l: every kernel's smoothness
    #[arg(long, value_name = "l", help_heading = "Constants")]
    pub(crate) smoothness: f64,
    /// L: the risk's smoothness [default: l]
    #[arg(long, value_name = "L", help_heading = "Constants")]
    pub(crate) risk_smoothness: Option<f64>,
    /// μ: every kernel's strong convexity
    #[arg(
        long,
        value_name = "μ",
        default_value_t = 0.0,
        help_heading = "Constants"
    )]
    pub(crate) kernel_convexity: f64,
    /// v1: the variance of one tuple's gradient at θ*
    #[arg(long, value_name = "v1", help_heading = "Constants")]
    pub(crate) variance: Option<f64>,
    /// a_1: the squared distance from the start to θ*
    #[arg(long, value_name = "a_1", help_heading = "Constants")]
    pub(crate) initial_squared_error: Option<f64>,
    /// M: a bound on one tuple's centred gradient at θ*
    #[arg(long, value_name = "M", help_heading = "Constants")]
    pub(crate) noise_bound: Option<f64>,
    /// M1: a sure bound on the distance to θ*
    #[arg(long, value_name = "M1", help_heading = "Constants")]
    pub(crate) error_bound: Option<f64>,
    /// A bound on one tuple's gradient variance at any θ
    #[arg(long, value_name = "vmax", help_heading = "Constants")]
    pub(crate) uniform_variance: Option<f64>,
    /// A bound on one tuple's centred gradient at any θ
    #[arg(long, value_name = "bmax", help_heading = "Constants")]
    pub(crate) uniform_noise_bound: Option<f64>,
    /// The gradient's norm at θ*, if a constraint holds it back
    #[arg(
        long,
        value_name = "NORM",
        default_value_t = 0.0,
        help_heading = "Constants"
    )]
    pub(crate) boundary_gradient: f64,
    /// γ1, in the steps γ1/(t + t0)^β
    #[arg(long, value_name = "γ1", help_heading = "Run")]
    pub(crate) step_size: f64,
    /// β
    #[arg(long, value_name = "β", default_value_t = 1.0, help_heading = "Run")]
    pub(crate) decay: f64,
    /// t0
    #[arg(long, value_name = "t0", default_value_t = 0.0, help_heading = "Run")]
    pub(crate) offset: f64,
    /// The tuples in a step
    #[arg(
        long,
        value_name = "B",
        default_value = "16",
        value_parser = whole::<u64>,
        help_heading = "Run"
    )]
    pub(crate) batch: u64,
    /// The bounds are on the error after this many steps
    #[arg(
        long,
        value_name = "T",
        default_value = "1000",
        value_parser = whole::<u64>,
        help_heading = "Run"
    )]
    pub(crate) steps: u64,
    /// The chance that a bound in probability fails
    #[arg(long, value_name = "δ", default_value_t = 0.05, help_heading = "Run")]
    pub(crate) delta: f64,
    /// Also bound the chance that each of the martingales S₁, S₂, S₃ reaches this
    #[arg(long, value_name = "ε", help_heading = "Run")]
    pub(crate) epsilon: Option<f64>,
    /// Also find the steps, and the batch, that bring the mean squared error to this
    #[arg(long, value_name = "ERROR", help_heading = "Run")]
    pub(crate) target: Option<f64>,
    /// Γ, the Hessian at θ*, as in "2,0.5;0.5,1"
    #[arg(
        long,
        value_name = "MATRIX",
        value_parser = matrix,
        requires = "covariance",
        help_heading = "Theorem 1"
    )]
    pub(crate) hessian: Option<DMatrix<f64>>,
    /// Σ₁, the covariance of one tuple's gradient at θ*; a step's is this over B, and its trace is the default v1
    #[arg(
        long,
        value_name = "MATRIX",
        value_parser = matrix,
        requires = "hessian",
        help_heading = "Theorem 1"
    )]
    pub(crate) covariance: Option<DMatrix<f64>>,
    /// θ_1 − θ*, as in "1,0", for the forecast of the mean; its squared norm is the default a_1
    #[arg(
        long,
        value_name = "VECTOR",
        value_parser = matrix,
        allow_hyphen_values = true,
        requires = "hessian",
        help_heading = "Theorem 1"
    )]
    pub(crate) initial_error: Option<DMatrix<f64>>,
    /// v: the variance over the population of one tuple's gradient at its minimiser, for the fast rate
    #[arg(
        long,
        value_name = "v",
        requires = "sample_sizes",
        help_heading = "Theorem 2"
    )]
    pub(crate) population_variance: Option<f64>,
    /// The smoothness of the population's risk, for the fast rate [default: L]
    #[arg(
        long,
        value_name = "L",
        requires = "population_variance",
        help_heading = "Theorem 2"
    )]
    pub(crate) population_smoothness: Option<f64>,
    /// V: the VC dimension of the kernels
    #[arg(
        long,
        value_name = "V",
        requires_all = ["kernel_range", "sample_sizes"],
        help_heading = "Theorem 2"
    )]
    pub(crate) vc_dimension: Option<u64>,
    /// The least and the greatest value of a kernel
    #[arg(
        long,
        value_name = "LOW,HIGH",
        value_parser = matrix,
        allow_hyphen_values = true,
        requires = "vc_dimension",
        help_heading = "Theorem 2"
    )]
    pub(crate) kernel_range: Option<DMatrix<f64>>,
    /// The rows in each sample
    #[arg(
        long,
        value_name = "N,…",
        value_delimiter = ',',
        value_parser = whole::<usize>,
        requires = "population",
        help_heading = "Theorem 2"
    )]
    pub(crate) sample_sizes: Vec<usize>,
    /// The rows that a tuple takes from each [default: 1]
    #[arg(
        long,
        value_name = "D,…",
        value_delimiter = ',',
        requires = "population",
        help_heading = "Theorem 2"
    )]
    pub(crate) degrees: Vec<usize>,
}

/// The flag that gives this input, without its dashes.
pub(crate) fn flag_of(input: Input) -> Option<&'static str> {
    Some(match input {
        Input::StrongConvexity => "strong-convexity",
        Input::Smoothness => "smoothness",
        Input::RiskSmoothness => "risk-smoothness",
        Input::KernelConvexity => "kernel-convexity",
        Input::Variance => "variance",
        Input::InitialSquaredError => "initial-squared-error",
        Input::NoiseBound => "noise-bound",
        Input::ErrorBound => "error-bound",
        Input::UniformVariance => "uniform-variance",
        Input::UniformNoiseBound => "uniform-noise-bound",
        Input::BoundaryGradient => "boundary-gradient",
        Input::StepSize => "step-size",
        Input::Decay => "decay",
        Input::Offset => "offset",
        Input::Batch => "batch",
        Input::Hessian => "hessian",
        Input::NoiseCovariance => "covariance",
        Input::VcDimension => "vc-dimension",
        Input::PopulationVariance => "population-variance",
        Input::PopulationSmoothness => "population-smoothness",
        _ => return None,
    })
}

/// A matrix, as in `2,0.5;0.5,1`.
fn matrix(text: &str) -> Result<DMatrix<f64>, &'static str> {
    const FORM: &str =
        "it must be rows of numbers of one length, with `,` within a row and `;` between rows";
    let rows: Option<Vec<_>> = text.split(';').map(numbers).collect();
    let rows = rows.ok_or(FORM)?;
    let width = rows[0].len();
    if rows.iter().any(|row| row.len() != width) {
        return Err(FORM);
    }
    Ok(DMatrix::from_fn(rows.len(), width, |i, j| rows[i][j]))
}

fn numbers(row: &str) -> Option<Vec<f64>> {
    row.split(',')
        .map(|entry| entry.trim().parse().ok())
        .collect()
}
