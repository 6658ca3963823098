//! The bound in probability with the curvature near θ*, where l/α is large.

use tuplewise::{Error, Objective, ObjectiveOptions};
use tuplewise_report::{Mark, Plot};
use tuplewise_theory::Setting;

use super::claim::Claim;
use crate::{
    bounds::{check_tail, tail_frequency, tail_plot},
    evidence::Lab,
    problems::normal_classes,
    simulation::{Cloud, Simulator, StepRule, doubling},
};

pub(super) const CLAIM: Claim = Claim {
    id: "local-curvature",
    title: "The bound from local curvature",
    statement: "With α(R) for α, where R is the envelope so far, the sharp bound in probability \
        still holds. At l/α = 1,000 it is then far tighter.",
    hypotheses: "those of the sharp bound, with the logistic loss and a known θ*.",
    control: "the mean squared error, used as a 95% quantile.",
    experiment,
};

const RUNS: usize = 600;
const STEPS: u64 = 8_192;
const BATCH: usize = 50;
const DELTA: f64 = 0.05;
/// l/α.
const CONDITION: f64 = 1_000.0;
const CLASS_SIZE: usize = 100;
/// The bound gets looser with more of them, since the envelope grows.
const FEATURES: usize = 3;
/// How far the classes' means differ in each feature.
const SHIFT: f64 = 0.3;
/// That of the ball, which holds θ* with room to spare.
const RADIUS: f64 = 2.0;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let objective = ill_conditioned()?;
    let analysis = objective.analyze()?;
    let kernel = objective.kernel();
    let simulator = Simulator {
        problem: objective.problem(&*kernel)?,
        analysis: &analysis,
        start: &objective.start(),
    };
    let settings = StepRule::new(analysis.constants.strong_convexity.recip(), 1.0)
        .with_offset(CONDITION)
        .with_batch(BATCH)
        .settings()?;
    let setting = analysis.setting(&settings)?;
    let checkpoints = doubling(STEPS);
    let local = objective.local_curvature(&analysis)?;
    let bounds = local.deviation(&setting, &checkpoints, DELTA)?;
    let bounds: Vec<f64> = bounds.into_iter().collect::<Result<_, _>>()?;

    let clouds = simulator.clouds(&settings, &checkpoints, lab.runs(RUNS), lab.seed())?;
    let pilot = simulator.cloud(&settings, STEPS, lab.runs(RUNS), lab.seed())?;
    let last = checkpoints.len() - 1;
    let finals = clouds[last].squared_errors();
    let name = format!("the local bound at step {STEPS}");
    let power = check_tail(
        &name,
        [&finals, &pilot.squared_errors()],
        bounds[last],
        DELTA,
        lab,
    );
    lab.power(power);

    let mean = pilot.mean_squared_error().value;
    lab.control([tail_frequency(
        "the mean squared error",
        &finals,
        mean,
        DELTA,
    )]);
    lab.plot(plot(&setting, &clouds, &bounds));
    Ok(())
}

/// The pairwise logistic loss, with the λ that gives [`CONDITION`].
fn ill_conditioned() -> Result<Objective, Error> {
    let with_l2 = |l2: f64| {
        let options = ObjectiveOptions::default().with_l2(l2).with_radius(RADIUS);
        Objective::new(normal_classes(CLASS_SIZE, FEATURES, SHIFT)?, &options)
    };
    let constants = with_l2(1.0)?.analyze()?.constants;
    let of_the_loss = constants.smoothness - constants.strong_convexity;
    with_l2(of_the_loss / (CONDITION - 1.0))
}

fn plot(setting: &Setting, clouds: &[Cloud], bounds: &[f64]) -> Plot {
    let local = (clouds.iter().zip(bounds)).map(|(cloud, &bound)| [cloud.steps as f64, bound]);
    let title = "The 95% quantile and its bounds, at l/α = 1,000";
    tail_plot(title, setting, clouds, DELTA).with("local curvature", Mark::Line, local)
}
