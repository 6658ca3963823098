use nalgebra::DVector;
use tuplewise::Error;
use tuplewise_core::{Constraint, Settings, Sgd, replicate};
use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::{corrected, published};

use super::Claim;
use crate::{BuiltIn, Check, check::Mean, errata::steep, lab::Lab, problems::polynomial};

pub(super) const CLAIM: Claim = Claim {
    id: "azuma",
    statement: "Along every run ‖e‖² ≤ U + S₁ − S₂ − S₃, where U is recursion (4). Each S has mean zero, and a tail under Azuma's bound.",
    hypotheses: "those of recursion (4), with lγ_t ≤ 1, θ* interior, and the iterates kept in a ball.",
    control: "the printed bound on S₃, which lacks l² (E6).",
    experiment,
};

const NAMES: [&str; 3] = ["S₁", "S₂", "S₃"];

/// One run's three martingales at its end, and the largest ‖e‖² over its bound along the way.
struct Path {
    sums: [f64; 3],
    strain: f64,
}

/// Rebuilds the martingales from the tuples that the production SGD drew.
fn paths(
    problem: &BuiltIn,
    settings: &Settings,
    steps: u64,
    runs: usize,
    seed: u64,
) -> Result<Vec<Path>, Error> {
    let (whole, analysis, setting) = (
        problem.problem()?,
        &problem.analysis,
        problem.analysis.setting(settings)?,
    );
    let (alpha, l, minimizer) = (
        analysis.constants.strong_convexity,
        analysis.constants.smoothness,
        DVector::from_column_slice(&analysis.minimizer),
    );
    let recursion = (1..=steps)
        .map(|t| corrected::recursion(&setting, t))
        .collect::<Result<Vec<_>, _>>()?;
    replicate(runs, seed, |stream| {
        let (mut sgd, mut path) = (
            Sgd::new(whole, settings, &problem.start, stream)?,
            Path {
                sums: [0.0; 3],
                strain: 0.0,
            },
        );
        for mean_bound in &recursion {
            let theta = DVector::from_column_slice(&sgd.theta());
            sgd.step()?;
            let batch_gradient = |at: &DVector<f64>| {
                let one = |tuple| {
                    let mut gradient = DVector::zeros(at.len());
                    whole
                        .kernel()
                        .gradient(at.as_slice(), tuple, gradient.as_mut_slice());
                    gradient / settings.batch as f64
                };
                sgd.last_tuples().map(one).sum::<DVector<f64>>() + whole.l2() * at
            };
            let (error, at_rest) = (&theta - &minimizer, batch_gradient(&minimizer));
            let noise =
                batch_gradient(&theta) - DVector::from_vec(whole.gradient(theta.as_slice())?);
            let gamma = settings.schedule.at(sgd.steps());
            let damped = gamma * (1.0 - l * gamma);
            let terms = [
                2.0 * gamma * gamma * (at_rest.norm_squared() - setting.gradient_variance()),
                2.0 * damped * noise.dot(&error),
                2.0 * l * gamma * gamma * at_rest.dot(&error),
            ];
            path.sums = [0, 1, 2].map(|k| (1.0 - 2.0 * alpha * damped) * path.sums[k] + terms[k]);
            let squared = (DVector::from_column_slice(&sgd.theta()) - &minimizer).norm_squared();
            let [s1, s2, s3] = path.sums;
            path.strain = path.strain.max((squared - s1 + s2 + s3) / mean_bound);
        }
        Ok(path)
    })
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let auc = BuiltIn::auc([4, 5], Constraint::Ball(1.0))?;
    let step_size = 0.5 / auc.analysis.constants.smoothness;
    for (problem, step_size, steps) in [
        (&steep()?, 0.05, 1),
        (&steep()?, 0.05, 40),
        (&auc, step_size, 40),
    ] {
        let (settings, name) = (
            polynomial(step_size, 0.75, 0.0, 1)?,
            format!("{}, step {steps}", problem.name),
        );
        let (setting, paths) = (
            problem.analysis.setting(&settings)?,
            paths(problem, &settings, steps, lab.runs(10_000), lab.seed())?,
        );
        let mut plot = Plot::new(
            "Tails of the three martingales: auc",
            Axis::log("deviation ε"),
            Axis::log("chance of at least ε").between(5e-5, 1.5),
        );
        for (k, martingale) in NAMES.into_iter().enumerate() {
            let values: Vec<f64> = paths.iter().map(|path| path.sums[k]).collect();
            let largest = values
                .iter()
                .fold(0.0, |most: f64, value| most.max(value.abs()))
                * (1.0 - 1e-9);
            if largest < 1e-15 {
                // Where ‖g(θ*)‖ is the same for every tuple, S₁ is zero.
                continue;
            }
            let over = |sign: f64, epsilon: f64| {
                values
                    .iter()
                    .filter(|&&value| sign * value >= epsilon)
                    .count()
            };
            let tail = |sign: f64, epsilon: f64, bound: f64| {
                Check::frequency(
                    format!(
                        "{name}: {}{martingale} ≥ {}",
                        if sign < 0.0 { "−" } else { "" },
                        number(epsilon)
                    ),
                    over(sign, epsilon),
                    values.len(),
                    bound,
                )
                .at_most()
            };
            let mut tails = Vec::new();
            for epsilon in [1.0, 0.5, 0.25].map(|share| share * largest) {
                tails.extend([1.0, -1.0].map(|sign| {
                    corrected::azuma_tails(&setting, steps, epsilon)
                        .map(|bounds| tail(sign, epsilon, bounds[k]))
                }));
            }
            let tails = tails.into_iter().collect::<Result<Vec<_>, _>>()?;
            if (steps, k) == (1, 2) {
                lab.control([tail(
                    1.0,
                    largest,
                    published::azuma_tails(&setting, steps, largest)?[2],
                )]);
                // This bound is nearly attained, so it is the headline.
                lab.checks.splice(0..0, Check::worst(tails));
            } else {
                lab.check(tails);
            }
            lab.check([Check::mean(
                format!("{name}: mean of {martingale}"),
                Mean::of(values.iter().copied()),
                0.0,
            )]);
            let grid =
                |from: i32, to: i32| (from..to).map(move |power| largest * 1.25f64.powi(power));
            let bound = |epsilon| {
                Some([
                    epsilon,
                    corrected::azuma_tails(&setting, steps, epsilon).ok()?[k],
                ])
            };
            plot = plot
                .with(
                    martingale,
                    Mark::Points,
                    grid(-14, 1)
                        .map(|epsilon| [epsilon, over(1.0, epsilon) as f64 / values.len() as f64]),
                )
                .with(
                    format!("Azuma, {martingale}"),
                    Mark::Companion,
                    grid(-14, 40)
                        .filter_map(bound)
                        .filter(|point| point[1] > 1e-7),
                );
        }
        lab.check(paths.iter().map(|path| {
            Check::exact(
                format!("{name}: (‖e‖² − S₁ + S₂ + S₃)/U, at its largest"),
                path.strain,
                1.0,
            )
            .at_most()
        }));
        lab.plots.extend((problem.name == "auc").then_some(plot));
    }
    Ok(())
}
