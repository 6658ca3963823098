//! The flags, checked and turned into the theory's types.

use tuplewise_theory::{
    Constants, Error, KernelClass, Linearization, Population, SampleShape, Schedule, Setting,
    independent_blocks,
};

use crate::flags::{Flags, flag_of};

/// Why the flags cannot be evaluated. It names the flag at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

/// What the formulas are evaluated on.
pub(crate) struct Inputs {
    /// It has zero for a v1 or an a_1 that was not given. A formula that reads either takes
    /// [`Self::full_setting`].
    pub(crate) setting: Setting,
    /// The flag of v1 or a_1, if one was not given.
    missing_flag: Option<&'static str>,
    /// β.
    pub(crate) decay: f64,
    pub(crate) steps: u64,
    pub(crate) delta: f64,
    pub(crate) epsilon: Option<f64>,
    pub(crate) target: Option<f64>,
    pub(crate) class: Option<KernelClass>,
    pub(crate) population: Option<Population>,
    pub(crate) matrices: Option<Matrices>,
}

/// Γ and Σ, for Theorem 1.
pub(crate) struct Matrices {
    pub(crate) linearization: Linearization,
    pub(crate) dimension: usize,
    /// e_1.
    pub(crate) initial_error: Option<Vec<f64>>,
}

impl Inputs {
    pub(crate) fn new(flags: &Flags) -> Result<Self, Refusal> {
        check_ranges(flags)?;
        Ok(Self {
            setting: setting(flags).map_err(usage)?,
            missing_flag: missing_flag(flags),
            decay: flags.decay,
            steps: flags.steps,
            delta: flags.delta,
            epsilon: flags.epsilon,
            target: flags.target,
            class: class(flags)?,
            population: population(flags)?,
            matrices: matrices(flags).map_err(usage)?,
        })
    }

    /// The setting if v1 and a_1 were given, so that no bound is computed with a zero in their place.
    pub(crate) fn full_setting(&self) -> Result<&Setting, Error> {
        match self.missing_flag {
            Some(name) => Err(Error::Missing { name }),
            None => Ok(&self.setting),
        }
    }
}

/// The theory's refusal, after the flag that it is about.
fn usage(error: Error) -> Refusal {
    Refusal(match error.input().and_then(flag_of) {
        Some(flag) => format!("--{flag}: {error}"),
        None => error.to_string(),
    })
}

fn require(holds: bool, problem: &str) -> Result<(), Refusal> {
    if holds {
        Ok(())
    } else {
        Err(Refusal(problem.into()))
    }
}

/// The numbers that the theory would refuse only formula by formula.
fn check_ranges(flags: &Flags) -> Result<(), Refusal> {
    let is_positive = |value: f64| value > 0.0 && value.is_finite();
    require(flags.steps > 0, "--steps must be at least 1")?;
    require(
        0.0 < flags.delta && flags.delta < 1.0,
        "--delta must be between 0 and 1",
    )?;
    if let Some((error, hessian)) = flags.initial_error.as_ref().zip(flags.hessian.as_ref()) {
        require(
            error.len() == hessian.nrows() && error.iter().all(|entry| entry.is_finite()),
            "--initial-error needs one finite number for each row of --hessian",
        )?;
    }
    require(
        flags.target.is_none_or(is_positive),
        "--target must be positive",
    )?;
    require(
        flags.epsilon.is_none_or(is_positive),
        "--epsilon must be positive",
    )
}

/// v1 as given, or else the trace of the covariance.
fn variance(flags: &Flags) -> Option<f64> {
    match (flags.variance, &flags.covariance) {
        (None, Some(covariance)) if covariance.is_square() => Some(covariance.trace()),
        (given, _) => given,
    }
}

/// a_1 as given, or else the squared norm of e_1.
fn initial_squared_error(flags: &Flags) -> Option<f64> {
    let of_vector = flags
        .initial_error
        .as_ref()
        .map(|error| error.norm_squared());
    flags.initial_squared_error.or(of_vector)
}

