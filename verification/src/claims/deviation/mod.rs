//! The bounds on the squared error that hold with high probability.

use tuplewise::Error;
use tuplewise_core::Constraint;
use tuplewise_report::{Mark, Plot};
use tuplewise_theory::{Setting, corrected, sharp};

use super::claim::Claim;
use crate::{
    bounds::{NamedBound, tail_checks, tail_frequency, tail_plot},
    evidence::{Check, Lab},
    plots::curve,
    problems::{BuiltIn, Example, Parabola, auc},
    simulation::{Cloud, StepRule, doubling},
};

pub(super) const CLAIM: Claim = Claim {
    id: "deviation",
    statement: "With probability 1 − δ the squared error is under the sharp and the corrected \
        bounds, and under the envelope at all steps at once.",
    hypotheses: "those of recursion (4), with bounded noise at θ*; for the corrected bound also \
        lγ_t ≤ 1, θ* interior, and the iterates kept in a ball.",
    control: "the sharp bound on the mean, used as a 95% quantile.",
    experiment,
};

const RUNS: usize = 2_000;
const STEPS: u64 = 256;
const BATCH: usize = 4;
const DELTA: f64 = 0.05;
/// A run may attain the envelope at its first steps, and rounding must not put it outside.
const ROUNDING: f64 = 1e-12;

struct Case<'a> {
    problem: &'a BuiltIn,
    /// lγ1.
    relative_step: f64,
    decay: f64,
    /// Whether the sharp bound on the mean is attained, so that the control must fail.
    is_tight: bool,
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let parabola = Parabola::STANDARD.in_unit_ball()?;
    let logistic = auc(Example::AUC_SIZES, Constraint::Ball(1.0))?;
    let cases = [
        Case {
            problem: &parabola,
            relative_step: 0.9,
            decay: 0.75,
            is_tight: true,
        },
        Case {
            problem: &parabola,
            relative_step: 0.9,
            decay: 1.0,
            is_tight: true,
        },
        Case {
            problem: &logistic,
            relative_step: 1.0,
            decay: 0.6,
            is_tight: false,
        },
    ];
    for case in cases {
        let runs = Runs::measure(&case, lab)?;
        for bound in NamedBound::in_probability(DELTA) {
            lab.check_each(runs.end_under(bound)?);
        }
        lab.check(runs.stay_in_envelope()?);
        for steps in [1, STEPS] {
            lab.check(runs.closed_form_covers_sums(case.decay, steps)?);
        }
        if case.is_tight {
            lab.control([runs.end_under_mean_bound()?]);
        }
        if case.decay < 1.0 {
            lab.plot(runs.plot(case.problem.name));
        }
    }
    Ok(())
}

struct Runs {
    name: String,
    setting: Setting,
    /// One for every step, since the envelope is about them all.
    clouds: Vec<Cloud>,
    final_squared_errors: Vec<f64>,
}

impl Runs {
    fn measure(case: &Case<'_>, lab: &mut Lab) -> Result<Self, Error> {
        let problem = case.problem;
        let step_size = case.relative_step / problem.analysis.constants.smoothness;
        let settings = StepRule::new(step_size, case.decay)
            .with_batch(BATCH)
            .settings()?;
        let every_step: Vec<u64> = (1..=STEPS).collect();
        let simulator = problem.simulator()?;
        let clouds = simulator.clouds(&settings, &every_step, lab.runs(RUNS), lab.seed())?;
        Ok(Self {
            name: format!("{}, β = {}", problem.name, case.decay),
            setting: problem.analysis.setting(&settings)?,
            final_squared_errors: clouds[clouds.len() - 1].squared_errors(),
            clouds,
        })
    }

    fn end_under(&self, bound: NamedBound) -> Result<Vec<Check>, Error> {
        let name = format!("{}, {}", self.name, bound.name);
        let value = bound.at(&self.setting, STEPS)?;
        Ok(tail_checks(&name, &self.final_squared_errors, value, DELTA))
    }

    fn stay_in_envelope(&self) -> Result<Check, Error> {
        let mut has_left = vec![false; self.final_squared_errors.len()];
        for cloud in &self.clouds {
            let envelope = sharp::envelope(&self.setting, cloud.steps, DELTA)?;
            for (run, error) in cloud.errors.iter().enumerate() {
                has_left[run] |= error.norm_squared() > envelope * (1.0 + ROUNDING);
            }
        }
        let name = format!("{}, share of runs that ever leave the envelope", self.name);
        let leavers = has_left.iter().filter(|&&has_left| has_left).count();
        Ok(Check::frequency(name, leavers, has_left.len(), DELTA).at_most())
    }

    /// No problem comes near D_β, so it is tested against the exact sums that it bounds.
    fn closed_form_covers_sums(&self, decay: f64, steps: u64) -> Result<Check, Error> {
        let constant = corrected::deviation_constant(&self.setting)?;
        let closed = (constant * (2.0 / DELTA).ln() / (steps as f64 + 1.0).powf(decay)).sqrt();
        let squared_error = corrected::deviation(&self.setting, steps, DELTA / 2.0)?;
        let excess_risk = 0.5 * self.setting.constants().smoothness * squared_error;
        let name = format!("{}, D_β against the merged bound, step {steps}", self.name);
        Ok(Check::exact(name, excess_risk, closed).at_most())
    }

    /// The control. It takes the test of the frequency, whose strain says how surely it is caught.
    fn end_under_mean_bound(&self) -> Result<Check, Error> {
        let name = format!("{}, the mean bound", self.name);
        let bound = sharp::mean_squared_error(&self.setting, STEPS)?;
        Ok(tail_frequency(
            &name,
            &self.final_squared_errors,
            bound,
            DELTA,
        ))
    }

    fn plot(self, problem: &str) -> Plot {
        let Self {
            setting,
            mut clouds,
            ..
        } = self;
        let checkpoints = doubling(STEPS);
        clouds.retain(|cloud| checkpoints.contains(&cloud.steps));
        let envelope = curve(&checkpoints, |steps| {
            sharp::envelope(&setting, steps, DELTA)
        });
        let mean_bound = curve(&checkpoints, |steps| {
            sharp::mean_squared_error(&setting, steps)
        });
        let title = format!("The 95% quantile and its bounds: {problem}");
        tail_plot(&title, &setting, &clouds, DELTA)
            .with("envelope", Mark::Line, envelope)
            .with("the mean bound", Mark::Guide, mean_bound)
    }
}
