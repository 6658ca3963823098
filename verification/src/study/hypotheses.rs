//! Which hypotheses of the theorems a problem and a schedule meet.

use tuplewise::{Analysis, Remedy, Sampler};
use tuplewise_core::Settings;
use tuplewise_report::number;
use tuplewise_theory::Constants;

/// A step computed as 1/l may come back a little above it.
const ROUNDING: f64 = 1e-12;

/// One hypothesis of the theorems, on this problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hypothesis {
    /// What it asks.
    pub statement: &'static str,
    /// Whether it is met.
    pub holds: bool,
    /// The numbers.
    pub detail: String,
}

pub(super) fn examine(analysis: &Analysis, settings: &Settings) -> Vec<Hypothesis> {
    let constants = &analysis.constants;
    let decay = settings.schedule.decay();
    let relative_step = constants.smoothness * settings.schedule.at(1);
    let mut hypotheses = vec![
        Hypothesis {
            statement: "every kernel is convex",
            holds: constants.kernel_convexity >= 0.0,
            detail: equation("μ", constants.kernel_convexity),
        },
        Hypothesis {
            statement: "the risk is strongly convex",
            holds: constants.strong_convexity > 0.0,
            detail: equation("α", constants.strong_convexity),
        },
        Hypothesis {
            statement: "tuples are drawn with replacement",
            holds: settings.sampler == Sampler::Incomplete,
            detail: equation("B", settings.batch as f64),
        },
        Hypothesis {
            statement: "θ* is interior",
            holds: constants.boundary_gradient == 0.0,
            detail: equation("‖∇L_n(θ*)‖", constants.boundary_gradient),
        },
        Hypothesis {
            statement: "lγ_t ≤ 1 from the first step",
            holds: relative_step <= 1.0 + ROUNDING,
            detail: equation("lγ", relative_step),
        },
        Hypothesis {
            statement: "½ < β ≤ 1",
            holds: decay > 0.5,
            detail: equation("β", decay),
        },
        bounded_error(constants),
    ];
    if decay == 1.0 {
        hypotheses.extend(long_steps(analysis, settings.schedule.step_size()));
    }
    hypotheses
}

fn bounded_error(constants: &Constants) -> Hypothesis {
    Hypothesis {
        statement: "the error is surely bounded",
        holds: constants.error_bound.is_some(),
        detail: match constants.error_bound {
            Some(bound) => equation("M1", bound),
            None => format!("Azuma's bound needs a ball; {}", Remedy::SetRadius),
        },
    }
}

/// What the rate 1/t asks of γ1.
fn long_steps(analysis: &Analysis, step_size: f64) -> [Hypothesis; 2] {
    let for_bound = 2.0 * analysis.constants.strong_convexity * step_size;
    let for_limit = 2.0 * analysis.hessian.symmetric_eigenvalues().min() * step_size;
    [
        Hypothesis {
            statement: "2αγ1 > 1, for C₂",
            holds: for_bound > 1.0,
            detail: equation("2αγ1", for_bound),
        },
        Hypothesis {
            statement: "2γ1·λ_min(Γ) > 1, for Σ*",
            holds: for_limit > 1.0,
            detail: equation("2γ1·λ_min", for_limit),
        },
    ]
}

fn equation(symbol: &str, value: f64) -> String {
    format!("{symbol} = {}", number(value))
}
