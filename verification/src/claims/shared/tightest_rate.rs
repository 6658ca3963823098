//! The search for the run on which the constant of Proposition 2 is tightest, and the test there.
//!
//! Both constants grow with l/α, so the problem is a quadratic with α = l. They hold only in the
//! limit, so a run qualifies only if its exact risk has come near its own limit, and stays there.

use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_report::number;
use tuplewise_theory::{Constants, Iterate, Linearization, Setting, published};

use super::limit::REACHED;
use crate::{
    evidence::{Check, Lab, Mean, Power},
    problems::wide,
    simulation::StepRule,
};

const RUNS: usize = 700;
const STEPS: u64 = 16_384;
/// The risk must be near its limit at [`STEPS`], and at this many times as many.
const LATER: u64 = 16;

/// The values of β, γ1 and a_1/σ² that are tried.
pub(crate) struct Grid {
    pub(crate) decays: &'static [f64],
    pub(crate) step_sizes: &'static [f64],
    pub(crate) starts: &'static [f64],
}

struct Candidate {
    rule: StepRule,
    start: f64,
    /// σ²C/t^β over the exact risk.
    looseness: f64,
}

/// Tests the constant that is called `formula`, on the tightest run of the `grid`.
pub(crate) fn check(formula: &str, grid: &Grid, lab: &mut Lab) -> Result<(), Error> {
    let mut candidates = Vec::new();
    for &decay in grid.decays {
        for &step_size in grid.step_sizes {
            candidates.extend(near_their_limit(
                StepRule::new(step_size, decay),
                grid.starts,
            )?);
        }
    }
    let by_looseness = |a: &Candidate, b: &Candidate| a.looseness.total_cmp(&b.looseness);
    let Some(tightest) = candidates.into_iter().min_by(by_looseness) else {
        lab.inconclusive_if(true);
        return Ok(());
    };
    let check = tightest.measure(formula, lab)?;
    let pilot = tightest.measure(formula, lab)?;
    lab.power(Power::of_bound(formula, &check, &pilot));
    lab.check(check);
    Ok(())
}

/// The starts from which these steps qualify, on a problem with α = l = σ² = 1.
fn near_their_limit(rule: StepRule, starts: &[f64]) -> Result<Vec<Candidate>, Error> {
    let one = DMatrix::identity(1, 1);
    let linear = Linearization::new(&one, &one)?;
    let schedule = rule.theory_schedule()?;
    let setting = Setting::new(Constants::new(1.0, 1.0).with_variance(1.0), schedule, 1)?;
    let limit = linear.limit_covariance(schedule.eta()?)?.trace() / 2.0;

    let mut candidates = Vec::new();
    for &start in starts {
        let risk_at = |steps| {
            let error = linear.forecast_error(schedule, Iterate::Last, &[start.sqrt()], steps)?;
            Ok::<_, Error>(error.excess_risk)
        };
        let lag_at =
            |steps| Ok::<_, Error>((risk_at(steps)? / schedule.at(steps) / limit - 1.0).abs());
        if lag_at(STEPS)?.max(lag_at(LATER * STEPS)?) <= REACHED {
            let looseness = published::excess_risk_rate(&setting, STEPS)? / risk_at(STEPS)?;
            candidates.push(Candidate {
                rule,
                start,
                looseness,
            });
        }
    }
    Ok(candidates)
}

impl Candidate {
    fn measure(&self, formula: &str, lab: &mut Lab) -> Result<Check, Error> {
        let problem = wide::isotropic(1.0)?;
        let variance = problem.analysis.constants.variance;
        let problem = problem.started_at(self.start * variance);
        let simulator = problem.simulator()?;
        let settings = self.rule.settings()?;
        let cloud = simulator.cloud(&settings, STEPS, lab.runs(RUNS), lab.seed())?;
        let bound = published::excess_risk_rate(&problem.analysis.setting(&settings)?, STEPS)?;
        let name = format!(
            "{formula} where it is tightest: α = l, β = {}, γ1 = {}, a_1 = {}σ²",
            self.rule.decay,
            self.rule.step_size,
            number(self.start)
        );
        Ok(Check::mean(name, Mean::of(&simulator.quadratic_risks(&cloud)), bound).at_most())
    }
}
