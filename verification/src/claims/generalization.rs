//! Theorem 2: the excess risk in the population.
//!
//! Each of its two terms is tested on the population where it was found tightest.

use std::ops::RangeInclusive;

use nalgebra::DMatrix;
use tuplewise::{Error, Sampler};
use tuplewise_core::{Constraint, Problem, Sgd, Stream, replicate};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{Constants, KernelClass, RiskBound, Setting, corrected, sharp};

use super::claim::Claim;
use crate::{
    bounds::tail_checks,
    evidence::{Check, Lab, Mean, Power},
    plots::{curve, whiskered},
    problems::{Quadratic, crossed},
    simulation::StepRule,
};

pub(super) const CLAIM: Claim = Claim {
    id: "generalization",
    title: "Theorem 2: the generalisation bound",
    statement: "Theorem 2, corrected and sharp: over fresh data sets, the population excess risk is under \
        an optimisation error that falls with t, plus an estimation error that falls with κ.",
    hypotheses: "those of the two results that it joins, with constants that hold for every data \
        set; here H = αθ²/2 − xθ on [−1, 1], where x takes two values, so V = 2.",
    control: "the optimisation error alone, on few rows after many steps.",
    experiment,
};

const RUNS: usize = 2_000;
const CHECKPOINTS: [u64; 6] = [1, 4, 16, 64, 256, 1_024];
const DELTA: f64 = 0.05;
const FORMS: [&str; 2] = ["sharp", "corrected"];
/// The first checkpoint at which both forms in mean say something, on many rows.
const TIGHTEST: usize = 1;
const VC_DIMENSION: u64 = 2;
const START: f64 = 1.0;

/// A population, the size κ of its data sets, and the steps on them.
#[derive(Clone, Copy)]
struct Case {
    /// α.
    curvature: f64,
    /// x is ± this.
    noise: f64,
    /// The mean of x over its size.
    lean: f64,
    size: usize,
    rule: StepRule,
    sampler: Sampler,
}

/// The optimisation error is nearly all of the bound, and a quadratic attains it.
const MANY_ROWS: Case = Case {
    curvature: 1.0,
    noise: 0.01,
    lean: 0.0,
    size: 10_000,
    rule: StepRule::new(0.1, 0.75),
    sampler: Sampler::Incomplete,
};

/// Few rows for their noise, and a long run. The estimation error is most of the truth.
const FEW_ROWS: Case = Case {
    curvature: 1.0,
    noise: 0.2,
    lean: 0.0,
    size: 1_000,
    rule: StepRule::new(1.0, 1.0).with_batch(8),
    sampler: Sampler::Incomplete,
};

/// The truth falls like 1/√κ only if the risk is nearly linear, and the sign of its slope is in
/// doubt. A mean of m costs 2m·Φ(−m√κ), which is largest at m√κ = 0.75. With fewer rows the bound
/// would near the kernel's whole range. One step of size 1/α on all the rows ends at θ*.
const NEARLY_LINEAR: Case = Case {
    curvature: 0.001,
    noise: 1.0,
    lean: 0.075,
    size: 101,
    rule: StepRule::one_step(1_000.0).with_batch(101),
    sampler: Sampler::WithoutReplacement,
};

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let many = Runs::measure(MANY_ROWS, &CHECKPOINTS, lab)?;
    let pilot = Runs::measure(MANY_ROWS, &CHECKPOINTS[..=TIGHTEST], lab)?;
    let [checks, of_pilot] = [&many, &pilot].map(|runs| runs.checkpoints[TIGHTEST].in_mean());
    for ((form, check), of_pilot) in FORMS.into_iter().zip(checks).zip(of_pilot) {
        let formula = format!("the {form} bound in mean, where it is mostly optimisation error");
        lab.power(Power::of_bound(formula, &check, &of_pilot));
    }
    many.check(lab)?;

    let few = Runs::measure(FEW_ROWS, &CHECKPOINTS, lab)?;
    few.check(lab)?;
    let end = few.last();
    lab.control([end.mean_is_under("optimisation error alone", end.sharp_in_mean.optimization)]);

    at_the_minimizer(lab)?;
    lab.plot(plot([&few, &many])?);
    Ok(())
}

