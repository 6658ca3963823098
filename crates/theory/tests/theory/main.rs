//! The theory crate, through its public interface.

mod formulas;
mod further;
mod hypotheses;
mod inputs;
mod limit;
mod order;
mod stepwise;
mod variance;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use tuplewise_theory::{Constants, Schedule, Setting};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

/// α, l, γ1 and β as given, with v1 = a_1 = 1.
fn setting([alpha, l, gamma, beta]: [f64; 4], offset: f64, batch: u64) -> Setting {
    let mut constants = Constants::new(alpha, l);
    (constants.variance, constants.initial_squared_error) = (1.0, 1.0);
    Setting::new(
        constants,
        Schedule::polynomial(gamma, beta, offset).unwrap(),
        batch,
    )
    .unwrap()
}

fn changed(setting: &Setting, change: impl FnOnce(&mut Constants)) -> Setting {
    let mut constants = *setting.constants();
    let batch = (constants.variance / setting.gradient_variance()).round() as u64;
    change(&mut constants);
    Setting::new(constants, setting.schedule(), batch).unwrap()
}

fn bounded(setting: &Setting, noise: f64, error: f64) -> Setting {
    changed(setting, |c| {
        (c.noise_bound, c.error_bound) = (Some(noise), Some(error))
    })
}

/// A positive number whose logarithm is uniform.
fn spread(low: f64, high: f64) -> impl Strategy<Value = f64> {
    (low.ln()..high.ln()).prop_map(f64::exp)
}

fn decay() -> impl Strategy<Value = f64> {
    prop_oneof![Just(1.0), 0.51..0.99]
}
