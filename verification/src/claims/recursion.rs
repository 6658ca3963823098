//! One step of recursion (4), and of the sharp bound.

use tuplewise::Error;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{Constants, corrected, sharp};

use super::claim::Claim;
use crate::{
    evidence::{Check, Lab, Mean, Power},
    plots::{OBSERVED, whiskered},
    problems::{BuiltIn, Example, extremal},
    simulation::StepRule,
};

pub(super) const CLAIM: Claim = Claim {
    id: "recursion",
    title: "Recursion (4): the error after one step",
    statement: "One step leaves the mean squared error under recursion (4), and under the sharp \
        bound, which two quadratics of different curvature attain.",
    hypotheses: "every kernel is convex and l-smooth, and the risk is α-strongly convex.",
    control: "(4) with a contraction twice as strong.",
    experiment,
};

const RUNS: usize = 8_000;
/// The values of lγ. The last two are past the printed hypothesis.
const RELATIVE_STEPS: [f64; 7] = [0.05, 0.15, 0.3, 0.6, 0.9, 1.2, 1.5];
/// The problems on which the bounds are tight enough for the control to fail.
const TIGHT: [Example; 2] = [Example::Quadratic, Example::Mixed];

/// The tuples in the step, and how often it is taken.
#[derive(Clone, Copy)]
struct Draws {
    batch: usize,
    runs: usize,
}

const SINGLE: Draws = Draws {
    batch: 1,
    runs: RUNS,
};

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    attain_the_sharp_bound(lab)?;
    near_recursion_4(lab)?;
    on_every_example(lab)
}

/// The power is taken at a step where each term of the bound is a fair share of it.
fn attain_the_sharp_bound(lab: &mut Lab) -> Result<(), Error> {
    const BALANCED_STEP: f64 = 0.9;
    /// With one tuple in a step the squared error is the same in every run.
    const BATCHES_AND_RUNS: [(usize, usize); 2] = [(1, RUNS), (3, 200_000)];
    let problem = extremal::two_curvatures()?;
    for (batch, runs) in BATCHES_AND_RUNS {
        let name = format!("sharp, B = {batch}");
        let step = Step::measure(&problem, Draws { batch, runs }, BALANCED_STEP, lab)?;
        let formula = format!("the sharp bound for B = {batch}");
        lab.check_sharply(&formula, [step.equals(&name, step.sharp)]);

        let steps = Step::measure_all(&problem, Draws { batch, ..SINGLE }, lab)?;
        lab.check_all(steps.iter().map(|step| step.equals(&name, step.sharp)));
    }
    Ok(())
}

/// (4) doubles the noise, so it is tight only where the step is short.
fn near_recursion_4(lab: &mut Lab) -> Result<(), Error> {
    let problem = Example::Quadratic.build()?;
    let mut measure = || {
        let step = Step::measure(
            &problem,
            Draws { batch: 4, ..SINGLE },
            RELATIVE_STEPS[0],
            lab,
        )?;
        Ok::<_, Error>(step.is_under("(4), B = 4", step.recursion))
    };
    let (check, pilot) = (measure()?, measure()?);
    lab.power(Power::of_bound("recursion (4)", &check, &pilot));
    lab.check(check);
    Ok(())
}

fn on_every_example(lab: &mut Lab) -> Result<(), Error> {
    for example in Example::ALL {
        let problem = example.build()?;
        let steps = Step::measure_all(&problem, SINGLE, lab)?;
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
    fn measure_all(problem: &BuiltIn, draws: Draws, lab: &mut Lab) -> Result<Vec<Self>, Error> {
        let measure = |&relative_step| Self::measure(problem, draws, relative_step, lab);
        RELATIVE_STEPS.iter().map(measure).collect()
    }

    fn measure(
        problem: &BuiltIn,
        draws: Draws,
        relative_step: f64,
        lab: &mut Lab,
    ) -> Result<Self, Error> {
        let constants = &problem.analysis.constants;
        let settings = StepRule::one_step(relative_step / constants.smoothness)
            .with_batch(draws.batch)
            .settings()?;
        let setting = problem.analysis.setting(&settings)?;
        let cloud = problem
            .simulator()?
            .cloud(&settings, 1, lab.runs(draws.runs), lab.seed())?;
        Ok(Self {
            problem: problem.name,
            relative_step,
            observed: cloud.mean_squared_error(),
            sharp: sharp::mean_squared_error(&setting, 1)?,
            recursion: corrected::recursion(&setting, 1)?,
            wrong: twice_the_contraction(constants, relative_step),
        })
    }

    fn equals(&self, name: &str, value: f64) -> Check {
        let name = format!("{}, {name}, lγ = {}", self.problem, self.relative_step);
        Check::mean(name, self.observed, value)
    }

    fn is_under(&self, name: &str, bound: f64) -> Check {
        self.equals(name, bound).at_most()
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
