use tuplewise::Error;
use tuplewise_report::Mark;

use super::{
    Claim,
    rate_c1::{Decay, examine},
};
use crate::{BuiltIn, Check, lab::Lab, problems::polynomial};

pub(super) const CLAIM: Claim = Claim {
    id: "rate-c2",
    statement: "Proposition 2 for β = 1: the excess risk falls like 1/t, and ends up under σ²C₂/(t+1).",
    hypotheses: "those of recursion (4), with θ* interior, 2αγ1 > 1 and t large.",
    control: "the same test with γ1 = 0.25, where 2αγ1 < 1 and the rate drops to t^(−2αγ1).",
    experiment,
};

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let problem = BuiltIn::named("quadratic")?;
    let (decay, plot) = examine(&problem, &polynomial(0.8, 1.0, 0.0, 1)?, lab)?;
    let slow = Decay::measure(&problem, &polynomial(0.25, 1.0, 0.0, 1)?, lab)?;
    lab.check([
        Check::mean("quadratic, γ1 = 0.25: slope −2αγ1", slow.slope, -0.5)
            .allowing(slow.exact_slope + 0.5),
    ]);
    lab.control([slow.has_slope("quadratic, γ1 = 0.25", 1.0, decay.exact_slope + 1.0)]);
    lab.plots
        .push(plot.with_ranges("control: γ1 = 0.25", Mark::Points, slow.points()));

    let (_, plot) = examine(
        &BuiltIn::named("variance")?,
        &polynomial(1.0, 1.0, 0.0, 1)?,
        lab,
    )?;
    lab.plots.push(plot);
    Ok(())
}
