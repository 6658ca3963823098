//! Theorem 2: the excess risk in the population.

use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_core::{Constraint, Problem, Sgd, Stream, replicate};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{Constants, KernelClass, RiskBound, Schedule, Setting, corrected, sharp};

use super::claim::Claim;
use crate::{
    bounds::tail_checks,
    evidence::{Check, Lab, Mean},
    plots::{curve, whiskered},
    problems::{Quadratic, crossed},
    simulation::StepRule,
};

pub(super) const CLAIM: Claim = Claim {
    id: "generalization",
    statement: "Theorem 2, corrected: over fresh data sets, the population excess risk is under \
        an optimisation error that falls with t, plus an estimation error that falls with κ.",
    hypotheses: "those of the two results that it joins, with constants that hold for every data \
        set; here H = (θ − x + y)²/2 on [−1, 1], with V = 2.",
    control: "the optimisation error alone, on few rows after many steps.",
    experiment,
};

const RUNS: usize = 2_000;
const RULE: StepRule = StepRule::new(0.5, 0.75);
const CHECKPOINTS: [u64; 6] = [1, 4, 16, 64, 256, 1_024];
const DELTA: f64 = 0.05;
/// κ where the estimation error dominates.
const FEW_ROWS: usize = 4;
/// κ where the optimisation error does.
const MANY_ROWS: usize = 4_000;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let setting = setting()?;
    let few = Runs::measure(FEW_ROWS, &setting, lab)?;
    let many = Runs::measure(MANY_ROWS, &setting, lab)?;
    few.check(lab);
    many.check(lab);
    lab.check(bound_falls_with_rows(&few, &many));

    let end = few.last();
    lab.control([end.mean_is_under("optimisation error alone", end.sharp_in_mean.optimization)]);
    lab.plot(plot(&setting, [&few, &many]));
    Ok(())
}

/// Constants that hold for every data set, since both θ and x − y lie in [−1, 1].
fn setting() -> Result<Setting, Error> {
    const DIAMETER: f64 = 2.0;
    let constants = Constants::new(1.0, 1.0)
        .with_kernel_convexity(1.0)
        .with_variance(1.0)
        .with_initial_squared_error(DIAMETER * DIAMETER)
        .with_noise_bound(DIAMETER)
        .with_error_bound(DIAMETER);
    let schedule = Schedule::polynomial(RULE.step_size, RULE.decay, RULE.offset)?;
    Ok(Setting::new(constants, schedule, RULE.batch as u64)?)
}

/// One run on a fresh data set, at each checkpoint. x and y are uniform on (0, 1), so θ* = 0 in
/// the population and the excess risk is θ²/2.
fn excess_risks(size: usize, mut stream: Stream) -> Result<Vec<f64>, Error> {
    let mut points = vec![0.0; 2 * size];
    points.fill_with(|| stream.unit());
    let space = crossed(&[size, size])?;
    let kernel = Quadratic::new(DMatrix::identity(1, 1), move |pair, _| {
        points[pair[0]] - points[pair[1]]
    });
    let problem = Problem::new(&space, &kernel)?.with_constraint(Constraint::Ball(1.0))?;
    let mut sgd = Sgd::new(problem, &RULE.settings()?, &[1.0], stream)?;
    let mut risks = Vec::new();
    for steps in CHECKPOINTS {
        sgd.run(steps - sgd.steps())?;
        risks.push(sgd.theta()[0].powi(2) / 2.0);
    }
    Ok(risks)
}

/// The runs on data sets of one size.
struct Runs {
    /// κ.
    size: usize,
    checkpoints: Vec<Checkpoint>,
}

/// Each run's excess risk after some steps, and the four forms of Theorem 2.
struct Checkpoint {
    name: String,
    steps: u64,
    risks: Vec<f64>,
    corrected_in_mean: RiskBound,
    sharp_in_mean: RiskBound,
    corrected_in_probability: RiskBound,
    sharp_in_probability: RiskBound,
}