/// A note if a_1 is too small for e_1, by more than its last typed digits could explain.
pub(crate) fn conflict(flags: &Flags) -> Option<String> {
    const TYPED_ROUNDING: f64 = 0.01;
    let squared_norm = flags.initial_error.as_ref()?.norm_squared();
    let is_too_small = flags.initial_squared_error? < (1.0 - TYPED_ROUNDING) * squared_norm;
    is_too_small.then(|| {
        "--initial-squared-error is under the squared norm of --initial-error, so the bounds are \
         about a nearer start than the forecast"
            .into()
    })
}

fn missing_flag(flags: &Flags) -> Option<&'static str> {
    if variance(flags).is_none() {
        Some("--variance")
    } else if initial_squared_error(flags).is_none() {
        Some("--initial-squared-error")
    } else {
        None
    }
}

fn setting(flags: &Flags) -> Result<Setting, Error> {
    let constants = Constants::new(flags.strong_convexity, flags.smoothness)
        .with_risk_smoothness(flags.risk_smoothness.unwrap_or(flags.smoothness))
        .with_kernel_convexity(flags.kernel_convexity)
        .with_variance(variance(flags).unwrap_or(0.0))
        .with_initial_squared_error(initial_squared_error(flags).unwrap_or(0.0))
        .with_noise_bound(flags.noise_bound)
        .with_error_bound(flags.error_bound)
        .with_uniform_variance(flags.uniform_variance)
        .with_uniform_noise_bound(flags.uniform_noise_bound)
        .with_boundary_gradient(flags.boundary_gradient);
    let schedule = Schedule::polynomial(flags.step_size, flags.decay, flags.offset)?;
    Setting::new(constants, schedule, flags.batch)
}

fn class(flags: &Flags) -> Result<Option<KernelClass>, Refusal> {
    let (Some(vc_dimension), Some(range)) = (flags.vc_dimension, &flags.kernel_range) else {
        return Ok(None);
    };
    let &[low, high] = range.as_slice() else {
        return Err(Refusal("--kernel-range takes two numbers".into()));
    };
    let class = KernelClass::new(vc_dimension, low..=high, blocks(flags)?).map_err(usage)?;
    Ok(Some(class))
}

fn population(flags: &Flags) -> Result<Option<Population>, Refusal> {
    let Some(variance) = flags.population_variance else {
        return Ok(None);
    };
    let smoothness = (flags.population_smoothness)
        .or(flags.risk_smoothness)
        .unwrap_or(flags.smoothness);
    Population::new(variance, blocks(flags)?)
        .and_then(|population| population.with_smoothness(smoothness))
        .map(Some)
        .map_err(usage)
}

/// κ.
fn blocks(flags: &Flags) -> Result<u64, Refusal> {
    require(
        flags.degrees.is_empty() || flags.degrees.len() == flags.sample_sizes.len(),
        "--degrees needs one number for each of --sample-sizes",
    )?;
    let mut shapes = Vec::new();
    for (sample, &size) in flags.sample_sizes.iter().enumerate() {
        let degree = flags.degrees.get(sample).copied().unwrap_or(1);
        let refusal = |error| Refusal(format!("--degrees and --sample-sizes: {error}"));
        shapes.push(SampleShape::new(size, degree).map_err(refusal)?);
    }
    independent_blocks(&shapes).map_err(usage)
}

fn matrices(flags: &Flags) -> Result<Option<Matrices>, Error> {
    let (Some(hessian), Some(covariance)) = (&flags.hessian, &flags.covariance) else {
        return Ok(None);
    };
    let batch_covariance = covariance / flags.batch as f64;
    Ok(Some(Matrices {
        linearization: Linearization::new(hessian, &batch_covariance)?,
        dimension: hessian.nrows(),
        initial_error: flags
            .initial_error
            .as_ref()
            .map(|error| error.as_slice().to_vec()),
    }))
}
