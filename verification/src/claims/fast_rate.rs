//! The population excess risk falls like 1/κ.

use tuplewise::{Error, Sampler};
use tuplewise_core::{Problem, Product, Sample, Settings, Sgd, Stream, TupleSpace, replicate};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{
    Constants, Population, SampleShape, Schedule, Setting, independent_blocks, sharp,
};

use super::claim::Claim;
use crate::{
    evidence::{Check, Lab, Mean, Power},
    plots::{OBSERVED, whiskered},
    problems::{Example, Separable, Term, wide::WIDTH},
    simulation::StepRule,
};

pub(super) const CLAIM: Claim = Claim {
    id: "fast-rate",
    statement: "Over fresh data sets, the mean population excess risk is at most \
        (L/2)·(√a_t + √(v/κ)/α)². A quadratic kernel attains that at a_t = 0.",
    hypotheses: "independent rows; every data set's risk is α-strongly convex and L-smooth; and \
        the population's minimiser is interior.",
    control: "the number of tuples in place of κ.",
    experiment,
};

const RUNS: usize = 4_000;
/// α = L, far from 1 so that a wrong power of either shows.
const CURVATURE: f64 = 3.0;
/// The rows in each sample, and the rows that a tuple takes from it.
const SHAPES: [&[(usize, usize)]; 4] = [
    &[(2, 1), (2, 1)],
    &[(4, 1), (4, 1)],
    &[(8, 1), (8, 1)],
    &[(12, 2)],
];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let mut all = Vec::new();
    for samples in SHAPES {
        all.push(Attained::measure(Means { samples }, lab)?);
    }
    for at in &all {
        let blocks = at.blocks;
        lab.check_sharply(
            &format!("the rate at κ = {blocks}"),
            [at.equals("", at.bound)],
        );
        lab.control([at
            .equals(", as if all tuples were independent", at.wrong)
            .at_most()]);
    }
    before_the_minimum(lab)?;
    on_the_logistic_loss(lab)?;
    lab.plot(plot(&all));
    Ok(())
}

/// Rows of fair signs, and the kernel α‖θ − c‖²/2 with c the sum of a tuple's two rows. The
/// population's minimiser is 0.
#[derive(Clone, Copy)]
struct Means {
    samples: &'static [(usize, usize)],
}

impl Means {
    /// v.
    const VARIANCE: f64 = CURVATURE * CURVATURE * 2.0 * WIDTH as f64;

    fn space(self) -> Result<Product, Error> {
        let mut first = 0;
        Ok(Product::new(self.samples.iter().map(|&(size, degree)| {
            first += size;
            Sample::new(first - size..first, degree)
        }))?)
    }

    fn blocks(self) -> Result<u64, Error> {
        let shapes = (self.samples.iter()).map(|&(size, degree)| SampleShape::new(size, degree));
        Ok(independent_blocks(&shapes.collect::<Result<Vec<_>, _>>()?)?)
    }

    /// One run from 0 on a fresh data set.
    fn excess_risk(
        self,
        settings: &Settings,
        steps: u64,
        mut stream: Stream,
    ) -> Result<f64, Error> {
        let space = self.space()?;
        let mut signs = vec![0.0; space.row_bound() * WIDTH];
        signs.fill_with(|| 2.0 * stream.below(2) as f64 - 1.0);
        let kernel = Separable::new(&space, WIDTH, |tuple, coordinate| Term {
            curvature: CURVATURE,
            centre: tuple
                .iter()
                .map(|row| signs[row * WIDTH + coordinate])
                .sum(),
        });
        let mut sgd = Sgd::new(
            Problem::new(&space, &kernel)?,
            settings,
            &[0.0; WIDTH],
            stream,
        )?;
        sgd.run(steps)?;
        Ok(CURVATURE / 2.0 * sgd.theta().iter().map(|x| x * x).sum::<f64>())
    }

    fn mean_risk(self, settings: &Settings, steps: u64, lab: &mut Lab) -> Result<Mean, Error> {
        let risks = replicate(lab.runs(RUNS), lab.seed(), |stream| {
            self.excess_risk(settings, steps, stream)
        })?;
        Ok(Mean::of(&risks))
    }

    /// On a quadratic the bound on a_t is linear in v1 and a_1, so their means over data sets serve.
    /// The mean of v1 is under v.
    fn setting(self, rule: StepRule) -> Result<Setting, Error> {
        let constants = Constants::new(CURVATURE, CURVATURE)
            .with_kernel_convexity(CURVATURE)
            .with_variance(Self::VARIANCE)
            .with_initial_squared_error(Self::VARIANCE / (CURVATURE * CURVATURE));
        setting(constants, rule)
    }
}

fn setting(constants: Constants, rule: StepRule) -> Result<Setting, Error> {
    let schedule = Schedule::polynomial(rule.step_size, rule.decay, rule.offset)?;
    Ok(Setting::new(constants, schedule, rule.batch as u64)?)
}