/// At θ* the estimation error is all of the bound. Even here it is above any excess risk that this
/// population has, so the check is only for its power: it fails if the formula is grossly wrong.
fn at_the_minimizer(lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 50_000;
    let case = NEARLY_LINEAR;
    let bound = sharp::mean_population_risk(&case.setting()?, &case.class()?, 1)?.estimation;
    let mut measure = || {
        let risks = replicate(lab.runs(RUNS), lab.seed(), |stream| {
            case.excess_risks(&[1], stream)
        })?;
        let name = format!("κ = {}, at θ*, the estimation error alone", case.size);
        Ok::<_, Error>(Check::mean(name, Mean::of(&risks.concat()), bound).at_most())
    };
    let (check, pilot) = (measure()?, measure()?);
    lab.power(Power::of_bound("the estimation error", &check, &pilot).aside());
    lab.check(check);
    Ok(())
}

impl Case {
    /// The values of H.
    fn range(self) -> RangeInclusive<f64> {
        let deepest = (self.noise / self.curvature).min(1.0);
        let least = self.curvature * deepest * deepest / 2.0 - self.noise * deepest;
        least..=self.curvature / 2.0 + self.noise
    }

    fn class(self) -> Result<KernelClass, Error> {
        Ok(KernelClass::new(
            VC_DIMENSION,
            self.range(),
            self.size as u64,
        )?)
    }

    fn largest_excess_risk(self) -> f64 {
        let [low, high] = [-1.0, 1.0].map(|theta| self.population_excess_risk(theta));
        low.max(high)
    }

    /// Constants that hold for every data set, whose mean of x is within ± the noise.
    fn setting(self) -> Result<Setting, Error> {
        let furthest_minimizer = (self.noise / self.curvature).min(1.0);
        let diameter = START + furthest_minimizer;
        let constants = Constants::new(self.curvature, self.curvature)
            .with_kernel_convexity(self.curvature)
            .with_variance(self.noise * self.noise)
            .with_initial_squared_error(diameter * diameter)
            .with_noise_bound(2.0 * self.noise)
            .with_error_bound(diameter)
            .with_boundary_gradient((self.noise - self.curvature).max(0.0));
        let rule = self.rule;
        let schedule = rule.theory_schedule()?;
        Ok(Setting::new(constants, schedule, rule.batch as u64)?)
    }

    fn population_excess_risk(self, theta: f64) -> f64 {
        let mean = self.lean * self.noise;
        let risk = |theta: f64| self.curvature * theta * theta / 2.0 - mean * theta;
        risk(theta) - risk((mean / self.curvature).clamp(-1.0, 1.0))
    }

    /// One run on a fresh data set, at each checkpoint.
    fn excess_risks(self, checkpoints: &[u64], mut stream: Stream) -> Result<Vec<f64>, Error> {
        let mut centres = vec![0.0; self.size];
        centres.fill_with(|| {
            let sign = (self.lean + 1.0 - 2.0 * stream.unit()).signum();
            sign * self.noise / self.curvature
        });
        // This kernel differs from H by a constant.
        let curvature = DMatrix::from_element(1, 1, self.curvature);
        let kernel = Quadratic::new(curvature, move |tuple, _| centres[tuple[0]]);
        let space = crossed(&[self.size])?;
        let problem = Problem::new(&space, &kernel)?.with_constraint(Constraint::Ball(1.0))?;
        let settings = self.rule.settings()?.with_sampler(self.sampler);
        let mut sgd = Sgd::new(problem, &settings, &[START], stream)?;
        let mut risks = Vec::new();
        for &steps in checkpoints {
            sgd.run(steps - sgd.steps())?;
            risks.push(self.population_excess_risk(sgd.theta()[0]));
        }
        Ok(risks)
    }
}

/// The runs on data sets of one case.
struct Runs {
    case: Case,
    setting: Setting,
    class: KernelClass,
    checkpoints: Vec<Checkpoint>,
}

