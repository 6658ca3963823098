//! The slips in the bound in probability, §3.

use tuplewise::Error;
use tuplewise_theory::{Constants, Schedule, Setting, corrected, published};

use super::{
    erratum::{Erratum, ErratumKind, UpperBound},
    exact::setting,
};
use crate::{problems::Parabola, simulation::StepRule};

/// The steps that the weights are summed over.
const STEPS: u64 = 1_000;

pub(super) fn e5_weight_sum() -> Result<Erratum, Error> {
    let setting = setting(
        &Parabola::AT_REST.unconstrained()?,
        StepRule::new(0.1, 0.99),
    )?;
    let sides = UpperBound {
        truth: corrected::weight_sums(&setting, STEPS)?.second,
        printed: published::weight_sums(&setting, STEPS)?.second,
        corrected: Some(corrected::closed_weight_sums(&setting, STEPS)?.second),
    };
    Ok(sides.erratum(
        "E5",
        "The sums of weights are larger",
        ErratumKind::FalseAsPrinted,
        "§3.1's finite form is false: Σγ̃²P²",
    ))
}

pub(super) fn e6_third_tail() -> Result<Erratum, Error> {
    const STEP_SIZE: f64 = 0.05;
    let Parabola {
        curvature,
        noise,
        start,
    } = Parabola::STEEP;
    let setting = setting(
        &Parabola::STEEP.in_unit_ball()?,
        StepRule::new(STEP_SIZE, 0.75),
    )?;

    // After one step S₃ = 2lγ²·g(θ*)·e_1, and g(θ*) = −lx.
    let third_sum = |x: f64| 2.0 * curvature * STEP_SIZE * STEP_SIZE * (-curvature * x) * start;
    let sums = [-noise, noise].map(third_sum);
    let epsilon = third_sum(-noise);
    let reached = sums.iter().filter(|&&sum| sum >= epsilon).count();
    let [_, _, printed] = published::azuma_tails(&setting, 1, epsilon)?;
    let [_, _, mended] = corrected::azuma_tails(&setting, 1, epsilon)?;
    let sides = UpperBound {
        truth: reached as f64 / sums.len() as f64,
        printed,
        corrected: Some(mended),
    };
    Ok(sides.erratum(
        "E6",
        "The third tail lacks a factor",
        ErratumKind::FalseAsPrinted,
        "Azuma's bound for S₃ lacks l²: its tail",
    ))
}

pub(super) fn e10_incompatible_conditions() -> Result<Erratum, Error> {
    const STRONG_CONVEXITY: f64 = 1.0;
    const SMOOTHNESS: f64 = 2.0;
    let setting = |smoothness: f64, step_size: f64| {
        let schedule = Schedule::polynomial(step_size, 1.0, 0.0)?;
        Setting::new(Constants::new(STRONG_CONVEXITY, smoothness), schedule, 1)
    };
    let least_step = 1.0 / (2.0 * STRONG_CONVEXITY);
    let greatest_step = 1.0 / (2.0 * SMOOTHNESS);

    // The best case is l = α, and even there the largest step allowed is not long enough.
    let best_case = setting(STRONG_CONVEXITY, least_step)?;
    let best_case_fails = published::rate_constant(&best_case).is_err();
    // The printed bounds on the sums hold for steps over 1/(2l), so that condition can go.
    let mut sums_hold = true;
    for step_size in [0.6, 0.75, 0.9] {
        sums_hold &= printed_sums_hold(&setting(1.1, step_size)?)?;
    }
    Ok(Erratum {
        id: "E10",
        title: "No step size meets both conditions",
        kind: ErratumKind::RestrictiveHypothesis,
        description: "§3.2 needs γ1 over 1/(2α) and under 1/(2l): the two, for α = 1 and l = 2",
        truth: least_step,
        printed: greatest_step,
        corrected: None,
        confirmed: best_case_fails && sums_hold && least_step >= greatest_step,
    })
}

fn printed_sums_hold(setting: &Setting) -> Result<bool, Error> {
    let sums = corrected::weight_sums(setting, STEPS)?;
    let bounds = published::weight_sums(setting, STEPS)?;
    Ok(sums.fourth <= bounds.fourth && sums.second <= bounds.second)
}
