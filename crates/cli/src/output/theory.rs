//! Schedules and constants, as text and as JSON.

use serde_json::{Value, json};
use tuplewise::{Analysis, Choice, Sampler, StepNoise, sgd::Settings, theory::Constants};
use tuplewise_bound::matrix_rows;
pub(crate) use tuplewise_bound::rate_symbol;
use tuplewise_report::number;

/// The flags that give these settings.
pub(crate) fn settings_flags(settings: &Settings) -> String {
    let schedule = settings.schedule;
    let mut flags = format!(
        "--step-size {} --decay {} --offset {} --batch {} --average {}",
        number(schedule.step_size()),
        number(schedule.decay()),
        number(schedule.offset()),
        settings.batch,
        settings.averaging.name()
    );
    if settings.sampler != Sampler::default() {
        flags += &format!(" --sampler {}", settings.sampler.name());
    }
    flags
}

pub(crate) fn settings_json(settings: &Settings) -> Value {
    json!({
        "step_size": settings.schedule.step_size(),
        "decay": settings.schedule.decay(),
        "offset": settings.schedule.offset(),
        "batch": settings.batch,
        "sampler": settings.sampler.name(),
        "average": settings.averaging.name(),
    })
}

/// Each constant's key, which is its flag in `bound`, its symbol and its value.
fn named_constants(
    constants: &Constants,
) -> impl Iterator<Item = (&'static str, &'static str, f64)> {
    [
        ("strong_convexity", "α", Some(constants.strong_convexity)),
        ("smoothness", "l", Some(constants.smoothness)),
        ("risk_smoothness", "L", Some(constants.risk_smoothness)),
        ("kernel_convexity", "μ", Some(constants.kernel_convexity)),
        ("variance", "v1", Some(constants.variance)),
        (
            "initial_squared_error",
            "a_1",
            Some(constants.initial_squared_error),
        ),
        ("noise_bound", "M", constants.noise_bound),
        ("error_bound", "M1", constants.error_bound),
    ]
    .into_iter()
    .filter_map(|(key, symbol, value)| Some((key, symbol, value?)))
}

pub(crate) fn constants_text(constants: &Constants) -> String {
    named_constants(constants)
        .map(|(_, symbol, value)| format!("{symbol} = {}", number(value)))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(crate) fn constants_json(constants: &Constants) -> Value {
    named_constants(constants)
        .map(|(key, _, value)| (key, value))
        .collect()
}

/// θ*, Γ, Σ₁ and Σ, on the scaled features. `bound` takes the second and the third.
pub(crate) fn matrices_json(analysis: &Analysis, noise: &StepNoise) -> Value {
    json!({
        "minimizer": analysis.minimizer,
        "hessian": matrix_rows(&analysis.hessian),
        "covariance": matrix_rows(&analysis.noise),
        "step_covariance": matrix_rows(&noise.covariance),
        "step_covariance_is_exact": noise.standard_error.is_none(),
    })
}
