//! Proposition 2 for β = 1.

use tuplewise::Error;
use tuplewise_report::Mark;

use super::{
    claim::Claim,
    shared::{
        rate::Descent,
        tightest_rate::{self, Grid},
    },
};
use crate::{evidence::Lab, problems::Example, simulation::StepRule};

pub(super) const CLAIM: Claim = Claim {
    id: "rate-c2",
    title: "Proposition 2: the rate for β = 1",
    statement: "Proposition 2 for β = 1: the excess risk falls like 1/t, and ends up under \
        σ²C₂/(t+1).",
    hypotheses: "those of recursion (4), with θ* interior, 2αγ1 > 1 and t large.",
    control: "the same test with γ1 = 0.25, where 2αγ1 < 1 and the rate drops to t^(−2αγ1).",
    experiment,
};

const DECAY: f64 = 1.0;
/// Both problems have α = 1, so these two meet 2αγ1 > 1.
const QUADRATIC_RULE: StepRule = StepRule::new(0.8, DECAY);
const VARIANCE_RULE: StepRule = StepRule::new(1.0, DECAY);
/// The control's steps, which do not.
const SHORT_RULE: StepRule = StepRule::new(0.25, DECAY);

/// C₂ tends to 4.66 times the truth as 2αγ1 falls to 1, where the limit comes ever later.
/// From θ* the risk nears it from below, and the right start cancels that slow approach.
const SEARCHED: Grid = Grid {
    decays: &[DECAY],
    step_sizes: &[0.505, 0.51, 0.52, 0.55, 0.6, 0.7, 0.8, 1.0],
    starts: &[
        0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 11.0, 16.0, 22.0, 32.0, 45.0,
    ],
};

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    tightest_rate::check("C₂", &SEARCHED, lab)?;
    let quadratic = Descent::measure(Example::Quadratic, QUADRATIC_RULE, lab)?;
    let slow = Descent::measure(Example::Quadratic, SHORT_RULE, lab)?;
    let variance = Descent::measure(Example::Variance, VARIANCE_RULE, lab)?;
    quadratic.check(lab)?;
    slow.check_rate(2.0 * SHORT_RULE.step_size, lab)?;
    variance.check(lab)?;

    lab.control([slow.has_slope("quadratic, γ1 = 0.25", DECAY)]);

    let plot = quadratic.plot();
    lab.plot(plot.with_ranges("control: γ1 = 0.25", Mark::Points, slow.points()));
    lab.plot(variance.plot());
    Ok(())
}
