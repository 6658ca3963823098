//! One step of recursion (4), and of the sharp bound.

use tuplewise::Error;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{Constants, corrected, sharp};

use super::claim::Claim;
use crate::{
    evidence::{Check, Lab, Mean},
    plots::{OBSERVED, whiskered},
    problems::{BuiltIn, Example},
    simulation::StepRule,
};

pub(super) const CLAIM: Claim = Claim {
    id: "recursion",
    statement: "One step leaves the mean squared error under recursion (4), and under the sharp \
        bound, which a quadratic attains.",
    hypotheses: "every kernel is convex and l-smooth, and the risk is α-strongly convex.",
    control: "(4) with a contraction twice as strong.",
    experiment,
};

const RUNS: usize = 8_000;
/// The values of lγ. The last two are past the printed hypothesis.
const RELATIVE_STEPS: [f64; 7] = [0.05, 0.15, 0.3, 0.6, 0.9, 1.2, 1.5];
/// The problems on which the bounds are tight enough for the control to fail.
const TIGHT: [Example; 2] = [Example::Quadratic, Example::Mixed];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    for example in Example::ALL {
        let problem = example.build()?;
        let mut steps = Vec::new();
        for relative_step in RELATIVE_STEPS {
            steps.push(Step::measure(&problem, relative_step, lab)?);
        }
        lab.check_all(steps.iter().map(|step| step.is_under("sharp", step.sharp)));
        lab.check_all(
            steps
                .iter()
                .map(|step| step.is_under("(4)", step.recursion)),
        );
        if TIGHT.contains(&example) {
            lab.control(
                contracting(&steps).map(|step| step.is_under("twice the contraction", step.wrong)),
            );
            lab.plot(plot(problem.name, &steps));
        }
    }
    Ok(())
}

/// The mean squared error after one step, and its bounds.
struct Step {
    problem: &'static str,
    /// lγ.
    relative_step: f64,
    observed: Mean,
    sharp: f64,
    recursion: f64,
    /// The control's bound.
    wrong: f64,
}

impl Step {
    fn measure(problem: &BuiltIn, relative_step: f64, lab: &mut Lab) -> Result<Self, Error> {
        let constants = &problem.analysis.constants;
        let settings = StepRule::one_step(relative_step / constants.smoothness).settings()?;
        let setting = problem.analysis.setting(&settings)?;
        let cloud = problem
            .simulator()?
            .cloud(&settings, 1, lab.runs(RUNS), lab.seed())?;
        Ok(Self {
            problem: problem.name,
            relative_step,
            observed: cloud.mean_squared_error(),
            sharp: sharp::mean_squared_error(&setting, 1)?,
            recursion: corrected::recursion(&setting, 1)?,
            wrong: twice_the_contraction(constants, relative_step),
        })
    }

    fn is_under(&self, name: &str, bound: f64) -> Check {
        let name = format!("{}, {name}, lγ = {}", self.problem, self.relative_step);
        Check::mean(name, self.observed, bound).at_most()
    }
}

/// The control: (4) with 4α in place of 2α.
fn twice_the_contraction(constants: &Constants, relative_step: f64) -> f64 {
    let gamma = relative_step / constants.smoothness;
    let factor = 1.0 - 4.0 * constants.strong_convexity * gamma * (1.0 - relative_step);
    factor * constants.initial_squared_error + 2.0 * gamma * gamma * constants.variance
}

/// The steps at which (4) has a contraction to double.
fn contracting(steps: &[Step]) -> impl Iterator<Item = &Step> {
    steps.iter().filter(|step| step.relative_step < 1.0)
}

fn plot(problem: &str, steps: &[Step]) -> Plot {
    let observed = steps
        .iter()
        .map(|step| whiskered(step.relative_step, step.observed));
    let sharp = steps.iter().map(|step| [step.relative_step, step.sharp]);
    let recursion = steps
        .iter()
        .map(|step| [step.relative_step, step.recursion]);
    let wrong = contracting(steps).map(|step| [step.relative_step, step.wrong]);
    Plot::new(
        format!("The error after one step: {problem}"),
        Axis::linear("step size times l"),
        Axis::log("mean squared error"),
    )
    .with_ranges(OBSERVED, Mark::Points, observed)
    .with("sharp", Mark::Line, sharp)
    .with("recursion (4)", Mark::Line, recursion)
    .with("control", Mark::Guide, wrong)
}