impl Runs {
    fn measure(size: usize, setting: &Setting, lab: &mut Lab) -> Result<Self, Error> {
        const VC_DIMENSION: u64 = 2;
        let class = &KernelClass::new(VC_DIMENSION, 0.0..=2.0, size as u64)?;
        let paths = replicate(lab.runs(RUNS), lab.seed(), |stream| {
            excess_risks(size, stream)
        })?;
        let mut checkpoints = Vec::new();
        for (index, steps) in CHECKPOINTS.into_iter().enumerate() {
            checkpoints.push(Checkpoint {
                name: format!("κ = {size}, step {steps}"),
                steps,
                risks: paths.iter().map(|path| path[index]).collect(),
                corrected_in_mean: corrected::mean_population_risk(setting, class, steps)?,
                sharp_in_mean: sharp::mean_population_risk(setting, class, steps)?,
                corrected_in_probability: corrected::population_risk(setting, class, steps, DELTA)?,
                sharp_in_probability: sharp::population_risk(setting, class, steps, DELTA)?,
            });
        }
        Ok(Self { size, checkpoints })
    }

    fn last(&self) -> &Checkpoint {
        &self.checkpoints[self.checkpoints.len() - 1]
    }

    fn check(&self, lab: &mut Lab) {
        let mut corrected = Vec::new();
        let mut sharp = Vec::new();
        let mut tails = Vec::new();
        for at in &self.checkpoints {
            corrected.push(at.mean_is_under("corrected, in mean", at.corrected_in_mean.total()));
            sharp.push(at.mean_is_under("sharp, in mean", at.sharp_in_mean.total()));
            tails.extend(at.most_are_under("corrected", at.corrected_in_probability.total()));
            tails.extend(at.most_are_under("sharp", at.sharp_in_probability.total()));
        }
        lab.check_all(corrected);
        lab.check_all(sharp);
        lab.check_all(tails);
        lab.check_all(self.bound_falls_with_steps());
    }

    fn bound_falls_with_steps(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        for (earlier, later) in self.checkpoints.iter().zip(&self.checkpoints[1..]) {
            let name = format!("{}, the bound, against that with fewer steps", later.name);
            checks.push(later.has_bound_under(name, earlier));
        }
        checks
    }
}

fn bound_falls_with_rows(few: &Runs, many: &Runs) -> Check {
    let name = format!("κ = {}, the bound, against that with fewer rows", many.size);
    many.last().has_bound_under(name, few.last())
}

impl Checkpoint {
    fn mean_is_under(&self, form: &str, bound: f64) -> Check {
        Check::mean(
            format!("{}, {form}", self.name),
            Mean::of(&self.risks),
            bound,
        )
        .at_most()
    }

    fn most_are_under(&self, form: &str, bound: f64) -> Vec<Check> {
        tail_checks(&format!("{}, {form}", self.name), &self.risks, bound, DELTA)
    }

    fn has_bound_under(&self, name: String, other: &Self) -> Check {
        Check::exact(
            name,
            self.corrected_in_mean.total(),
            other.corrected_in_mean.total(),
        )
        .at_most()
    }
}

fn plot(setting: &Setting, sizes: [&Runs; 2]) -> Plot {
    let mut plot = Plot::new(
        "Population excess risk and Theorem 2",
        Axis::log("steps"),
        Axis::log("mean excess risk"),
    );
    for Runs { size, checkpoints } in sizes {
        let observed = checkpoints
            .iter()
            .map(|at| whiskered(at.steps as f64, Mean::of(&at.risks)));
        let bound = checkpoints
            .iter()
            .map(|at| [at.steps as f64, at.sharp_in_mean.total()]);
        plot = plot
            .with_ranges(format!("observed, κ = {size}"), Mark::Points, observed)
            .with(format!("bound, κ = {size}"), Mark::Companion, bound);
    }
    let alone = curve(&CHECKPOINTS, |steps| {
        setting.excess_risk(sharp::mean_squared_error(setting, steps)?)
    });
    plot.with("control: optimisation error alone", Mark::Guide, alone)
}
