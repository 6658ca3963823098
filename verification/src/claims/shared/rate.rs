//! The tests of Proposition 2, which are the same for β < 1 and for β = 1.

use tuplewise::Error;
use tuplewise_core::Settings;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::published;

use super::limit::{FAR, FORECAST_ACCURACY};
use crate::{
    evidence::{Check, Lab, Mean, Readings},
    plots::{OBSERVED, curve, whiskered},
    problems::{BuiltIn, Example},
    simulation::{Cloud, StepRule, doubling},
};

const RUNS: usize = 4_000;
const STEPS: u64 = 4_096;
/// The slope is taken from this step on, when the start is mostly forgotten.
const SLOPE_FROM: u64 = 64;

/// The formulas for the excess risk on a quadratic problem, whose forecast is exact.
pub(crate) struct Formulas {
    problem: BuiltIn,
    settings: Settings,
}

impl Formulas {
    pub(crate) fn new(example: Example, rule: StepRule) -> Result<Self, Error> {
        Ok(Self {
            problem: example.build()?,
            settings: rule.settings()?,
        })
    }

    /// The true mean excess risk.
    pub(crate) fn exact(&self, steps: u64) -> Result<f64, Error> {
        let forecast = self
            .problem
            .analysis
            .forecast(&self.settings, &self.problem.start)?;
        Ok(forecast(steps)?.excess_risk)
    }

    /// σ²C/t^β.
    pub(crate) fn leading_term(&self, steps: u64) -> Result<f64, Error> {
        let setting = self.problem.analysis.setting(&self.settings)?;
        Ok(published::excess_risk_rate(&setting, steps)?)
    }

    fn exact_slope(&self, from: u64, to: u64) -> Result<f64, Error> {
        Ok((self.exact(to)? / self.exact(from)?).ln() / (to as f64 / from as f64).ln())
    }

    /// β.
    fn decay(&self) -> f64 {
        self.settings.schedule.decay()
    }

    /// Each run's excess risk, which on a quadratic is eᵀΓe/2.
    fn excess_risks(&self, cloud: &Cloud) -> Readings {
        let hessian = &self.problem.analysis.hessian;
        Readings {
            at: cloud.steps as f64,
            values: cloud.each(|error| error.dot(&(hessian * error)) / 2.0),
        }
    }
}

/// The excess risk of many runs, beside its formulas.
pub(crate) struct Descent {
    formulas: Formulas,
    checkpoints: Vec<Checkpoint>,
    pub(crate) slope: Mean,
    /// The exact slope over the same steps.
    pub(crate) exact_slope: f64,
}

struct Checkpoint {
    steps: u64,
    risk: Mean,
}

impl Descent {
    pub(crate) fn measure(example: Example, rule: StepRule, lab: &mut Lab) -> Result<Self, Error> {
        let formulas = Formulas::new(example, rule)?;
        let simulator = formulas.problem.simulator()?;
        let clouds = simulator.clouds(
            &formulas.settings,
            &doubling(STEPS),
            lab.runs(RUNS),
            lab.seed(),
        )?;
        let mut checkpoints = Vec::new();
        for cloud in &clouds {
            checkpoints.push(Checkpoint {
                steps: cloud.steps,
                risk: Mean::of(&formulas.excess_risks(cloud).values),
            });
        }
        let risks_at = |steps: u64| formulas.excess_risks(&clouds[steps.ilog2() as usize]);
        Ok(Self {
            checkpoints,
            slope: Mean::log_slope(&risks_at(SLOPE_FROM), &risks_at(STEPS)),
            exact_slope: formulas.exact_slope(SLOPE_FROM, STEPS)?,
            formulas,
        })
    }

    /// The problem's name.
    pub(crate) fn name(&self) -> &'static str {
        self.formulas.problem.name
    }

    /// How far the exact slope over these steps still is from −β.
    pub(crate) fn lag(&self) -> f64 {
        self.exact_slope + self.formulas.decay()
    }

    /// The observed slope is −`decay`.
    pub(crate) fn has_slope(&self, name: &str, decay: f64) -> Check {
        Check::mean(
            format!("{name}: slope of the excess risk"),
            self.slope,
            -decay,
        )
    }

    /// All that Proposition 2 says of these runs.
    pub(crate) fn check(&self, lab: &mut Lab) -> Result<(), Error> {
        let slope = self.has_slope(self.name(), self.formulas.decay());
        lab.check(slope.allowing(self.lag()));
        lab.check_all(self.matches_exact_risk()?);
        lab.check_all(self.is_under_leading_term()?);
        lab.check_each(self.limit_checks()?);
        Ok(())
    }

    fn matches_exact_risk(&self) -> Result<Vec<Check>, Error> {
        let mut checks = Vec::new();
        for &Checkpoint { steps, risk } in &self.checkpoints {
            let name = format!("{}: exact excess risk, step {steps}", self.name());
            let exact = self.formulas.exact(steps)?;
            checks.push(Check::mean(name, risk, exact).allowing(FORECAST_ACCURACY * exact));
        }
        Ok(checks)
    }

    /// The leading term is a bound only for large t, and the exact risk says from where.
    fn is_under_leading_term(&self) -> Result<Vec<Check>, Error> {
        let mut checks = Vec::new();
        for &Checkpoint { steps, risk } in &self.checkpoints {
            let bound = self.formulas.leading_term(steps)?;
            if self.formulas.exact(steps)? <= bound {
                let name = format!("{}: under σ²C/t^β, step {steps}", self.name());
                checks.push(Check::mean(name, risk, bound).at_most());
            }
        }
        Ok(checks)
    }

    /// The slope and the bound, on the exact risk at a step that no run reaches.
    fn limit_checks(&self) -> Result<[Check; 2], Error> {
        let formulas = &self.formulas;
        let slope = Check::exact(
            format!("{}: exact slope at step 2^48", self.name()),
            formulas.exact_slope(FAR, 2 * FAR)?,
            -formulas.decay(),
        );
        // What remains of the approach to the limit shrinks at least like t^(−1/4) on these problems.
        let lag = (FAR as f64).powf(-0.25);
        let bound = Check::exact(
            format!(
                "{}: exact excess risk under σ²C/t^β at step 2^48",
                self.name()
            ),
            formulas.exact(FAR)?,
            formulas.leading_term(FAR)?,
        );
        Ok([slope.allowing(lag), bound.at_most()])
    }

    /// The observed risks, with their whiskers.
    pub(crate) fn points(&self) -> Vec<[f64; 4]> {
        self.checkpoints
            .iter()
            .map(|checkpoint| whiskered(checkpoint.steps as f64, checkpoint.risk))
            .collect()
    }

    pub(crate) fn plot(&self) -> Plot {
        let formulas = &self.formulas;
        let step_size = formulas.settings.schedule.step_size();
        let decay = formulas.decay();
        let title = format!(
            "Excess risk with γ1 = {step_size}, β = {decay}: {}",
            self.name()
        );
        let legend = if decay < 1.0 {
            "σ²C₁/t^β"
        } else {
            "σ²C₂/(t+1)"
        };
        let leading_term = curve(&doubling(STEPS), |steps| formulas.leading_term(steps));
        let exact = curve(&doubling(STEPS), |steps| formulas.exact(steps));
        Plot::new(title, Axis::log("steps"), Axis::log("mean excess risk"))
            .with_ranges(OBSERVED, Mark::Points, self.points())
            .with(legend, Mark::Line, leading_term)
            .with("exact", Mark::Guide, exact)
    }
}
