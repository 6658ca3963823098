use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::published;

use super::Claim;
use crate::{
    BuiltIn, Check,
    lab::Lab,
    plots::{curve, scatter},
    problems::polynomial,
};

pub(super) const CLAIM: Claim = Claim {
    id: "covariance",
    statement: "Theorem 1: the covariance of the error over √γ_t tends to Σ*, which solves ΓΣ* + Σ*Γ − ηΣ* = Σ.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η, where η is 1/γ1 for β = 1 and 0 otherwise.",
    control: "η = γ1 as printed, and η = 0, both at β = 1.",
    experiment,
};

const STEPS: u64 = 2_000;
/// The limit counts as reached where the exact covariance is within this share of it.
pub(super) const REACHED: f64 = 0.05;

pub(super) fn distance(matrix: &DMatrix<f64>, limit: &DMatrix<f64>) -> f64 {
    (matrix - limit).norm() / limit.norm()
}

/// A sequence tends to its limit if its distance keeps falling: a hundredfold from step 2^20 to
/// 2^48, down to the 1e-4 to which it is computed.
pub(super) fn converges(
    name: String,
    distance: impl Fn(u64) -> Result<f64, Error>,
) -> Result<Check, Error> {
    Ok(
        Check::exact(name, distance(1 << 48)?, distance(1 << 20)? / 100.0)
            .at_most()
            .allowing(1e-4),
    )
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let problem = BuiltIn::named("skewed")?;
    let (study, linear) = (problem.study()?, problem.analysis.linearization(1)?);
    let mut approach = Plot::new(
        "The slow approach to the limit",
        Axis::log("steps"),
        Axis::log("distance of Vₜ/γₜ from Σ*, relative"),
    );
    for (step_size, beta, offset) in [(1.25, 1.0, 2.0), (1.0, 0.6, 4.0), (0.4, 0.75, 0.0)] {
        let (settings, name) = (
            polynomial(step_size, beta, offset, 1)?,
            format!("β = {beta}"),
        );
        let schedule = problem.analysis.setting(&settings)?.schedule();
        let (limit, scale) = (
            linear.limit_covariance(schedule.eta()?)?,
            schedule.at(STEPS).recip(),
        );
        let (cloud, exact) = (
            study.cloud(&settings, STEPS, lab.runs(6_000), lab.seed())?,
            study.forecast(&settings, STEPS)?,
        );
        let finite = &exact.covariance * scale;
        let against = |name: &str, predicted: &DMatrix<f64>| {
            cloud.moments(name, &exact.mean, scale, predicted, &(&finite - &limit))
        };
        // With β = 0.75 the limit is still 15% away, so only the exact covariance is tested there.
        if beta != 0.75 {
            lab.too_early |= distance(&finite, &limit) > REACHED;
            lab.check(against(&format!("{name}: Σ*"), &limit));
        }
        lab.check(cloud.moments(
            &format!("{name}: V_t/γ_t"),
            &exact.mean,
            scale,
            &finite,
            &(&finite * 1e-4),
        ));
        let gap = |steps: u64| {
            Ok::<_, Error>(distance(
                &(study.forecast(&settings, steps)?.covariance / schedule.at(steps)),
                &limit,
            ))
        };
        lab.check([converges(
            format!("{name}: distance of V_t/γ_t from Σ* at step 2^48"),
            gap,
        )?]);
        approach = approach.with(
            format!("β = {beta}, γ1 = {step_size}"),
            Mark::Line,
            curve(&(4..=18).map(|k| 1 << k).collect::<Vec<_>>(), gap),
        );
        if beta == 1.0 {
            let (printed, none) = (
                linear.limit_covariance(published::eta(schedule)?)?,
                linear.limit_covariance(0.0)?,
            );
            lab.control(against("η = γ1", &printed));
            lab.control(against("η = 0", &none));
            let ellipses = [
                ("95% by Σ*", &limit),
                ("control: η = γ1", &printed),
                ("control: η = 0", &none),
            ];
            lab.plots.push(scatter(
                "The runs after 2,000 steps, with β = 1",
                "eₜ/√γₜ",
                &cloud,
                scale.sqrt(),
                &ellipses,
            )?);
        }
    }
    lab.plots.push(approach);

    // Here the Hessian varies, so V_t is a forecast, and the allowance has its leading errors.
    let (problem, settings) = (BuiltIn::named("auc")?, polynomial(2.0, 1.0, 12.0, 4)?);
    let study = problem.study()?;
    let (cloud, forecast) = (
        study.cloud(&settings, STEPS, lab.runs(4_000), lab.seed())?,
        study.forecast(&settings, STEPS)?,
    );
    let (scale, share) = (
        settings.schedule.at(STEPS).recip(),
        study.nonlinearity(&settings, STEPS, forecast.covariance.trace()),
    );
    let (finite, limit) = (
        &forecast.covariance * scale,
        problem.analysis.linearization(4)?.limit_covariance(0.5)?,
    );
    lab.too_early |= share + distance(&finite, &limit) > REACHED;
    lab.check(cloud.moments(
        "auc: Σ*",
        &forecast.mean,
        scale,
        &limit,
        &((&finite - &limit).abs() + finite.abs() * share),
    ));
    lab.plots.push(scatter(
        "The pairwise logistic loss, after 2,000 steps",
        "eₜ/√γₜ",
        &cloud,
        scale.sqrt(),
        &[("95% by Σ*", &limit)],
    )?);
    Ok(())
}