/// Each run's excess risk after some steps.
struct Checkpoint {
    name: String,
    steps: u64,
    risks: Vec<f64>,
    sharp_in_mean: RiskBound,
    corrected_in_mean: RiskBound,
}

impl Runs {
    fn measure(case: Case, checkpoints: &[u64], lab: &mut Lab) -> Result<Self, Error> {
        let setting = case.setting()?;
        let class = case.class()?;
        let paths = replicate(lab.runs(RUNS), lab.seed(), |stream| {
            case.excess_risks(checkpoints, stream)
        })?;
        let mut measured = Vec::new();
        for (index, &steps) in checkpoints.iter().enumerate() {
            measured.push(Checkpoint {
                name: format!("κ = {}, step {steps}", case.size),
                steps,
                risks: paths.iter().map(|path| path[index]).collect(),
                sharp_in_mean: sharp::mean_population_risk(&setting, &class, steps)?,
                corrected_in_mean: corrected::mean_population_risk(&setting, &class, steps)?,
            });
        }
        Ok(Self {
            case,
            setting,
            class,
            checkpoints: measured,
        })
    }

    fn last(&self) -> &Checkpoint {
        &self.checkpoints[self.checkpoints.len() - 1]
    }

    /// Tests each of the four forms wherever it is under the largest excess risk, and so could fail.
    fn check(&self, lab: &mut Lab) -> Result<(), Error> {
        let Self { setting, class, .. } = self;
        let says_something = |bound: &f64| *bound < self.case.largest_excess_risk();
        let mut means = Vec::new();
        let mut tails = Vec::new();
        for at in &self.checkpoints {
            let steps = at.steps;
            let in_mean = at.in_mean().into_iter();
            means.extend(in_mean.filter(|check| says_something(&check.predicted)));
            let sharp = sharp::population_risk(setting, class, steps, DELTA)?;
            let corrected = corrected::population_risk(setting, class, steps, DELTA)?;
            for (form, bound) in FORMS.into_iter().zip([sharp.total(), corrected.total()]) {
                if says_something(&bound) {
                    let name = format!("{}, {form}", at.name);
                    tails.extend(tail_checks(&name, &at.risks, bound, DELTA));
                }
            }
        }
        lab.check_all(means);
        lab.check_all(tails);
        Ok(())
    }
}

impl Checkpoint {
    fn mean_is_under(&self, form: &str, bound: f64) -> Check {
        let name = format!("{}, {form}", self.name);
        Check::mean(name, Mean::of(&self.risks), bound).at_most()
    }

    /// One check for each of the [`FORMS`].
    fn in_mean(&self) -> [Check; 2] {
        [
            self.mean_is_under("sharp, in mean", self.sharp_in_mean.total()),
            self.mean_is_under("corrected, in mean", self.corrected_in_mean.total()),
        ]
    }
}

fn plot(cases: [&Runs; 2]) -> Result<Plot, Error> {
    let mut plot = Plot::new(
        "Population excess risk and Theorem 2",
        Axis::log("steps"),
        Axis::log("mean excess risk"),
    );
    for Runs {
        case, checkpoints, ..
    } in cases
    {
        let observed = checkpoints
            .iter()
            .map(|at| whiskered(at.steps as f64, Mean::of(&at.risks)));
        let bound = checkpoints
            .iter()
            .map(|at| [at.steps as f64, at.sharp_in_mean.total()]);
        plot = plot
            .with_ranges(
                format!("observed, κ = {}", case.size),
                Mark::Points,
                observed,
            )
            .with(format!("bound, κ = {}", case.size), Mark::Companion, bound);
    }
    let setting = FEW_ROWS.setting()?;
    let alone = curve(&CHECKPOINTS, |steps| {
        setting.excess_risk(sharp::mean_squared_error(&setting, steps)?)
    });
    Ok(plot.with(
        "control: optimisation error alone, κ = 1000",
        Mark::Guide,
        alone,
    ))
}
