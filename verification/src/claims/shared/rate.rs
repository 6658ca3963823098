//! The tests of Proposition 2, which are the same for β < 1 and for β = 1.

use tuplewise::{Error, Outlook};
use tuplewise_core::Settings;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::published;

use super::limit::{FAR, ScalarApproach};
use crate::{
    evidence::{Check, Lab, Mean, Readings},
    plots::{OBSERVED, curve, whiskered},
    problems::{BuiltIn, Example},
    simulation::{StepRule, allow_for_merging, doubling},
};

const RUNS: usize = 4_000;
const STEPS: u64 = 4_096;
/// The slope is taken from 1/this of the run on, when the start is mostly forgotten.
const SLOPE_SPAN: u64 = 64;

/// The formulas for the excess risk on a quadratic problem, whose forecast is exact.
pub(crate) struct Formulas {
    problem: BuiltIn,
    settings: Settings,
    outlook: Outlook,
}

impl Formulas {
    pub(crate) fn new(example: Example, rule: StepRule) -> Result<Self, Error> {
        let problem = example.build()?;
        let settings = rule.settings()?;
        let outlook = problem.simulator()?.outlook(&settings)?;
        Ok(Self {
            problem,
            settings,
            outlook,
        })
    }

    /// The true mean excess risk.
    pub(crate) fn exact(&self, steps: u64) -> Result<f64, Error> {
        Ok(self.outlook.error(steps)?.excess_risk)
    }

    /// σ²C/t^β.
    pub(crate) fn leading_term(&self, steps: u64) -> Result<f64, Error> {
        Ok(published::excess_risk_rate(
            &self.outlook.setting()?,
            steps,
        )?)
    }

    /// The slope of the exact risk over the last part of a run of `steps` steps.
    fn exact_slope(&self, steps: u64) -> Result<f64, Error> {
        let fall = self.exact(steps)? / self.exact(steps / SLOPE_SPAN)?;
        Ok(fall.ln() / (SLOPE_SPAN as f64).ln())
    }

    /// β.
    fn decay(&self) -> f64 {
        self.settings.schedule.decay()
    }
}

/// The excess risk of many runs, beside its formulas.
pub(crate) struct Descent {
    formulas: Formulas,
    checkpoints: Vec<Checkpoint>,
    slope: Mean,
    exact_slope: ScalarApproach,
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
                risk: Mean::of(&simulator.quadratic_risks(cloud)),
            });
        }
        let risks_at = |steps: u64| Readings {
            at: steps as f64,
            values: simulator.quadratic_risks(&clouds[steps.ilog2() as usize]),
        };
        Ok(Self {
            checkpoints,
            slope: Mean::log_slope(&risks_at(STEPS / SLOPE_SPAN), &risks_at(STEPS)),
            exact_slope: ScalarApproach::of(STEPS, |steps| formulas.exact_slope(steps))?,
            formulas,
        })
    }

    /// The problem's name.
    pub(crate) fn name(&self) -> &'static str {
        self.formulas.problem.name
    }

    /// The excess risk falls like t^−`exponent`.
    pub(crate) fn has_slope(&self, name: &str, exponent: f64) -> Check {
        let name = format!("{name}: slope of the excess risk");
        self.exact_slope.tends_to(name, self.slope, -exponent)
    }

    /// The runs follow the exact risk, which ends up falling like t^−`exponent`.
    pub(crate) fn check_rate(&self, exponent: f64, lab: &mut Lab) -> Result<(), Error> {
        let step_size = self.formulas.settings.schedule.step_size();
        let name = format!("{}, γ1 = {step_size}", self.name());
        lab.check(self.has_slope(&name, exponent));
        lab.check_all(self.matches_exact_risk(&name)?);
        lab.check_all(
            self.exact_slope
                .converges(&format!("{name}: slope"), -exponent),
        );
        Ok(())
    }

    /// All that Proposition 2 says of these runs.
    pub(crate) fn check(&self, lab: &mut Lab) -> Result<(), Error> {
        let formulas = &self.formulas;
        self.check_rate(formulas.decay(), lab)?;
        let name = format!(
            "{}: exact excess risk under σ²C/t^β at step 2^48",
            self.name()
        );
        lab.check(Check::exact(name, formulas.exact(FAR)?, formulas.leading_term(FAR)?).at_most());
        Ok(())
    }

    fn matches_exact_risk(&self, name: &str) -> Result<Vec<Check>, Error> {
        let mut checks = Vec::new();
        for &Checkpoint { steps, risk } in &self.checkpoints {
            let name = format!("{name}: exact excess risk, step {steps}");
            let exact = self.formulas.exact(steps)?;
            checks.push(allow_for_merging(Check::mean(name, risk, exact), exact));
        }
        Ok(checks)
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
