use nalgebra::DMatrix;
use tuplewise::{Averaging, Error};

use super::{
    Claim,
    covariance::{REACHED, converges, distance},
};
use crate::{BuiltIn, lab::Lab, plots::scatter, problems::polynomial};

pub(super) const CLAIM: Claim = Claim {
    id: "averaging",
    statement: "T times the covariance of the averaged iterate tends to Γ⁻¹ΣΓ⁻¹ for β < 1, and to a larger matrix for β = 1.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η.",
    control: "Γ⁻¹ applied once, where Γ is not the identity.",
    experiment,
};

const STEPS: u64 = 3_000;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let problem = BuiltIn::named("skewed")?;
    let (study, analysis, scale) = (problem.study()?, &problem.analysis, STEPS as f64);
    let product = analysis
        .hessian
        .clone()
        .lu()
        .solve(&analysis.noise)
        .unwrap_or_default();
    let once = (&product + product.transpose()) / 2.0;
    for (step_size, beta, offset) in [(1.0, 0.6, 4.0), (2.5, 1.0, 5.0)] {
        let (settings, name) = (
            polynomial(step_size, beta, offset, 1)?.with_averaging(Averaging::Uniform),
            format!("β = {beta}"),
        );
        let limit = analysis
            .linearization(1)?
            .averaged_covariance(analysis.setting(&settings)?.schedule())?;
        let (cloud, exact) = (
            study.cloud(&settings, STEPS, lab.runs(6_000), lab.seed())?,
            study.forecast(&settings, STEPS)?,
        );
        let finite = &exact.covariance * scale;
        let against = |name: String, predicted: &DMatrix<f64>| {
            cloud.moments(&name, &exact.mean, scale, predicted, &(&finite - &limit))
        };
        lab.too_early |= distance(&finite, &limit) > REACHED;
        lab.check(against(format!("{name}: the limit"), &limit));
        lab.check(cloud.moments(
            &format!("{name}: the exact covariance"),
            &exact.mean,
            scale,
            &finite,
            &(&finite * 1e-4),
        ));
        let gap = |steps: u64| {
            Ok(distance(
                &(study.forecast(&settings, steps)?.covariance * steps as f64),
                &limit,
            ))
        };
        lab.check([converges(
            format!("{name}: distance from the limit at step 2^48"),
            gap,
        )?]);
        let mut ellipses = vec![("95% by the limit", &limit)];
        if beta < 1.0 {
            lab.control(against(format!("{name}: Γ⁻¹Σ"), &once));
            ellipses.push(("control: Γ⁻¹Σ", &once));
        }
        lab.plots.push(scatter(
            &format!("The average of 3,000 iterates, with {name}"),
            "√T × error",
            &cloud,
            scale.sqrt(),
            &ellipses,
        )?);
    }
    Ok(())
}
