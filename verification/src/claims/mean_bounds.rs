//! The bounds on the mean squared error, at every checkpoint of a run.

use tuplewise::Error;
use tuplewise_report::{Mark, Plot};
use tuplewise_theory::{Constants, Error as TheoryError, Setting, published};

use super::claim::Claim;
use crate::{
    bounds::{NamedBound, mean_check, mean_plot},
    evidence::{Check, Lab, Mean, Power},
    plots::curve,
    problems::{BuiltIn, Example, Parabola, wide},
    simulation::{Cloud, StepRule, doubling},
};

pub(super) const CLAIM: Claim = Claim {
    id: "mean-bounds",
    title: "The bounds in mean at every step",
    statement: "From the first step on, the mean squared error is under the sharp bound, \
        recursion (4) and the corrected closed form. With α = l it equals the first.",
    hypotheses: "every kernel is convex and l-smooth, and the risk is α-strongly convex.",
    control: "the finite form that §1.2 prints (E3 and E4).",
    experiment,
};

const STEPS: u64 = 1_024;
const QUADRATIC_RUNS: usize = 2_000;
/// The logistic kernels cost more, and their bounds are too loose to need as many.
const LOGISTIC_RUNS: usize = 400;
const PLOTTED: [Example; 3] = [Example::Quadratic, Example::Auc, Example::Wine];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    where_they_are_tight(lab)?;
    for example in Example::ALL {
        on_example(example, lab)?;
    }
    on_erratum("E3", Parabola::NOISELESS, StepRule::new(0.5, 0.9), lab)?;
    let e4 = on_erratum("E4", Parabola::AT_REST, StepRule::new(0.1, 0.9), lab)?;
    lab.plot(e4.plot_with_printed_bound());
    Ok(())
}

/// With α = l the sharp bound is attained. Its power is taken at the end, where nearly all the error
/// is noise, and so is that of the two others.
fn where_they_are_tight(lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 12_000;
    const CURVATURE: f64 = 1.5;
    const RULE: StepRule = StepRule::new(0.4, 0.7).with_batch(2);
    let problem = wide::isotropic(CURVATURE)?;
    let runs = Runs::measure(&problem, RULE, RUNS, lab)?;
    let mut attained = runs.are_under(problem.name, NamedBound::SHARP)?;
    attained.iter_mut().for_each(|check| check.is_bound = false);
    lab.check_sharply("the sharp bound", attained.pop());
    lab.check_all(attained);
    let in_risk = runs.attain_the_risk(&problem)?;
    lab.check_sharply("the sharp bound on the excess risk", in_risk);

    let pilot = Runs::measure(&problem, RULE, QUADRATIC_RUNS, lab)?;
    for bound in [NamedBound::RECURSION, NamedBound::CORRECTED] {
        let checks = runs.are_under(problem.name, bound)?;
        if let Some((last, of_pilot)) = checks.last().zip(pilot.are_under("", bound)?.last()) {
            lab.power(Power::of_bound(bound.name, last, of_pilot).aside());
        }
        lab.check_all(checks);
    }
    Ok(())
}

fn on_example(example: Example, lab: &mut Lab) -> Result<(), Error> {
    let problem = example.build()?;
    let rule = rule(example, &problem.analysis.constants);
    let runs = Runs::measure(&problem, rule, run_count(example), lab)?;
    for bound in NamedBound::IN_MEAN {
        lab.check_all(runs.are_under(problem.name, bound)?);
    }
    if PLOTTED.contains(&example) {
        lab.plot(runs.plot(&format!("The error and its bounds: {}", problem.name)));
    }
    Ok(())
}

