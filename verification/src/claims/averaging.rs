//! The covariance of the averaged iterate, after Polyak and Ruppert.

use nalgebra::DMatrix;
use tuplewise::{Analysis, Averaging, Error, Outlook};

use super::{
    claim::Claim,
    shared::{
        limit::{REACHED, ScaledCovariance},
        sharpest,
    },
};
use crate::{evidence::Lab, problems::Example, simulation::StepRule};

pub(super) const CLAIM: Claim = Claim {
    id: "averaging",
    title: "The covariance of the averaged iterate",
    statement: "T times the covariance of the averaged iterate tends to Γ⁻¹ΣΓ⁻¹ for β < 1, and \
        to a larger matrix for β = 1.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η.",
    control: "Γ⁻¹ applied once, where Γ is not the identity.",
    experiment,
};

const RUNS: usize = 6_000;
const STEPS: u64 = 3_000;
/// One for each of the two limits.
const RULES: [StepRule; 2] = [
    StepRule::new(1.0, 0.6).with_offset(4.0),
    StepRule::new(2.5, 1.0).with_offset(5.0),
];
/// For the sharpest test. An average lacks about 1/(γλT) of its limit, so the steps are long.
const WIDE_RULES: [StepRule; 2] = [
    StepRule::new(2_000.0, 0.6).with_offset(1e6),
    StepRule::new(2.5, 1.0).with_offset(2.0),
];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    for rule in WIDE_RULES {
        let settings = rule.settings()?.with_averaging(Averaging::Uniform);
        sharpest::check_trace("the limit", &settings, scale, limit_of, lab)?;
    }
    RULES
        .into_iter()
        .try_for_each(|rule| entry_by_entry(rule, lab))
}

/// T.
fn scale(steps: u64) -> f64 {
    steps as f64
}

fn limit_of(outlook: &Outlook) -> Result<DMatrix<f64>, Error> {
    let linearization = outlook.linearization()?;
    Ok(linearization.averaged_covariance(outlook.schedule())?)
}

fn entry_by_entry(rule: StepRule, lab: &mut Lab) -> Result<(), Error> {
    let problem = Example::Skewed.build()?;
    let simulator = problem.simulator()?;
    let settings = rule.settings()?.with_averaging(Averaging::Uniform);
    let outlook = simulator.outlook(&settings)?;
    let limit = limit_of(&outlook)?;
    let cloud = simulator.cloud(&settings, STEPS, lab.runs(RUNS), lab.seed())?;
    let covariance = ScaledCovariance::new(cloud, |steps| outlook.forecast(steps), scale)?;

    let name = format!("{}, β = {}", problem.name, rule.decay);
    let of_limit = format!("{name}: the limit");
    lab.inconclusive_if(covariance.approach.lag() > REACHED);
    lab.check_all(covariance.tends_to(&of_limit, &limit));
    lab.check_all(covariance.is_exact(&format!("{name}: the exact covariance")));
    lab.check_all(covariance.approach.converges(&of_limit, &limit));

    let wrong = inverse_applied_once(&problem.analysis);
    let mut ellipses = vec![("95% by the limit", &limit)];
    if rule.decay < 1.0 {
        lab.control(covariance.tends_to(&format!("{name}: Γ⁻¹Σ"), &wrong));
        ellipses.push(("control: Γ⁻¹Σ", &wrong));
    }
    let title = format!("The average of 3,000 iterates, with β = {}", rule.decay);
    lab.plot(covariance.plot(&title, "√T × error", &ellipses)?);
    Ok(())
}

/// The control: Γ⁻¹Σ, made symmetric.
fn inverse_applied_once(analysis: &Analysis) -> DMatrix<f64> {
    let factors = analysis.hessian.clone().lu();
    let product = factors.solve(&analysis.noise).unwrap_or_default();
    (&product + product.transpose()) / 2.0
}
