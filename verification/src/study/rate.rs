//! A study's verdict on the rate of Proposition 2.

use tuplewise::Averaging;
use tuplewise_core::symmetric_eigen;
use tuplewise_report::number;

use super::{
    limits::{ASYMPTOTIC, lenient},
    runs::Runs,
};
use crate::evidence::{Check, Lab, Mean, Outcome, Power, Readings};

/// The exponent is taken over this many checkpoints at the end, each about twice the one before.
const WINDOW: usize = 6;
/// A forecast whose own exponent is further than this from −β is not yet asymptotic.
const MOST_LAG: f64 = ASYMPTOTIC / 2.0;
/// An exponent this near to 1 is 1: no run could tell the two apart.
const ROUNDING: f64 = 1e-9;

pub(super) fn judge(runs: &Runs<'_>) -> Outcome {
    let mut lab = Lab::for_given_runs();
    let decay = runs.settings.schedule.decay();
    let mut text = vec![format!(
        "The mean squared error falls like t^−β, with β = {decay}."
    )];

    let least_curvature = symmetric_eigen(&runs.simulator.analysis.hessian)
        .eigenvalues
        .min();
    let slowest = 2.0 * runs.settings.schedule.step_size() * least_curvature;
    let is_too_short = decay == 1.0 && slowest <= 1.0 + ROUNDING;
    if is_too_short {
        text.push(short_steps_remark(slowest));
    }
    let has_rate = decay > 0.5 && !is_too_short;
    let applies = has_rate && runs.settings.averaging == Averaging::None;

    let exponent = Exponent::measure(runs);
    if exponent.observed.value.is_finite() {
        text.push(exponent.remark());
        if applies && let Some(forecast) = exponent.forecast {
            let lag = forecast + decay;
            let name = "exponent of the mean squared error";
            let check = [Check::mean(name, exponent.observed, -decay)
                .allowing("distance from the limit", lag.abs().min(MOST_LAG))];
            lab.estimate_power(Power::of_equality("the exponent", &check));
            lab.check_all(check);
            let too_early = lag.abs() > MOST_LAG;
            lab.inconclusive_if(too_early);
            if too_early {
                text.push(too_early_remark(forecast));
            }
        }
    }
    let (id, title) = if decay < 1.0 {
        ("rate-c1", "Proposition 2: the rate for β < 1")
    } else {
        ("rate-c2", "Proposition 2: the rate for β = 1")
    };
    lenient(lab.conclude(id, title, text))
}

/// The power of t + t0 that the mean squared error follows at the end of the runs.
struct Exponent {
    from_step: u64,
    to_step: u64,
    observed: Mean,
    forecast: Option<f64>,
}

impl Exponent {
    fn measure(runs: &Runs<'_>) -> Self {
        let from = runs.clouds.len().saturating_sub(WINDOW);
        let to = runs.clouds.len() - 1;
        let first = readings(runs, from);
        let last = readings(runs, to);
        let forecast = match (
            runs.measurements[from].forecast,
            runs.measurements[to].forecast,
        ) {
            (Some(before), Some(after)) => Some((after / before).ln() / (last.at / first.at).ln()),
            _ => None,
        };
        Self {
            from_step: runs.clouds[from].steps,
            to_step: runs.clouds[to].steps,
            observed: Mean::log_slope(&first, &last),
            forecast,
        }
    }

    fn remark(&self) -> String {
        format!(
            "The observed exponent in t + t0 is {} ± {}, from step {} to step {}.",
            number(self.observed.value),
            number(2.0 * self.observed.standard_error),
            self.from_step,
            self.to_step
        )
    }
}

/// The squared errors at one checkpoint, against t + t0.
fn readings(runs: &Runs<'_>, checkpoint: usize) -> Readings {
    let cloud = &runs.clouds[checkpoint];
    Readings {
        at: cloud.steps as f64 + runs.settings.schedule.offset(),
        values: cloud.squared_errors(),
    }
}

fn short_steps_remark(exponent: f64) -> String {
    if exponent >= 1.0 - ROUNDING {
        return "The steps are just too short for the rate 1/t: with 2γ1·λ_min(Γ) = 1 the error \
                falls like log(t)/t."
            .into();
    }
    format!(
        "The steps are too short for the rate 1/t, so the error falls only like t^−{}: the \
         exponent is 2γ1·λ_min(Γ).",
        number(exponent)
    )
}

fn too_early_remark(exponent: f64) -> String {
    format!(
        "The run is not yet asymptotic: the forecast's own exponent there is {}.",
        number(exponent)
    )
}
