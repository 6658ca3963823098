//! The population excess risk falls like 1/κ.

use tuplewise::{Error, Sampler};
use tuplewise_core::{Problem, Product, Sample, Settings, Sgd, Stream, TupleSpace, replicate};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{Constants, Population, SampleShape, Setting, independent_blocks, sharp};

use super::claim::Claim;
use crate::{
    evidence::{Check, Lab, Mean, Power},
    plots::{OBSERVED, whiskered},
    problems::{Separable, Term, crossed, wide::WIDTH},
    simulation::StepRule,
};

pub(super) const CLAIM: Claim = Claim {
    id: "fast-rate",
    title: "The fast rate of the population risk",
    statement: "Over fresh data sets, the mean population excess risk is at most \
        (L/2)·(√a_t + √(v/κ)/α)². A quadratic kernel attains that.",
    hypotheses: "independent rows; every data set's risk is α-strongly convex; and the \
        population's is L-smooth, with an interior minimiser.",
    control: "the number of tuples in place of κ, and α in place of L.",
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
    past_the_minimum(lab)?;
    before_the_minimum(lab)?;
    with_rare_stiff_rows(lab)?;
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
        signs.fill_with(|| fair_sign(&mut stream));
        let kernel = Separable::new(&space, WIDTH, |tuple, coordinate| Term {
            curvature: CURVATURE,
            centre: tuple
                .iter()
                .map(|row| signs[row * WIDTH + coordinate])
                .sum(),
        });
        Ok(CURVATURE / 2.0 * squared_distance(&space, &kernel, settings, steps, stream)?)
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
    let schedule = rule.theory_schedule()?;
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

/// One step from 0 on all the tuples, half as long again as 1/α, ends at 3θ*/2. The two errors are then
/// parallel, so the bound is attained with its cross term.
fn past_the_minimum(lab: &mut Lab) -> Result<(), Error> {
    const OVERSHOOT: f64 = 0.5;
    let means = Means { samples: SHAPES[1] };
    let blocks = means.blocks()?;
    let tuples = means.space()?.count() as usize;
    let rule = StepRule::one_step((1.0 + OVERSHOOT) / CURVATURE).with_batch(tuples);
    let settings = rule.settings()?.with_sampler(Sampler::WithoutReplacement);
    // Each coordinate of θ* is the sum of two means of κ signs.
    let squared_error = OVERSHOOT * OVERSHOOT * 2.0 * WIDTH as f64 / blocks as f64;
    let population = Population::new(Means::VARIANCE, blocks)?;
    let bound = population.excess_risk(&means.setting(rule)?, squared_error)?;
    let name = format!("quadratic, κ = {blocks}, at 3θ*/2");
    let check = Check::mean(name, means.mean_risk(&settings, 1, lab)?, bound.total());
    lab.check_sharply("the rate with a_t > 0", [check]);
    Ok(())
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

/// A row is rarely very stiff, and then centred at 0. Most data sets have none, so their θ* strays as
/// far as α allows, and the population charges L for that.
fn with_rare_stiff_rows(lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 30_000;
    const SIZE: usize = 4;
    const CHANCE: f64 = 0.002;
    const STIFFNESS: f64 = 2_000.0 * CURVATURE;
    const SMOOTHNESS: f64 = CHANCE * STIFFNESS + (1.0 - CHANCE) * CURVATURE;
    let space = crossed(&[SIZE])?;
    let excess_risk = |mut stream: Stream| {
        let are_stiff = [(); SIZE].map(|()| stream.unit() <= CHANCE);
        let curvatures = are_stiff.map(|is_stiff| if is_stiff { STIFFNESS } else { CURVATURE });
        let kernel = Separable::new(&space, WIDTH, |tuple, _| Term {
            curvature: curvatures[tuple[0]],
            centre: if are_stiff[tuple[0]] {
                0.0
            } else {
                fair_sign(&mut stream)
            },
        });
        let to_the_minimizer = StepRule::one_step(SIZE as f64 / curvatures.iter().sum::<f64>());
        let settings = to_the_minimizer.with_batch(SIZE).settings()?;
        let settings = settings.with_sampler(Sampler::WithoutReplacement);
        Ok::<_, Error>(SMOOTHNESS / 2.0 * squared_distance(&space, &kernel, &settings, 1, stream)?)
    };

    let variance = (1.0 - CHANCE) * CURVATURE * CURVATURE * WIDTH as f64;
    let setting = setting(
        Constants::new(CURVATURE, STIFFNESS),
        StepRule::one_step(1.0),
    )?;
    let bound_with = |smoothness: f64| {
        let population = Population::new(variance, SIZE as u64)?.with_smoothness(smoothness)?;
        Ok::<_, Error>(population.excess_risk(&setting, 0.0)?.total())
    };
    let mut measure = || {
        let risks = replicate(lab.runs(RUNS), lab.seed(), excess_risk)?;
        let name = format!("rare stiff rows, L = 5α, κ = {SIZE}, a_t = 0");
        Ok::<_, Error>(Check::mean(name, Mean::of(&risks), bound_with(SMOOTHNESS)?).at_most())
    };
    let (check, pilot) = (measure()?, measure()?);
    lab.power(Power::of_bound("the rate with L > α", &check, &pilot));
    lab.control([check.against("rare stiff rows, with α for L", bound_with(CURVATURE)?)]);
    lab.check(check);
    Ok(())
}

fn fair_sign(stream: &mut Stream) -> f64 {
    2.0 * stream.below(2) as f64 - 1.0
}

/// ‖θ‖² after a run from 0.
fn squared_distance(
    space: &Product,
    kernel: &Separable,
    settings: &Settings,
    steps: u64,
    stream: Stream,
) -> Result<f64, Error> {
    let mut sgd = Sgd::new(
        Problem::new(space, kernel)?,
        settings,
        &[0.0; WIDTH],
        stream,
    )?;
    sgd.run(steps)?;
    Ok(sgd.theta().iter().map(|x| x * x).sum())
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
    .with("control: κ = tuples", Mark::Points, wrong)
}
