//! The slips in the bounds on the population risk.

use statrs::distribution::{Binomial, Discrete};
use tuplewise::Error;
use tuplewise_theory::{KernelClass, corrected, published};

use super::{
    erratum::{Erratum, ErratumKind, UpperBound},
    exact::{noiseless_error, setting},
};
use crate::{problems::Parabola, simulation::StepRule};

/// κ, large enough for the estimation error to be small.
const ROWS: u64 = 10_000;

pub(super) fn e7_lower_order_term() -> Result<Erratum, Error> {
    const STEPS: u64 = 9;
    const RULE: StepRule = StepRule::new(0.1, 0.75);
    let problem = Parabola::NOISELESS.unconstrained()?;
    let setting = setting(&problem, RULE)?;
    let class = KernelClass::new(1, 0.0..=0.5, ROWS)?;
    let sides = UpperBound {
        truth: noiseless_error(&problem, RULE, STEPS)? / 2.0,
        printed: published::mean_population_risk(&setting, &class, STEPS)?.total(),
        corrected: Some(corrected::mean_population_risk(&setting, &class, STEPS)?.total()),
    };
    Ok(sides.erratum(
        "E7",
        "Theorem 2 needs its lower-order term",
        ErratumKind::FalseAsPrinted,
        "Theorem 2 in mean drops the o(·) term: the risk of θ_10",
    ))
}

pub(super) fn e8_kernel_of_both_signs() -> Result<Erratum, Error> {
    /// So small that the faulty term of (8) outweighs the slack in its other term.
    const DELTA: f64 = 1e-300;
    let class = KernelClass::new(1, -1.0..=1.0, ROWS)?;
    let truth = chance_beyond(published::uniform_deviation(&class, DELTA)?);
    let mended = chance_beyond(corrected::uniform_deviation(&class, DELTA)?);
    Ok(Erratum {
        id: "E8",
        title: "Inequality (8) needs the kernel's range",
        kind: ErratumKind::FalseAsPrinted,
        description: "(8) fails for a kernel of both signs: the chance of passing it",
        truth,
        printed: DELTA,
        corrected: Some(mended),
        confirmed: truth > DELTA && mended <= DELTA,
    })
}

/// The chance that the mean of [`ROWS`] fair signs is further than `bound` from zero.
fn chance_beyond(bound: f64) -> f64 {
    let Ok(law) = Binomial::new(0.5, ROWS) else {
        return f64::NAN;
    };
    (0..=ROWS)
        .filter(|&heads| (2.0 * heads as f64 / ROWS as f64 - 1.0).abs() > bound)
        .map(|heads| law.ln_pmf(heads).exp())
        .sum()
}
