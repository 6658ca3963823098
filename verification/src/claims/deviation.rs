use tuplewise::Error;
use tuplewise_core::Constraint;
use tuplewise_report::Mark;
use tuplewise_theory::{corrected, sharp};

use super::Claim;
use crate::{
    BuiltIn, Check,
    bounds::{deviation_bounds, deviation_plot, tail_checks},
    lab::Lab,
    plots::curve,
    problems::polynomial,
    simulation::doubling,
};

pub(super) const CLAIM: Claim = Claim {
    id: "deviation",
    statement: "With probability 1 − δ the squared error is under the sharp and the corrected bounds, and under the envelope at all steps at once.",
    hypotheses: "those of recursion (4), with bounded noise at θ*; for the corrected bound also lγ_t ≤ 1, θ* interior, and the iterates kept in a ball.",
    control: "the sharp bound on the mean, used as a 95% quantile.",
    experiment,
};

const STEPS: u64 = 256;
const DELTA: f64 = 0.05;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let quadratic =
        BuiltIn::quadratic(1.0, 1.0, 1.0)?.restarted(vec![1.0], Constraint::Ball(1.0))?;
    for (problem, share, beta) in [
        (&quadratic, 0.9, 0.75),
        (&quadratic, 0.9, 1.0),
        (&BuiltIn::auc([40, 50], Constraint::Ball(1.0))?, 1.0, 0.6),
    ] {
        let (name, l) = (
            format!("{}, β = {beta}", problem.name),
            problem.analysis.constants.smoothness,
        );
        let settings = polynomial(share / l, beta, 0.0, 4)?;
        let (setting, runs) = (problem.analysis.setting(&settings)?, lab.runs(2_000));
        let clouds = problem.study()?.simulate(
            &settings,
            &(1..=STEPS).collect::<Vec<_>>(),
            runs,
            lab.seed(),
        )?;
        let last = clouds[clouds.len() - 1].squared();
        for (bound_name, bound) in deviation_bounds(DELTA) {
            lab.checks.extend(tail_checks(
                &format!("{name}, {bound_name}"),
                &last,
                bound.at(&setting, STEPS)?,
                DELTA,
            ));
        }
        let envelope = (1..=STEPS)
            .map(|steps| sharp::envelope(&setting, steps, DELTA))
            .collect::<Result<Vec<_>, _>>()?;
        let leaves = |run: &usize| {
            clouds
                .iter()
                .zip(&envelope)
                .any(|(cloud, bound)| cloud.errors[*run].norm_squared() > bound * (1.0 + 1e-12))
        };
        lab.check([Check::frequency(
            format!("{name}, share of runs that ever leave the envelope"),
            (0..runs).filter(leaves).count(),
            runs,
            DELTA,
        )
        .at_most()]);

        // No problem comes near D_β, so it is tested against the exact sums that it bounds.
        let constant = corrected::deviation_constant(&setting)?;
        for steps in [1, STEPS] {
            let closed = (constant * (2.0 / DELTA).ln() / (steps as f64 + 1.0).powf(beta)).sqrt();
            let exact = 0.5 * l * corrected::deviation(&setting, steps, DELTA / 2.0)?;
            lab.check([Check::exact(
                format!("{name}, D_β against the merged bound, step {steps}"),
                exact,
                closed,
            )
            .at_most()]);
        }
        if problem.name == "quadratic" {
            lab.control(tail_checks(
                &format!("{name}, the mean bound"),
                &last,
                sharp::mean_squared_error(&setting, STEPS)?,
                DELTA,
            ));
        }
        if beta < 1.0 {
            let shown: Vec<_> = clouds
                .into_iter()
                .filter(|cloud| cloud.steps.is_power_of_two())
                .collect();
            let plot = deviation_plot(
                &format!("The 95% quantile and its bounds: {}", problem.name),
                &setting,
                &shown,
                DELTA,
            )
            .with(
                "envelope",
                Mark::Line,
                curve(&doubling(STEPS), |steps| {
                    sharp::envelope(&setting, steps, DELTA)
                }),
            )
            .with(
                "the mean bound",
                Mark::Guide,
                curve(&doubling(STEPS), |steps| {
                    sharp::mean_squared_error(&setting, steps)
                }),
            );
            lab.plots.push(plot);
        }
    }
    Ok(())
}
