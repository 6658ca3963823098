//! The slips in the limit of the mean squared error, and in its bound at finite t.

use tuplewise::Error;
use tuplewise_theory::{Schedule, corrected, published};

use super::{
    erratum::{Erratum, ErratumKind, UpperBound},
    exact::{parabola_error, setting},
};
use crate::{problems::Parabola, simulation::StepRule};

pub(super) fn e1_eta() -> Result<Erratum, Error> {
    const STEPS: u64 = 10_000_000;
    const STEP_SIZE: f64 = 0.8;
    let problem = Parabola::AT_REST.unconstrained()?;
    let setting = setting(&problem, StepRule::new(STEP_SIZE, 1.0))?;
    let schedule = setting.schedule();
    let truth = parabola_error(&setting, STEPS) / schedule.at(STEPS);

    let linearization = problem.analysis.linearization(1)?;
    let printed = linearization
        .limit_covariance(published::eta(schedule)?)?
        .trace();
    let mended = linearization.limit_covariance(schedule.eta()?)?.trace();
    // The ratio approaches its limit like t^(1 − 2γ1).
    let lag = (STEPS as f64).powf(1.0 - 2.0 * STEP_SIZE);
    let is_limit = |value: f64| (truth / value - 1.0).abs() < lag;
    Ok(Erratum {
        id: "E1",
        title: "η is the inverse of the step size",
        kind: ErratumKind::FalseAsPrinted,
        description: "η is 1/γ1, not γ1, when β = 1: the limit of a_t/γ_t",
        truth,
        printed,
        corrected: Some(mended),
        confirmed: is_limit(mended) && !is_limit(printed),
    })
}

pub(super) fn e2_later_steps() -> Result<Erratum, Error> {
    const STEPS: u64 = 1_000;
    const DECAY: f64 = 0.75;
    let schedule = Schedule::polynomial(1.0, DECAY, 0.0)?;
    let sum_from = |first: u64| (first..=STEPS).map(|step| schedule.at(step)).sum::<f64>();
    let truth = sum_from(STEPS / 2 + 1);

    let integral = (STEPS as f64 + 1.0).powf(1.0 - DECAY) / (1.0 - DECAY);
    let printed = integral / 2.0;
    let mended = integral * (1.0 - 2f64.powf(DECAY - 1.0));
    Ok(Erratum {
        id: "E2",
        title: "The later steps add up to less",
        kind: ErratumKind::FalseAsPrinted,
        description: "§1.2 has ½ for 1 − 2^(β−1) in a lower bound: the sum of the later steps",
        truth,
        printed,
        corrected: Some(mended),
        confirmed: truth < printed && sum_from(STEPS / 2) >= mended,
    })
}

pub(super) fn e3_start_term() -> Result<Erratum, Error> {
    let sides = finite_form(Parabola::NOISELESS, StepRule::new(0.5, 0.9), 1)?;
    Ok(sides.erratum(
        "E3",
        "The start is forgotten more slowly",
        ErratumKind::FalseAsPrinted,
        "§1.2's bound is false in its a_1 term: a_2",
    ))
}

pub(super) fn e4_noise_term() -> Result<Erratum, Error> {
    let sides = finite_form(Parabola::AT_REST, StepRule::new(0.1, 0.9), 1_000)?;
    Ok(sides.erratum(
        "E4",
        "The noise term is larger",
        ErratumKind::FalseAsPrinted,
        "§1.2's bound is false in its noise term: a_1001",
    ))
}

fn finite_form(parabola: Parabola, rule: StepRule, steps: u64) -> Result<UpperBound, Error> {
    let setting = setting(&parabola.unconstrained()?, rule)?;
    Ok(UpperBound {
        truth: parabola_error(&setting, steps),
        printed: published::mean_squared_error(&setting, steps)?,
        corrected: Some(corrected::mean_squared_error(&setting, steps)?),
    })
}
