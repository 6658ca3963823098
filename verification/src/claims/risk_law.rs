use tuplewise::Error;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::WeightedChiSquared;

use super::{
    Claim,
    covariance::{REACHED, distance},
    normality::{STEPS, Shape, settings, whitener},
};
use crate::{BuiltIn, Check, check::Mean, lab::Lab, plots::histogram};

pub(super) const CLAIM: Claim = Claim {
    id: "risk-law",
    statement: "Theorem 1: the excess risk over γ_t tends to a weighted sum of χ²₁ variables, whose mean is tr(ΓΣ*)/2 = (σ² + η·trΣ*)/4.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η.",
    control: "the same law without its factor ½.",
    experiment,
};

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let (problem, settings) = (BuiltIn::named("skewed")?, settings()?);
    let (study, analysis, gamma) = (
        problem.study()?,
        &problem.analysis,
        settings.schedule.at(STEPS),
    );
    let linear = analysis.linearization(settings.batch)?;
    let (limit, exact) = (
        linear.limit_covariance(0.0)?,
        study.forecast(&settings, STEPS)?.covariance,
    );
    let (law, finite) = (
        linear.risk_law(&limit)?,
        linear.risk_law(&(&exact / gamma))?,
    );
    lab.too_early = distance(&(&exact / gamma), &limit) > REACHED;
    let excess = |error: &nalgebra::DVector<f64>| {
        let theta: Vec<f64> = error
            .iter()
            .zip(&analysis.minimizer)
            .map(|(e, centre)| e + centre)
            .collect();
        Ok((study.problem.objective(&theta)? - analysis.minimum) / gamma)
    };
    let risks = study
        .cloud(&settings, STEPS, lab.runs(5_000), lab.seed())?
        .errors
        .iter()
        .map(excess)
        .collect::<Result<Vec<f64>, Error>>()?;

    // At this t the covariance is not yet Σ*, and the error not yet normal.
    let grid: Vec<f64> = (1..=200)
        .map(|k| f64::from(k) / 40.0 * law.mean())
        .collect();
    let mut allowance = grid
        .iter()
        .map(|&x| (law.cdf(x) - finite.cdf(x)).abs())
        .fold(0.0, f64::max);
    allowance += Shape::of(&problem, &settings, &whitener(exact).column(0).into_owned())?.distance;
    let tests = |name: &str, candidate: &WeightedChiSquared| {
        [
            Check::mean(
                format!("{name}: mean"),
                Mean::of(risks.iter().copied()),
                candidate.mean(),
            )
            .allowing(finite.mean() - law.mean()),
            Check::law(format!("{name}: distance from the law"), &risks, |x| {
                candidate.cdf(x)
            })
            .allowing(allowance),
        ]
    };
    let doubled = WeightedChiSquared::new(law.weights().iter().map(|weight| 2.0 * weight))?;
    lab.checks.extend(tests("excess risk over γ_t", &law));
    lab.control(tests("without the ½", &doubled));
    for eta in [0.0, 0.8] {
        let (limit, variance) = (
            linear.limit_covariance(eta)?,
            analysis.constants.variance / settings.batch as f64,
        );
        lab.check([Check::exact(
            format!("the trace identity, η = {eta}"),
            analysis.hessian.dot(&limit),
            (variance + eta * limit.trace()) / 2.0,
        )]);
    }

    let density =
        |law: &WeightedChiSquared| grid.iter().map(|&x| [x, law.pdf(x)]).collect::<Vec<_>>();
    let plot = Plot::new(
        "The scaled excess risk after 3,000 steps",
        Axis::linear("excess risk over γₜ"),
        Axis::linear("density"),
    )
    .with("the runs", Mark::Bars, histogram(&risks, 5.0 * law.mean()))
    .with("weighted χ² law", Mark::Line, density(&law))
    .with("control: without the ½", Mark::Guide, density(&doubled));
    lab.plots.push(plot);
    Ok(())
}
