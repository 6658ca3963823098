//! Theorem 1: the limit law of the excess risk.

use nalgebra::{DMatrix, DVector};
use tuplewise::{Analysis, Error, Outlook};
use tuplewise_core::Settings;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::WeightedChiSquared;

use super::{
    claim::Claim,
    shared::{
        limit::{FAR, REACHED, ScalarApproach, distance},
        normal::{BERRY_ESSEEN, RULE, STEPS, linear_run, whitener},
        sharpest,
    },
};
use crate::{
    evidence::{Check, Lab, Mean},
    problems::{Example, wide},
    simulation::{Simulator, allow_for_merging},
};

pub(super) const CLAIM: Claim = Claim {
    id: "risk-law",
    title: "Theorem 1: the law of the excess risk",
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
    in_many_dimensions(lab)?;
    in_the_plane(lab)?;
    before_the_start_is_forgotten(lab)
}

fn limit_law(outlook: &Outlook) -> Result<WeightedChiSquared, Error> {
    let linearization = outlook.linearization()?;
    let limit = linearization.limit_covariance(outlook.schedule().eta()?)?;
    Ok(linearization.risk_law(&limit)?)
}

/// The mean excess risk over γ_t, by the forecast.
fn mean_approach(outlook: &Outlook, steps: u64) -> Result<ScalarApproach, Error> {
    ScalarApproach::of(steps, |steps| {
        Ok(outlook.error(steps)?.excess_risk / outlook.schedule().at(steps))
    })
}

/// The law's mean, and its median, which a slight lack of normality hardly moves.
fn in_many_dimensions(lab: &mut Lab) -> Result<(), Error> {
    let problem = wide::graded()?;
    let simulator = problem.simulator()?.at_rest();
    let settings = sharpest::HARMONIC.settings()?;
    let steps = sharpest::STEPS;
    let outlook = simulator.outlook(&settings)?;
    let cloud = simulator.cloud(&settings, steps, lab.runs(sharpest::RUNS), lab.seed())?;
    let gamma = settings.schedule.at(steps);
    let risks = simulator.quadratic_risks(&cloud);

    let scaled: Vec<f64> = risks.iter().map(|risk| risk / gamma).collect();
    let name = format!("{}, excess risk over γ_t: mean", problem.name);
    let limit = limit_law(&outlook)?.mean();
    let check = mean_approach(&outlook, steps)?.tends_to(name, Mean::of(&scaled), limit);
    lab.check_sharply("the law's mean", [check]);

    let median = outlook.risk_quantile(steps, 0.5)?;
    let under = risks.iter().filter(|&&risk| risk <= median).count();
    let name = format!(
        "{}: share of runs under the forecast's median",
        problem.name
    );
    // A sum of about 1/(γλ) terms has a fourth cumulant of this order. It is an estimate.
    let kurtosis = gamma * outlook.linearization()?.greatest_eigenvalue();
    let check = Check::frequency(name, under, risks.len(), 0.5);
    lab.check(check.allowing("the estimated lack of normality", kurtosis));
    Ok(())
}

/// The forecast's mean error shifts the law. On a quadratic the shifted law's mean is exact.
fn before_the_start_is_forgotten(lab: &mut Lab) -> Result<(), Error> {
    /// These leave about half of the first error, which is then most of the risk.
    const STEPS: u64 = 100;
    let problem = wide::graded()?;
    let simulator = problem.simulator()?;
    let settings = sharpest::LATE.settings()?;
    let outlook = simulator.outlook(&settings)?;
    let cloud = simulator.cloud(&settings, STEPS, lab.runs(RUNS), lab.seed())?;
    let observed = Mean::of(&simulator.quadratic_risks(&cloud));

    let forecast = outlook.forecast(STEPS)?;
    let mean = (outlook.linearization()?.forecast_risk_law(&forecast)?).mean();
    let name = format!("{}, from afar: mean excess risk", problem.name);
    let check = allow_for_merging(Check::mean(name, observed, mean), mean);
    lab.check_sharply("the shifted law's mean", [check]);
    Ok(())
}

/// The whole law, where the weights are two and unequal.
fn in_the_plane(lab: &mut Lab) -> Result<(), Error> {
    let problem = Example::Skewed.build()?;
    let simulator = problem.simulator()?;
    let settings = RULE.settings()?;
    let outlook = simulator.outlook(&settings)?;
    let law = limit_law(&outlook)?;
    let lag = Lag::new(simulator, &outlook)?;
    lab.inconclusive_if(lag.share > REACHED);

    let risks = scaled_risks(simulator, &settings, lab)?;
    let name = format!("{}, excess risk over γ_t", problem.name);
    lab.check_each(follows(&name, &risks, &law, &lag));
    for eta in ETAS {
        lab.check(trace_identity(&problem.analysis, eta)?);
    }

    let doubled = WeightedChiSquared::new(law.weights().iter().map(|weight| 2.0 * weight))?;
    lab.control(follows("without the ½", &risks, &doubled, &lag));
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

/// How far the true law at this step still is from the limit law, by the forecast alone.
struct Lag {
    /// That of the covariance, as a share of its limit.
    share: f64,
    mean: ScalarApproach,
    /// The gap between the distribution functions that this makes.
    from_covariance: f64,
    /// The gap that remains because the error is not yet normal.
    from_shape: f64,
}

impl Lag {
    fn new(simulator: Simulator<'_>, outlook: &Outlook) -> Result<Self, Error> {
        let scaled_at = |steps| -> Result<DMatrix<f64>, Error> {
            Ok(outlook.forecast(steps)?.covariance / outlook.schedule().at(steps))
        };
        let now = scaled_at(STEPS)?;
        let far = scaled_at(FAR)?;
        let law_now = outlook.linearization()?.risk_law(&now)?;
        let law_far = outlook.linearization()?.risk_law(&far)?;
        let gaps = grid(&law_far)
            .into_iter()
            .map(|x| (law_far.cdf(x) - law_now.cdf(x)).abs());

        let share = distance(&now, &far);
        let direction = whitener(now).column(0).into_owned();
        let shape = linear_run(simulator, RULE)?.shape(direction.as_slice(), STEPS)?;
        Ok(Self {
            share,
            mean: mean_approach(outlook, STEPS)?,
            from_covariance: gaps.fold(0.0, f64::max),
            from_shape: shape.distance,
        })
    }
}

fn grid(law: &WeightedChiSquared) -> Vec<f64> {
    (1..=RANGE * GRID_DENSITY)
        .map(|point| f64::from(point) / f64::from(GRID_DENSITY) * law.mean())
        .collect()
}

fn follows(name: &str, risks: &[f64], law: &WeightedChiSquared, lag: &Lag) -> [Check; 2] {
    let mean = lag
        .mean
        .tends_to(format!("{name}: mean"), Mean::of(risks), law.mean());
    let whole = Check::law(format!("{name}: distance from the law"), risks, |x| {
        law.cdf(x)
    })
    .allowing("distance from the limit", lag.from_covariance)
    .allowing(BERRY_ESSEEN, lag.from_shape);
    [mean, whole]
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
