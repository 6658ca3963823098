use tuplewise::Error;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{corrected, sharp};

use super::Claim;
use crate::{BuiltIn, Check, check::Mean, lab::Lab, plots::whiskered, problems::polynomial};

pub(super) const CLAIM: Claim = Claim {
    id: "recursion",
    statement: "One step leaves the mean squared error under recursion (4), and under the sharp bound, which a quadratic attains.",
    hypotheses: "every kernel is convex and l-smooth, and the risk is α-strongly convex.",
    control: "(4) with a contraction twice as strong.",
    experiment,
};

/// The step sizes, as multiples of 1/l. The last two are past the printed hypothesis.
const STEPS: [f64; 7] = [0.05, 0.15, 0.3, 0.6, 0.9, 1.2, 1.5];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    for (name, _) in BuiltIn::ALL {
        let problem = BuiltIn::named(name)?;
        let constants = problem.analysis.constants;
        let (mut observed, mut tight, mut loose, mut wrong) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for share in STEPS {
            let gamma = share / constants.smoothness;
            let settings = polynomial(gamma, 1.0, 0.0, 1)?;
            let mean = Mean::of(
                problem
                    .study()?
                    .cloud(&settings, 1, lab.runs(8_000), lab.seed())?
                    .squared(),
            );
            let setting = problem.analysis.setting(&settings)?;
            let check = |bound: &str, value| {
                Check::mean(format!("{name}, {bound}, lγ = {share}"), mean, value).at_most()
            };
            let stronger = 1.0 - 4.0 * constants.strong_convexity * gamma * (1.0 - share);
            tight.push(check("sharp", sharp::mean_squared_error(&setting, 1)?));
            loose.push(check("(4)", corrected::recursion(&setting, 1)?));
            wrong.push(check(
                "twice the contraction",
                stronger * constants.initial_squared_error
                    + 2.0 * gamma * gamma * constants.variance,
            ));
            observed.push(whiskered(share, mean));
        }
        if ["quadratic", "mixed"].contains(&name) {
            let line = |checks: &[Check]| {
                STEPS
                    .into_iter()
                    .zip(checks)
                    .map(|(share, check)| [share, check.predicted])
                    .collect::<Vec<_>>()
            };
            let plot = Plot::new(
                format!("The error after one step: {name}"),
                Axis::linear("step size times l"),
                Axis::log("mean squared error"),
            )
            .with_ranges("observed ± 2 s.e.", Mark::Points, observed)
            .with("sharp", Mark::Line, line(&tight))
            .with("recursion (4)", Mark::Line, line(&loose))
            .with("control", Mark::Guide, line(&wrong[..5]));
            lab.plots.push(plot);
            lab.control(wrong.into_iter().take(5));
        }
        lab.check(tight);
        lab.check(loose);
    }
    Ok(())
}