/// Half of the problems take the paper's schedule, and half γ_t = 1/(α(t + l/α)), so that both
/// closed forms are tested.
fn rule(example: Example, constants: &Constants) -> StepRule {
    let Constants {
        strong_convexity,
        smoothness,
        ..
    } = *constants;
    match example {
        Example::Quadratic | Example::Mixed | Example::Auc | Example::Triplets => {
            StepRule::new(0.8 / smoothness, 0.7).with_batch(2)
        }
        Example::Skewed | Example::Variance | Example::ThreeSamples | Example::Wine => {
            StepRule::new(1.0 / strong_convexity, 1.0)
                .with_offset(smoothness / strong_convexity)
                .with_batch(4)
        }
    }
}

fn run_count(example: Example) -> usize {
    match example {
        Example::Quadratic | Example::Skewed | Example::Mixed | Example::Variance => QUADRATIC_RUNS,
        Example::Auc | Example::ThreeSamples | Example::Triplets | Example::Wine => LOGISTIC_RUNS,
    }
}

/// The control: on the case of an erratum the printed bound fails, and the others hold.
fn on_erratum(id: &str, parabola: Parabola, rule: StepRule, lab: &mut Lab) -> Result<Runs, Error> {
    let name = format!("case {id}");
    let runs = Runs::measure(&parabola.unconstrained()?, rule, QUADRATIC_RUNS, lab)?;
    let mut checks = Vec::new();
    for bound in NamedBound::IN_MEAN {
        checks.extend(runs.are_under(&name, bound)?);
    }
    lab.check_all(checks);
    lab.control(runs.are_under_printed_bound(&name)?);
    Ok(runs)
}

struct Runs {
    setting: Setting,
    clouds: Vec<Cloud>,
}

impl Runs {
    fn measure(
        problem: &BuiltIn,
        rule: StepRule,
        runs: usize,
        lab: &mut Lab,
    ) -> Result<Self, Error> {
        let settings = rule.settings()?;
        let simulator = problem.simulator()?;
        Ok(Self {
            setting: problem.analysis.setting(&settings)?,
            clouds: simulator.clouds(&settings, &doubling(STEPS), lab.runs(runs), lab.seed())?,
        })
    }

    fn are_under(&self, name: &str, bound: NamedBound) -> Result<Vec<Check>, Error> {
        let name = format!("{name}, {}", bound.name);
        let mut checks = Vec::new();
        for cloud in &self.clouds {
            match bound.at(&self.setting, cloud.steps) {
                Ok(value) => checks.push(mean_check(&name, cloud, value)),
                // The closed form for any schedule starts late, but it must start within the run.
                Err(TheoryError::TooEarly { .. }) if cloud.steps < STEPS => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(checks)
    }

    /// With α = L the last step's excess risk is L/2 times its squared error, as the bound has it.
    fn attain_the_risk(&self, problem: &BuiltIn) -> Result<Option<Check>, Error> {
        let Some(cloud) = self.clouds.last() else {
            return Ok(None);
        };
        let observed = Mean::of(&problem.simulator()?.quadratic_risks(cloud));
        let squared_error = NamedBound::SHARP.at(&self.setting, cloud.steps)?;
        let bound = self.setting.excess_risk(squared_error)?;
        let name = format!("{}, sharp: excess risk", problem.name);
        Ok(Some(Check::mean(name, observed, bound)))
    }

    fn are_under_printed_bound(&self, name: &str) -> Result<Vec<Check>, Error> {
        let name = format!("published, {name}");
        let mut checks = Vec::new();
        for cloud in &self.clouds {
            let printed = published::mean_squared_error(&self.setting, cloud.steps)?;
            checks.push(mean_check(&name, cloud, printed));
        }
        Ok(checks)
    }

    fn plot(&self, title: &str) -> Plot {
        mean_plot(title, Some(&self.setting), &self.clouds)
    }

    fn plot_with_printed_bound(&self) -> Plot {
        let printed = curve(&doubling(STEPS), |steps| {
            published::mean_squared_error(&self.setting, steps)
        });
        self.plot("Where the printed bound fails")
            .with("control: published", Mark::Guide, printed)
    }
}
