//! The paper's central comparison: the samplers through Theorem 1, at equal cost.

use tuplewise::{Choice, Error, Objective, ObjectiveOptions, Sampler};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{Iterate, Linearization, Schedule};

use super::{
    claim::Claim,
    shared::{limit::ScalarApproach, terms::Terms},
};
use crate::{
    evidence::{Check, Lab, Mean},
    plots::{curve, whiskered},
    problems::{
        normal_classes,
        wide::{Paired, WIDTH},
    },
    simulation::{NONLINEARITY, Simulator, StepRule, allow_for_merging, doubling},
};

pub(super) const CLAIM: Claim = Claim {
    id: "equal-cost",
    title: "The two samplers at equal cost",
    statement: "With the same steps on as many tuples, each sampler's excess risk follows its own \
        forecast, and the complete one's over the incomplete one's tends to the ratio of their \
        tr(ΓΣ*). The complete sampler wins where the rows have no effects of their own.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η.",
    control: "the two forecasts, swapped.",
    experiment,
};

const RUNS: usize = 20_000;
const STEPS: u64 = 64;
/// The rows that the complete sampler takes from each sample.
const SUBSAMPLE: usize = 3;
const BATCH: usize = SUBSAMPLE * SUBSAMPLE;
/// With β = 1 the ratio depends on Γ, and otherwise it does not.
const CASES: [(Paired, StepRule); 2] = [
    (Paired::BY_ROWS, StepRule::new(1.0, 1.0).with_batch(BATCH)),
    (Paired::BY_PAIRS, StepRule::new(0.5, 0.75).with_batch(BATCH)),
];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    for (paired, rule) in CASES {
        on_a_quadratic(paired, rule, lab)?;
    }
    on_the_logistic_loss(lab)
}

fn on_a_quadratic(paired: Paired, rule: StepRule, lab: &mut Lab) -> Result<(), Error> {
    let name = paired.name;
    let problem = paired.build()?;
    let terms = Terms::new(&problem, &paired.sizes)?;
    let complete = Runs::measure(&terms, Sampler::Complete, rule, lab)?;
    let incomplete = Runs::measure(&terms, Sampler::Incomplete, rule, lab)?;

    let eta = complete.schedule.eta()?;
    let hessian = &problem.analysis.hessian;
    let limit = (terms.decomposition).equal_cost_ratio(hessian, &[SUBSAMPLE; 2], eta)?;
    let approach = ScalarApproach::of(STEPS, |steps| {
        Ok(complete.forecast(steps)? / incomplete.forecast(steps)?)
    })?;
    let of_ratio = format!("{name}: the complete sampler's excess risk over the incomplete one's");
    let observed = Mean::ratio(&complete.final_risks, &incomplete.final_risks);
    let check = approach.tends_to(&of_ratio, observed, limit);
    lab.check_sharply(&format!("the ratio with {name}"), [check]);
    lab.check_all(approach.converges(&of_ratio, limit));

    for (runs, other) in [(&complete, &incomplete), (&incomplete, &complete)] {
        let sampler = runs.sampler.name();
        let mut checks = runs.follow(&format!("{name}, {sampler}"), runs)?;
        lab.check_sharply(
            &format!("the {sampler} sampler's forecast with {name}"),
            checks.pop(),
        );
        lab.check_all(checks);
        lab.control(runs.follow(&format!("{name}, {sampler} by the other's forecast"), other)?);
    }
    lab.plot(plot(name, [&incomplete, &complete]));
    Ok(())
}

/// The paper's own case, through the exact sums that `compare` and `plan` use, for every sampler.
fn on_the_logistic_loss(lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 2_000;
    const STEPS: u64 = 512;
    const RULE: StepRule = StepRule::new(1.0, 1.0).with_offset(8.0).with_batch(BATCH);
    let data = normal_classes(8, 8, 0.3)?;
    let objective = Objective::new(data, &ObjectiveOptions::default().with_l2(1.0))?;
    let kernel = objective.kernel();
    let analysis = objective.analyze()?;
    let simulator = Simulator {
        problem: objective.problem(&*kernel)?,
        analysis: &analysis,
        start: &analysis.minimizer,
    };
    for &(sampler, name) in Sampler::ALL {
        let settings = RULE.settings()?.with_sampler(sampler);
        let outlook = simulator.outlook(&settings)?;
        let forecast = outlook.error(STEPS)?;
        let cloud = simulator.cloud(&settings, STEPS, lab.runs(RUNS), lab.seed())?;
        let observed = Mean::of(&simulator.quadratic_risks(&cloud));
        let doubt = simulator.nonlinearity(&outlook, STEPS, forecast.mean_squared_error);
        let check = Check::mean(
            format!("auc, {name}: excess risk"),
            observed,
            forecast.excess_risk,
        );
        lab.check(check.allowing(NONLINEARITY, doubt * observed.value));
    }
    Ok(())
}

/// One sampler's runs from θ*, and what its forecast takes.
struct Runs {
    sampler: Sampler,
    schedule: Schedule,
    linearization: Linearization,
    /// The mean excess risk at each of the [`doubling`] steps.
    risks: Vec<Mean>,
    final_risks: Vec<f64>,
}

impl Runs {
    fn measure(
        terms: &Terms<'_>,
        sampler: Sampler,
        rule: StepRule,
        lab: &mut Lab,
    ) -> Result<Self, Error> {
        let simulator = terms.problem.simulator()?.at_rest();
        let settings = rule.settings()?.with_sampler(sampler);
        let clouds = simulator.clouds(&settings, &doubling(STEPS), lab.runs(RUNS), lab.seed())?;
        let risks_of = |cloud| simulator.quadratic_risks(cloud);
        let noise = terms.covariance(sampler, rule.batch)?;
        Ok(Self {
            sampler,
            schedule: rule.theory_schedule()?,
            linearization: Linearization::new(&simulator.analysis.hessian, &noise)?,
            risks: clouds
                .iter()
                .map(|cloud| Mean::of(&risks_of(cloud)))
                .collect(),
            final_risks: risks_of(&clouds[clouds.len() - 1]),
        })
    }

    fn forecast(&self, steps: u64) -> Result<f64, Error> {
        let linear = &self.linearization;
        let error = linear.forecast_error(self.schedule, Iterate::Last, &[0.0; WIDTH], steps)?;
        Ok(error.excess_risk)
    }

    /// These runs against the forecast for `other`, at every checkpoint.
    fn follow(&self, name: &str, other: &Self) -> Result<Vec<Check>, Error> {
        let mut checks = Vec::new();
        for (steps, &risk) in doubling(STEPS).into_iter().zip(&self.risks) {
            let name = format!("{name}: excess risk, step {steps}");
            let check = Check::mean(name, risk, other.forecast(steps)?);
            checks.push(allow_for_merging(check, risk.value));
        }
        Ok(checks)
    }
}

fn plot(problem: &str, samplers: [&Runs; 2]) -> Plot {
    let mut plot = Plot::new(
        format!("Two samplers at {BATCH} pairs a step, with {problem}"),
        Axis::log("steps"),
        Axis::log("mean excess risk"),
    );
    let checkpoints = doubling(STEPS);
    for runs in samplers {
        let name = runs.sampler.name();
        let observed = (checkpoints.iter().zip(&runs.risks))
            .map(|(&steps, &risk)| whiskered(steps as f64, risk));
        let forecast = curve(&checkpoints, |steps| runs.forecast(steps));
        plot = plot.with_ranges(name, Mark::Points, observed).with(
            format!("forecast, {name}"),
            Mark::Companion,
            forecast,
        );
    }
    plot
}
