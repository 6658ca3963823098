use tuplewise::Error;
use tuplewise_core::Settings;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::published;

use super::Claim;
use crate::{
    BuiltIn, Check,
    check::Mean,
    lab::Lab,
    plots::{curve, whiskered},
    problems::polynomial,
    simulation::doubling,
};

pub(super) const CLAIM: Claim = Claim {
    id: "rate-c1",
    statement: "Proposition 2 for ½ < β < 1: the excess risk falls like t^−β, and ends up under σ²C₁/t^β.",
    hypotheses: "those of recursion (4), with θ* interior and t large.",
    control: "the slope of another β.",
    experiment,
};

const STEPS: u64 = 4_096;
/// The slope is taken from this step on.
const FROM: u64 = 64;
/// A time at which the exact moments stand for the limit.
const FAR: u64 = 1 << 48;

/// The excess risk of many runs on a quadratic problem, whose forecast is exact.
pub(super) struct Decay {
    pub(super) slope: Mean,
    /// The exact slope over the same steps.
    pub(super) exact_slope: f64,
    pub(super) risks: Vec<(u64, Mean)>,
}

impl Decay {
    pub(super) fn measure(
        problem: &BuiltIn,
        settings: &Settings,
        lab: &mut Lab,
    ) -> Result<Self, Error> {
        let clouds =
            problem
                .study()?
                .simulate(settings, &doubling(STEPS), lab.runs(4_000), lab.seed())?;
        let risks: Vec<Vec<f64>> = clouds
            .iter()
            .map(|cloud| {
                cloud
                    .errors
                    .iter()
                    .map(|e| e.dot(&(&problem.analysis.hessian * e)) / 2.0)
                    .collect()
            })
            .collect();
        Ok(Self {
            slope: Mean::log_slope(
                (FROM as f64, &risks[FROM.ilog2() as usize]),
                (STEPS as f64, &risks[risks.len() - 1]),
            ),
            exact_slope: exact_slope(problem, settings, FROM, STEPS)?,
            risks: clouds
                .iter()
                .zip(risks)
                .map(|(cloud, risks)| (cloud.steps, Mean::of(risks)))
                .collect(),
        })
    }

    /// The slope is −`beta`, allowing for the `lag` of the exact slope at these steps.
    pub(super) fn has_slope(&self, name: &str, beta: f64, lag: f64) -> Check {
        Check::mean(
            format!("{name}: slope of the excess risk"),
            self.slope,
            -beta,
        )
        .allowing(lag)
    }

    pub(super) fn points(&self) -> Vec<[f64; 4]> {
        self.risks
            .iter()
            .map(|&(steps, risk)| whiskered(steps as f64, risk))
            .collect()
    }
}

fn exact_slope(problem: &BuiltIn, settings: &Settings, from: u64, to: u64) -> Result<f64, Error> {
    let exact = problem.analysis.forecast(settings, &problem.start)?;
    Ok((exact(to)?.excess_risk / exact(from)?.excess_risk).ln() / (to as f64 / from as f64).ln())
}

/// The checks of Proposition 2 on one problem. Returns the runs, and the plot of them.
pub(super) fn examine(
    problem: &BuiltIn,
    settings: &Settings,
    lab: &mut Lab,
) -> Result<(Decay, Plot), Error> {
    let (name, beta, decay) = (
        problem.name,
        settings.schedule.decay(),
        Decay::measure(problem, settings, lab)?,
    );
    let (setting, forecast) = (
        problem.analysis.setting(settings)?,
        problem.analysis.forecast(settings, &problem.start)?,
    );
    let (exact, rate) = (
        |steps| forecast(steps).map(|error| error.excess_risk),
        |steps| published::excess_risk_rate(&setting, steps),
    );
    lab.check([decay.has_slope(name, beta, decay.exact_slope + beta)]);
    let (mut matches, mut bounded) = (Vec::new(), Vec::new());
    for &(steps, risk) in &decay.risks {
        // Past 500 steps the exact moments are computed to about 1e-5.
        matches.push(
            Check::mean(
                format!("{name}: exact excess risk, step {steps}"),
                risk,
                exact(steps)?,
            )
            .allowing(1e-4 * exact(steps)?),
        );
        if exact(steps)? <= rate(steps)? {
            bounded.push(
                Check::mean(
                    format!("{name}: under σ²C/t^β, step {steps}"),
                    risk,
                    rate(steps)?,
                )
                .at_most(),
            );
        }
    }
    lab.too_early |= bounded.is_empty();
    lab.check(matches);
    lab.check(bounded);
    // What remains of the approach to the limit shrinks at least like t^(−1/4) on these problems.
    let far = Check::exact(
        format!("{name}: exact slope at step 2^48"),
        exact_slope(problem, settings, FAR, 2 * FAR)?,
        -beta,
    );
    lab.check([far.allowing((FAR as f64).powf(-0.25))]);
    lab.check([Check::exact(
        format!("{name}: exact excess risk under σ²C/t^β at step 2^48"),
        exact(FAR)?,
        rate(FAR)?,
    )
    .at_most()]);
    let title = format!(
        "Excess risk with γ1 = {}, β = {beta}: {name}",
        settings.schedule.step_size()
    );
    let plot = Plot::new(title, Axis::log("steps"), Axis::log("mean excess risk"))
        .with_ranges("observed ± 2 s.e.", Mark::Points, decay.points())
        .with(
            if beta < 1.0 {
                "σ²C₁/t^β"
            } else {
                "σ²C₂/(t+1)"
            },
            Mark::Line,
            curve(&doubling(STEPS), rate),
        )
        .with("exact", Mark::Guide, curve(&doubling(STEPS), exact));
    Ok((decay, plot))
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    for (name, step_size, beta, other) in
        [("quadratic", 0.5, 0.75, 0.51), ("skewed", 0.4, 0.6, 0.9)]
    {
        let (decay, plot) = examine(
            &BuiltIn::named(name)?,
            &polynomial(step_size, beta, 0.0, 1)?,
            lab,
        )?;
        lab.control([decay.has_slope(
            &format!("{name}, as if β = {other}"),
            other,
            decay.exact_slope + beta,
        )]);
        lab.plots.push(plot);
    }
    // The leading term is no bound at a given t, however large.
    let (problem, settings) = (BuiltIn::named("quadratic")?, polynomial(0.1, 0.9, 0.0, 1)?);
    let exact = problem.analysis.forecast(&settings, &problem.start)?(10_000_000)?.excess_risk;
    let rate = published::excess_risk_rate(&problem.analysis.setting(&settings)?, 10_000_000)?;
    lab.control([Check::exact(
        "σ²C₁/t^β as a bound at step 1e7, for γ1 = 0.1 and β = 0.9",
        exact,
        rate,
    )
    .at_most()]);
    Ok(())
}
