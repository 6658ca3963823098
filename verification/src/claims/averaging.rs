//! The covariance of the averaged iterate, after Polyak and Ruppert.

use nalgebra::DMatrix;
use tuplewise::{Analysis, Averaging, Error};
use tuplewise_core::Settings;

use super::{
    claim::Claim,
    shared::limit::{REACHED, ScaledCovariance, converges, distance},
};
use crate::{
    evidence::Lab,
    problems::Example,
    simulation::{Simulator, StepRule},
};

pub(super) const CLAIM: Claim = Claim {
    id: "averaging",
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

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let problem = Example::Skewed.build()?;
    let simulator = problem.simulator()?;
    let wrong = inverse_applied_once(&problem.analysis);
    for rule in RULES {
        let name = format!("β = {}", rule.decay);
        let settings = rule.settings()?.with_averaging(Averaging::Uniform);
        let covariance = measure(simulator, &settings, lab)?;
        check(&name, &covariance, simulator, &settings, lab)?;

        let mut ellipses = vec![("95% by the limit", &covariance.limit)];
        if rule.decay < 1.0 {
            lab.control(covariance.tends_to(&format!("{name}: Γ⁻¹Σ"), &wrong));
            ellipses.push(("control: Γ⁻¹Σ", &wrong));
        }
        let title = format!("The average of 3,000 iterates, with {name}");
        lab.plot(covariance.plot(&title, "√T × error", &ellipses)?);
    }
    Ok(())
}

/// T times the covariance of the average.
fn measure(
    simulator: Simulator<'_>,
    settings: &Settings,
    lab: &mut Lab,
) -> Result<ScaledCovariance, Error> {
    let schedule = simulator.analysis.setting(settings)?.schedule();
    let linearization = simulator.analysis.linearization(settings.batch)?;
    let limit = linearization.averaged_covariance(schedule)?;
    let cloud = simulator.cloud(settings, STEPS, lab.runs(RUNS), lab.seed())?;
    let forecast = simulator.forecast(settings, STEPS)?;
    Ok(ScaledCovariance::new(cloud, &forecast, STEPS as f64, limit))
}

fn check(
    name: &str,
    covariance: &ScaledCovariance,
    simulator: Simulator<'_>,
    settings: &Settings,
    lab: &mut Lab,
) -> Result<(), Error> {
    let limit = &covariance.limit;
    lab.inconclusive_if(covariance.lag() > REACHED);
    lab.check_all(covariance.tends_to(&format!("{name}: the limit"), limit));
    lab.check_all(covariance.is_exact(&format!("{name}: the exact covariance")));

    let distance_at = |steps: u64| {
        let scaled = simulator.forecast(settings, steps)?.covariance * steps as f64;
        Ok(distance(&scaled, limit))
    };
    let name = format!("{name}: distance from the limit at step 2^48");
    lab.check(converges(name, distance_at)?);
    Ok(())
}

/// The control: Γ⁻¹Σ, made symmetric.
fn inverse_applied_once(analysis: &Analysis) -> DMatrix<f64> {
    let factors = analysis.hessian.clone().lu();
    let product = factors.solve(&analysis.noise).unwrap_or_default();
    (&product + product.transpose()) / 2.0
}
