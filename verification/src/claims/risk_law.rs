//! Theorem 1: the limit law of the excess risk.

use nalgebra::{DMatrix, DVector};
use tuplewise::{Analysis, Error};
use tuplewise_core::Settings;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::WeightedChiSquared;

use super::{
    claim::Claim,
    shared::{
        limit::{REACHED, distance},
        normal::{RULE, STEPS, Shape, whitener},
    },
};
use crate::{
    evidence::{Check, Lab, Mean},
    problems::{BuiltIn, Example},
    simulation::Simulator,
};

pub(super) const CLAIM: Claim = Claim {
    id: "risk-law",
    statement: "Theorem 1: the excess risk over γ_t tends to a weighted sum of χ²₁ variables, \
        whose mean is tr(ΓΣ*)/2 = (σ² + η·trΣ*)/4.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η.",
    control: "the same law without its factor ½.",
    experiment,
};

const RUNS: usize = 5_000;
/// The values of η at which the trace identity is tested: that of β < 1, and one of β = 1.
const ETAS: [f64; 2] = [0.0, 0.8];
/// Laws are compared and drawn up to this many times the mean, past which little of them lies.
const RANGE: u32 = 5;
/// The points of the grid within one mean.
const GRID_DENSITY: u32 = 40;
const BINS: u32 = 40;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let problem = Example::Skewed.build()?;
    let simulator = problem.simulator()?;
    let settings = RULE.settings()?;
    let linearization = problem.analysis.linearization(RULE.batch)?;
    let limit = linearization.limit_covariance(0.0)?;
    let law = linearization.risk_law(&limit)?;

    let exact = simulator.forecast(&settings, STEPS)?.covariance;
    let scaled = &exact / settings.schedule.at(STEPS);
    lab.inconclusive_if(distance(&scaled, &limit) > REACHED);
    let lag = Lag::new(&problem, &law, &linearization.risk_law(&scaled)?, exact)?;

    let risks = scaled_risks(simulator, &settings, lab)?;
    lab.check_each(follows("excess risk over γ_t", &risks, &law, lag));
    for eta in ETAS {
        lab.check(trace_identity(&problem.analysis, eta)?);
    }

    let doubled = WeightedChiSquared::new(law.weights().iter().map(|weight| 2.0 * weight))?;
    lab.control(follows("without the ½", &risks, &doubled, lag));
    lab.plot(plot(&risks, &law, &doubled));
    Ok(())
}

/// Each run's excess risk over γ_t.
fn scaled_risks(
    simulator: Simulator<'_>,
    settings: &Settings,
    lab: &mut Lab,
) -> Result<Vec<f64>, Error> {
    let minimizer = DVector::from_column_slice(&simulator.analysis.minimizer);
    let gamma = settings.schedule.at(STEPS);
    let cloud = simulator.cloud(settings, STEPS, lab.runs(RUNS), lab.seed())?;
    let mut risks = Vec::new();
    for error in cloud.errors {
        let theta = error + &minimizer;
        let risk = simulator.problem.objective(theta.as_slice())?;
        risks.push((risk - simulator.analysis.minimum) / gamma);
    }
    Ok(risks)
}

/// How far the true law at this step still is from the limit law.
#[derive(Clone, Copy)]
struct Lag {
    mean: f64,
    distance: f64,
}

impl Lag {
    /// The covariance is not yet Σ*, which gives the law `finite`, and the error is not yet normal.
    fn new(
        problem: &BuiltIn,
        law: &WeightedChiSquared,
        finite: &WeightedChiSquared,
        covariance: DMatrix<f64>,
    ) -> Result<Self, Error> {
        let gaps = grid(law)
            .into_iter()
            .map(|x| (law.cdf(x) - finite.cdf(x)).abs());
        let from_covariance = gaps.fold(0.0, f64::max);
        let direction = whitener(covariance).column(0).into_owned();
        let from_shape = Shape::of(problem, &direction)?.distance;
        Ok(Self {
            mean: finite.mean() - law.mean(),
            distance: from_covariance + from_shape,
        })
    }
}

fn grid(law: &WeightedChiSquared) -> Vec<f64> {
    (1..=RANGE * GRID_DENSITY)
        .map(|point| f64::from(point) / f64::from(GRID_DENSITY) * law.mean())
        .collect()
}

fn follows(name: &str, risks: &[f64], law: &WeightedChiSquared, lag: Lag) -> [Check; 2] {
    let mean = Check::mean(format!("{name}: mean"), Mean::of(risks), law.mean());
    let whole = Check::law(format!("{name}: distance from the law"), risks, |x| {
        law.cdf(x)
    });
    [mean.allowing(lag.mean), whole.allowing(lag.distance)]
}

/// tr(ΓΣ*) = (σ² + η·trΣ*)/2.
fn trace_identity(analysis: &Analysis, eta: f64) -> Result<Check, Error> {
    let limit = analysis.linearization(RULE.batch)?.limit_covariance(eta)?;
    let variance = analysis.constants.variance / RULE.batch as f64;
    Ok(Check::exact(
        format!("the trace identity, η = {eta}"),
        analysis.hessian.dot(&limit),
        (variance + eta * limit.trace()) / 2.0,
    ))
}

fn plot(risks: &[f64], law: &WeightedChiSquared, doubled: &WeightedChiSquared) -> Plot {
    let grid = grid(law);
    let bars = histogram(risks, f64::from(RANGE) * law.mean());
    let density = grid.iter().map(|&x| [x, law.pdf(x)]);
    let wrong_density = grid.iter().map(|&x| [x, doubled.pdf(x)]);
    Plot::new(
        "The scaled excess risk after 3,000 steps",
        Axis::linear("excess risk over γₜ"),
        Axis::linear("density"),
    )
    .with("the runs", Mark::Bars, bars)
    .with("weighted χ² law", Mark::Line, density)
    .with("control: without the ½", Mark::Guide, wrong_density)
}

/// The density of `values` from 0 to `end`.
fn histogram(values: &[f64], end: f64) -> Vec<[f64; 2]> {
    let width = end / f64::from(BINS);
    let mut bars = Vec::new();
    for bin in (0..BINS).map(f64::from) {
        let inside = values.iter().filter(|&&x| (x / width).floor() == bin);
        let share = inside.count() as f64 / values.len() as f64;
        bars.push([(bin + 0.5) * width, share / width]);
    }
    bars
}