/// The excess risk of the empirical minimiser, and its bounds.
struct Attained {
    blocks: u64,
    observed: Mean,
    bound: f64,
    /// The control's.
    wrong: f64,
}

impl Attained {
    fn measure(means: Means, lab: &mut Lab) -> Result<Self, Error> {
        // One step of size 1/α on all the tuples ends at θ*.
        let tuples = means.space()?.count() as usize;
        let rule = StepRule::one_step(CURVATURE.recip()).with_batch(tuples);
        let settings = rule.settings()?.with_sampler(Sampler::WithoutReplacement);
        let bound_for = |blocks: u64| {
            let population = Population::new(Means::VARIANCE, blocks)?;
            Ok::<_, Error>(population.excess_risk(&means.setting(rule)?, 0.0)?.total())
        };
        let blocks = means.blocks()?;
        Ok(Self {
            blocks,
            observed: means.mean_risk(&settings, 1, lab)?,
            bound: bound_for(blocks)?,
            wrong: bound_for(tuples as u64)?,
        })
    }

    fn equals(&self, remark: &str, value: f64) -> Check {
        let name = format!("quadratic, κ = {}, a_t = 0{remark}", self.blocks);
        Check::mean(name, self.observed, value)
    }
}

/// With a_t near v/(κα²) the bound is furthest from the truth: the two errors are orthogonal here.
fn before_the_minimum(lab: &mut Lab) -> Result<(), Error> {
    const STEPS: u64 = 8;
    let means = Means { samples: SHAPES[2] };
    let rule = StepRule::new(CURVATURE.recip(), 1.0);
    let setting = means.setting(rule)?;
    let population = Population::new(Means::VARIANCE, means.blocks()?)?;
    let bound = population.excess_risk(&setting, sharp::mean_squared_error(&setting, STEPS)?)?;
    let mut measure = || {
        let observed = means.mean_risk(&rule.settings()?, STEPS, lab)?;
        Ok::<_, Error>(Check::mean("quadratic, κ = 8, step 8", observed, bound.total()).at_most())
    };
    let (check, pilot) = (measure()?, measure()?);
    lab.power(Power::of_bound("the bound where its two parts are equal", &check, &pilot).aside());
    lab.check(check);
    Ok(())
}

/// The population is the rows of the `auc` problem, and a data set draws from them with replacement.
fn on_the_logistic_loss(lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 400;
    const STEPS: u64 = 512;
    const SIZE: usize = 10;
    let whole = Example::Auc.build()?;
    let problem = whole.problem()?;
    let l2 = problem.l2();
    let smoothness = whole.analysis.constants.smoothness;
    // A pair that differs by z has a gradient of at most ‖z‖, and a smoothness of ‖z‖²/4.
    let longest_squared = 4.0 * (smoothness - l2);
    let constants = Constants::new(l2, smoothness)
        .with_kernel_convexity(l2)
        .with_variance(longest_squared)
        .with_uniform_variance(longest_squared)
        .with_initial_squared_error(longest_squared / (l2 * l2));
    let rule = StepRule::new(l2.recip(), 1.0)
        .with_offset(smoothness / l2)
        .with_batch(16);
    let setting = setting(constants, rule)?;
    let population = Population::new(whole.analysis.constants.variance, SIZE as u64)?;
    let bound = population.excess_risk(&setting, sharp::mean_squared_error(&setting, STEPS)?)?;

    let risks = replicate(lab.runs(RUNS), lab.seed(), |mut stream| {
        let mut first = 0;
        let space = Product::new(Example::AUC_SIZES.map(|size| {
            first += size;
            Sample::new(
                (0..SIZE).map(|_| first - 1 - stream.below(size as u64) as usize),
                1,
            )
        }))?;
        let drawn = Problem::new(&space, problem.kernel())?.with_l2(l2)?;
        let mut sgd = Sgd::new(drawn, &rule.settings()?, &whole.start, stream)?;
        sgd.run(STEPS)?;
        Ok::<_, Error>(problem.objective(&sgd.theta())? - whole.analysis.minimum)
    })?;
    let name = format!("auc, κ = {SIZE}, step {STEPS}");
    lab.check(Check::mean(name, Mean::of(&risks), bound.total()).at_most());
    Ok(())
}

fn plot(all: &[Attained]) -> Plot {
    let mut all: Vec<&Attained> = all.iter().collect();
    all.sort_by_key(|at| at.blocks);
    let observed = all
        .iter()
        .map(|at| whiskered(at.blocks as f64, at.observed));
    let bound = all.iter().map(|at| [at.blocks as f64, at.bound]);
    let wrong = all.iter().map(|at| [at.blocks as f64, at.wrong]);
    Plot::new(
        "The population excess risk of the empirical minimiser",
        Axis::log("tuples that share no row, κ"),
        Axis::log("mean excess risk"),
    )
    .with_ranges(OBSERVED, Mark::Points, observed)
    .with("the fast rate", Mark::Line, bound)
    .with("control: κ = tuples", Mark::Guide, wrong)
}
