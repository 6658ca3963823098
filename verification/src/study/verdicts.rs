//! What a study's runs say about each result.

use tuplewise::{Averaging, Error};
use tuplewise_core::{Settings, Stream};
use tuplewise_report::{Mark, number};
use tuplewise_theory::Setting;

use super::{Measurement, Study};
use crate::{
    Check, Effort, Outcome, Verdict,
    bounds::{
        MEAN_BOUNDS, bound_check, bounds_plot, deviation_bounds, deviation_plot, tail_checks,
    },
    check::Mean,
    lab::Lab,
    plots::scatter,
    simulation::Cloud,
};

/// A forecast whose own allowance is over this share of it is not yet asymptotic.
const ASYMPTOTIC: f64 = 0.25;

impl Study<'_> {
    pub(super) fn mean_bounds(
        &self,
        setting: &Result<Setting, String>,
        clouds: &[Cloud],
        measurements: &[Measurement],
        vacuous: bool,
    ) -> Outcome {
        let (mut lab, mut text) = (
            lab(),
            vec!["The mean squared error is under each bound at every checkpoint.".to_owned()],
        );
        let mut plot = bounds_plot("The error and its bounds", setting.as_ref().ok(), clouds);
        plot = plot.with(
            "forecast",
            Mark::Guide,
            measurements
                .iter()
                .filter_map(|at| Some([at.steps as f64, at.forecast?])),
        );
        lab.plots.push(plot);
        let last = measurements[measurements.len() - 1];
        match setting {
            Err(reason) => text.push(format!("No bound applies: {reason}.")),
            Ok(setting) => {
                for (name, bound) in MEAN_BOUNDS {
                    let checks: Vec<Check> = clouds
                        .iter()
                        .filter_map(|cloud| bound_check(name, bound, setting, cloud))
                        .collect();
                    // The last checkpoint says how loose a bound is, unless an earlier one breaks it.
                    let shown = checks
                        .iter()
                        .find(|check| !check.passes())
                        .or(checks.last());
                    lab.checks.extend(shown.map(|check| Check {
                        tests: checks.len(),
                        ..check.clone()
                    }));
                    text.extend(bound.at(setting, last.steps).err().map(|error| {
                        format!("The {name} bound has no value at the end: {error}.")
                    }));
                }
            }
        }
        if vacuous {
            let constants = &self.analysis.constants;
            text.push(format!(
                "The bounds are vacuous: after {} steps the best is {}, and the run starts at {}. They assume the worst curvature \
                 of any tuple and the least of any direction, so they need many times l/α = {} steps. Raise --l2 to see them \
                 at work; on a fit, rely on the certificate.",
                last.steps,
                last.sharp.map_or("past 1e308".into(), number),
                number(constants.initial_squared_error),
                number(constants.smoothness / constants.strong_convexity),
            ));
        }
        Outcome::new("mean-bounds", text, lab)
    }

    pub(super) fn deviation(&self, setting: &Result<Setting, String>, clouds: &[Cloud]) -> Outcome {
        let (mut lab, mut text) = (
            lab(),
            vec![format!(
                "The squared error passes each bound in at most a share δ = {} of the runs.",
                self.delta
            )],
        );
        match setting {
            Err(reason) => text.push(format!("No bound applies: {reason}.")),
            Ok(setting) => {
                let last = &clouds[clouds.len() - 1];
                for (name, bound) in deviation_bounds(self.delta) {
                    match bound.at(setting, last.steps) {
                        Ok(value) => {
                            lab.checks
                                .extend(tail_checks(name, &last.squared(), value, self.delta))
                        }
                        Err(error) => text.push(format!("The {name} bound has no value: {error}.")),
                    }
                }
                lab.plots.push(deviation_plot(
                    "A quantile of the error, and its bounds",
                    setting,
                    clouds,
                    self.delta,
                ));
            }
        }
        Outcome::new("deviation", text, lab)
    }

    pub(super) fn covariance(
        &self,
        settings: &Settings,
        cloud: &Cloud,
        last: Measurement,
        failure: Option<Error>,
    ) -> Outcome {
        let (mut lab, mut text) = (lab(), vec!["At large t the mean squared error is the forecast of Theorem 1, which is no bound.".to_owned()]);
        text.extend(failure.map(|error| format!("There is no forecast: {error}.")));
        let at_rest = self
            .analysis
            .forecast(settings, &self.analysis.minimizer)
            .and_then(|forecast| forecast(last.steps));
        if let (Some(forecast), Ok(noise)) = (last.forecast, at_rest) {
            // Far from θ* the Hessian differs, so what remains of the start is not forecast exactly.
            let curved = self.nonlinearity(settings, last.steps, forecast) * forecast;
            let doubt = if curved == 0.0 {
                0.0
            } else {
                curved + (forecast - noise.mean_squared_error)
            };
            let check = |name, predicted| {
                Check::mean(name, Mean::of(cloud.squared()), predicted)
                    .allowing(doubt.min(ASYMPTOTIC * forecast))
            };
            lab.check([check("mean squared error against the forecast", forecast)]);
            lab.control([check("three times the forecast", 3.0 * forecast)]);
            lab.too_early = doubt > ASYMPTOTIC * forecast;
            text.extend(lab.too_early.then(|| "The run is not yet asymptotic: the start is still felt, or the Hessian varies over the error.".into()));
            let ellipse = self
                .forecast(settings, last.steps)
                .ok()
                .filter(|_| self.start.len() > 1 && settings.averaging != Averaging::Weighted);
            lab.plots.extend(ellipse.and_then(|forecast| {
                let centred = Cloud {
                    steps: last.steps,
                    errors: cloud.errors.iter().map(|e| e - &forecast.mean).collect(),
                };
                scatter(
                    "The runs about their forecast mean",
                    "the error",
                    &centred,
                    1.0,
                    &[("forecast 95% ellipse", &forecast.covariance)],
                )
                .ok()
            }));
        }
        lenient(Outcome::new("covariance", text, lab))
    }

    pub(super) fn rate(
        &self,
        settings: &Settings,
        clouds: &[Cloud],
        measurements: &[Measurement],
    ) -> Outcome {
        let (beta, gamma, offset) = (
            settings.schedule.decay(),
            settings.schedule.step_size(),
            settings.schedule.offset(),
        );
        let slowest = 2.0 * gamma * self.analysis.hessian.symmetric_eigenvalues().min();
        let (mut lab, mut text) = (
            lab(),
            vec![format!(
                "The mean squared error falls like t^−β, with β = {beta}."
            )],
        );
        let (from, to) = (clouds.len().saturating_sub(6), clouds.len() - 1);
        let time = |k: usize| clouds[k].steps as f64 + offset;
        let slope = Mean::log_slope(
            (time(from), &clouds[from].squared()),
            (time(to), &clouds[to].squared()),
        );
        let applies =
            beta > 0.5 && (beta < 1.0 || slowest > 1.0) && settings.averaging == Averaging::None;
        if beta == 1.0 && slowest <= 1.0 {
            text.push(format!("The steps are too short for the rate 1/t, so the error falls only like t^−{}: the exponent is 2γ1·λ_min(Γ).", number(slowest)));
        }
        if slope.value.is_finite() {
            text.push(format!(
                "The observed exponent in t + t0 is {} ± {}, from step {} to step {}.",
                number(slope.value),
                number(2.0 * slope.standard_error),
                clouds[from].steps,
                clouds[to].steps
            ));
            if let (true, Some(first), Some(last)) = (
                applies,
                measurements[from].forecast,
                measurements[to].forecast,
            ) {
                let lag = (last / first).ln() / (time(to) / time(from)).ln() + beta;
                lab.check([
                    Check::mean("exponent of the mean squared error", slope, -beta)
                        .allowing(lag.abs().min(ASYMPTOTIC / 2.0)),
                ]);
                lab.too_early = lag.abs() > ASYMPTOTIC / 2.0;
                text.extend(lab.too_early.then(|| {
                    format!(
                        "The run is not yet asymptotic: the forecast's own exponent there is {}.",
                        number(lag - beta)
                    )
                }));
            }
        }
        lenient(Outcome::new(
            if beta < 1.0 { "rate-c1" } else { "rate-c2" },
            text,
            lab,
        ))
    }
}

fn lab() -> Lab {
    Lab::new(Effort::Quick, Stream::new(0))
}

/// A limit cannot be violated at a finite t, on a problem whose exact moments are unknown.
fn lenient(outcome: Outcome) -> Outcome {
    Outcome {
        verdict: if outcome.verdict == Verdict::Violated {
            Verdict::Inconclusive
        } else {
            outcome.verdict
        },
        ..outcome
    }
}
