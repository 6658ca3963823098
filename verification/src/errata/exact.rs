//! The true errors that the counterexamples set against the printed bounds.

use tuplewise::Error;
use tuplewise_theory::Setting;

use crate::{problems::BuiltIn, simulation::StepRule};

pub(super) fn setting(problem: &BuiltIn, rule: StepRule) -> Result<Setting, Error> {
    problem.analysis.setting(&rule.settings()?)
}

/// a_{T+1} on H = (θ − x)²/2, where a ← (1 − γ)²a + γ²σ² exactly.
pub(super) fn parabola_error(setting: &Setting, steps: u64) -> f64 {
    let mut error = setting.constants().initial_squared_error;
    for step in 1..=steps {
        let gamma = setting.schedule().at(step);
        error = (1.0 - gamma).powi(2) * error + gamma * gamma * setting.gradient_variance();
    }
    error
}

/// The squared error of the production SGD on a problem without noise.
pub(super) fn noiseless_error(problem: &BuiltIn, rule: StepRule, steps: u64) -> Result<f64, Error> {
    // Every run is the same, whatever its seed.
    let runs = 1;
    let seed = 0;
    let cloud = problem
        .simulator()?
        .cloud(&rule.settings()?, steps, runs, seed)?;
    Ok(cloud.errors[0].norm_squared())
}
