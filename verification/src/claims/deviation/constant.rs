//! D_β: the search for the run on which it is tightest, and the tests of it.
//!
//! Its bound falls like t^(−β/2), and the excess risk like t^−β, so it is tightest within a few steps.
//! Even there it is above what the ball alone ensures, and only a gross error in it can be noticed.

use tuplewise::Error;
use tuplewise_theory::{Setting, corrected};

use crate::{
    bounds::check_tail,
    evidence::{Check, Lab, largest},
    problems::Parabola,
    simulation::StepRule,
};

const RUNS: usize = 2_000;
/// The search takes the largest risk of so many runs, and always the same ones.
const SEARCH_RUNS: usize = 16;
const SEARCH_SEED: u64 = 0;
const NOISES: [f64; 4] = [0.0, 0.3, 1.0, 3.0];
const DECAYS: [f64; 6] = [0.55, 0.6, 0.7, 0.8, 0.9, 1.0];
const STEP_SIZES: [f64; 8] = [0.05, 0.1, 0.15, 0.2, 0.3, 0.55, 0.7, 1.0];
const STEPS: [u64; 3] = [1, 2, 4];

/// A run on a parabola with l = α, from the edge of the unit ball.
#[derive(Clone, Copy)]
struct Candidate {
    noise: f64,
    rule: StepRule,
    steps: u64,
}

/// Tests D_β on the tightest run.
pub(super) fn check(delta: f64, lab: &mut Lab) -> Result<(), Error> {
    let Some(tightest) = search(delta)? else {
        lab.inconclusive_if(true);
        return Ok(());
    };
    let risks = tightest.risks(lab.runs(RUNS), lab.seed())?;
    let pilot = tightest.risks(lab.runs(RUNS), lab.seed())?;
    let Candidate { noise, rule, steps } = tightest;
    let name = format!(
        "the bound from D_β where it is tightest: M = {noise}, β = {}, γ1 = {}, step {steps}",
        rule.decay, rule.step_size
    );
    let bound = risk_bound(&tightest.setting()?, steps, delta)?;
    let power = check_tail(&name, [&risks, &pilot], bound, delta / 2.0, lab);
    lab.power(power.aside());
    Ok(())
}

/// D_β is also tested against the exact sums that it bounds.
pub(super) fn covers_sums(
    name: &str,
    setting: &Setting,
    steps: u64,
    delta: f64,
) -> Result<Check, Error> {
    let squared_error = corrected::deviation(setting, steps, delta / 2.0)?;
    let excess_risk = 0.5 * setting.constants().smoothness * squared_error;
    let name = format!("{name}, D_β against the merged bound, step {steps}");
    Ok(Check::exact(name, excess_risk, risk_bound(setting, steps, delta)?).at_most())
}

/// √(D_β·log(2/δ)/t^β).
fn risk_bound(setting: &Setting, steps: u64, delta: f64) -> Result<f64, Error> {
    let schedule = setting.schedule();
    // With t0 = 0 this is 1/t^β.
    let fall = schedule.at(steps + 1) / schedule.at(1);
    Ok((corrected::deviation_constant(setting)? * (2.0 / delta).ln() * fall).sqrt())
}

fn search(delta: f64) -> Result<Option<Candidate>, Error> {
    let mut tightest = None;
    let mut least = f64::INFINITY;
    for candidate in candidates() {
        // With β = 1 the short steps have no D_β.
        let Ok(bound) = risk_bound(&candidate.setting()?, candidate.steps, delta) else {
            continue;
        };
        let looseness = bound / largest(candidate.risks(SEARCH_RUNS, SEARCH_SEED)?);
        if looseness < least {
            least = looseness;
            tightest = Some(candidate);
        }
    }
    Ok(tightest)
}

fn candidates() -> Vec<Candidate> {
    let mut all = Vec::new();
    for noise in NOISES {
        for decay in DECAYS {
            for step_size in STEP_SIZES {
                let rule = StepRule::new(step_size, decay);
                all.extend(STEPS.map(|steps| Candidate { noise, rule, steps }));
            }
        }
    }
    all
}

impl Candidate {
    fn parabola(self) -> Parabola {
        Parabola {
            noise: self.noise,
            ..Parabola::STANDARD
        }
    }

    fn setting(self) -> Result<Setting, Error> {
        let problem = self.parabola().in_unit_ball()?;
        problem.analysis.setting(&self.rule.settings()?)
    }

    fn risks(self, runs: usize, seed: u64) -> Result<Vec<f64>, Error> {
        let problem = self.parabola().in_unit_ball()?;
        let simulator = problem.simulator()?;
        let cloud = simulator.cloud(&self.rule.settings()?, self.steps, runs, seed)?;
        Ok(simulator.quadratic_risks(&cloud))
    }
}
