//! Proposition 2 for β < 1.

use tuplewise::Error;

use super::{
    claim::Claim,
    shared::{
        rate::{Descent, Formulas},
        tightest_rate::{self, Grid},
    },
};
use crate::{
    evidence::{Check, Lab},
    problems::Example,
    simulation::StepRule,
};

pub(super) const CLAIM: Claim = Claim {
    id: "rate-c1",
    title: "Proposition 2: the rate for β < 1",
    statement: "Proposition 2 for ½ < β < 1: the excess risk falls like t^−β, and ends up under \
        σ²C₁/t^β.",
    hypotheses: "those of recursion (4), with θ* interior and t large.",
    control: "the slope of another β.",
    experiment,
};

struct Case {
    example: Example,
    rule: StepRule,
    /// The β of the control.
    wrong_decay: f64,
}

const CASES: [Case; 2] = [
    Case {
        example: Example::Quadratic,
        rule: StepRule::new(0.5, 0.75),
        wrong_decay: 0.51,
    },
    Case {
        example: Example::Skewed,
        rule: StepRule::new(0.4, 0.6),
        wrong_decay: 0.9,
    },
];

/// C₁ tends to √2 times the truth as β falls to ½ and γ1 to 0, where the limit comes ever later.
/// The risk nears it from above, so any start but θ* would only delay that.
const SEARCHED: Grid = Grid {
    decays: &[0.52, 0.54, 0.57, 0.6, 0.7, 0.8],
    step_sizes: &[0.05, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2, 0.3, 0.5],
    starts: &[0.0],
};

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    tightest_rate::check("C₁", &SEARCHED, lab)?;
    for case in CASES {
        let descent = Descent::measure(case.example, case.rule, lab)?;
        descent.check(lab)?;
        lab.control([wrong_slope(&descent, case.wrong_decay)]);
        lab.plot(descent.plot());
    }
    lab.control([leading_term_as_a_bound()?]);
    Ok(())
}

fn wrong_slope(descent: &Descent, decay: f64) -> Check {
    let name = format!("{}, as if β = {decay}", descent.name());
    descent.has_slope(&name, decay)
}

/// The leading term is no bound at a given t, however large.
fn leading_term_as_a_bound() -> Result<Check, Error> {
    const STEPS: u64 = 10_000_000;
    let formulas = Formulas::new(Example::Quadratic, StepRule::new(0.1, 0.9))?;
    let name = "σ²C₁/t^β as a bound at step 1e7, for γ1 = 0.1 and β = 0.9";
    Ok(Check::exact(name, formulas.exact(STEPS)?, formulas.leading_term(STEPS)?).at_most())
}
