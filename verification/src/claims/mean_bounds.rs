use tuplewise::Error;
use tuplewise_report::Mark;
use tuplewise_theory::published;

use super::Claim;
use crate::{
    BuiltIn, Check,
    bounds::{MEAN_BOUNDS, bound_check, bounds_plot},
    check::Mean,
    lab::Lab,
    plots::curve,
    problems::polynomial,
    simulation::doubling,
};

pub(super) const CLAIM: Claim = Claim {
    id: "mean-bounds",
    statement: "From the first step on, the mean squared error is under the sharp bound, recursion (4) and the corrected closed form.",
    hypotheses: "every kernel is convex and l-smooth, and the risk is α-strongly convex.",
    control: "the finite form that §1.2 prints (E3 and E4).",
    experiment,
};

const STEPS: u64 = 1_024;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let checkpoints = doubling(STEPS);
    for (index, (name, _)) in BuiltIn::ALL.into_iter().enumerate() {
        let problem = BuiltIn::named(name)?;
        let (alpha, l) = (
            problem.analysis.constants.strong_convexity,
            problem.analysis.constants.smoothness,
        );
        let settings = match index % 2 {
            0 => polynomial(0.8 / l, 0.7, 0.0, 2)?,
            _ => polynomial(1.0 / alpha, 1.0, l / alpha, 4)?,
        };
        let runs = lab.runs(if index < 4 { 2_000 } else { 400 });
        let (clouds, setting) = (
            problem
                .study()?
                .simulate(&settings, &checkpoints, runs, lab.seed())?,
            problem.analysis.setting(&settings)?,
        );
        for (bound_name, bound) in MEAN_BOUNDS {
            // Each must have a value at the end, so that none is passed over in silence.
            bound.at(&setting, STEPS)?;
            lab.check(clouds.iter().filter_map(|cloud| {
                bound_check(&format!("{name}, {bound_name}"), bound, &setting, cloud)
            }));
        }
        if ["quadratic", "auc", "wine"].contains(&name) {
            lab.plots.push(bounds_plot(
                &format!("The error and its bounds: {name}"),
                Some(&setting),
                &clouds,
            ));
        }
    }

    for (name, problem, step_size) in [
        ("E3", BuiltIn::quadratic(1.0, 0.0, 1.0)?, 0.5),
        ("E4", BuiltIn::quadratic(1.0, 1.0, 0.0)?, 0.1),
    ] {
        let settings = polynomial(step_size, 0.9, 0.0, 1)?;
        let (clouds, setting) = (
            problem
                .study()?
                .simulate(&settings, &checkpoints, lab.runs(2_000), lab.seed())?,
            problem.analysis.setting(&settings)?,
        );
        let printed = curve(&checkpoints, |steps| {
            published::mean_squared_error(&setting, steps)
        });
        let check = |(cloud, bound): (&crate::simulation::Cloud, &[f64; 2])| {
            Check::mean(
                format!("published, case {name}, step {}", cloud.steps),
                Mean::of(cloud.squared()),
                bound[1],
            )
            .at_most()
        };
        lab.control(clouds.iter().zip(&printed).map(check));
        lab.check(MEAN_BOUNDS.iter().flat_map(|(bound_name, bound)| {
            clouds.iter().filter_map(move |cloud| {
                bound_check(
                    &format!("case {name}, {bound_name}"),
                    *bound,
                    &setting,
                    cloud,
                )
            })
        }));
        if name == "E4" {
            lab.plots.push(
                bounds_plot("Where the printed bound fails", Some(&setting), &clouds).with(
                    "control: published",
                    Mark::Guide,
                    printed,
                ),
            );
        }
    }
    Ok(())
}
