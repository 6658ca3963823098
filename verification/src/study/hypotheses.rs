//! Which hypotheses of the theorems a problem and a schedule meet.

use std::fmt;

use tuplewise::{Analysis, Remedy, StepNoise};
use tuplewise_core::{Settings, symmetric_eigen};
use tuplewise_report::number;
use tuplewise_theory::Constants;

/// A product that is 1, such as l times 1/l, may come back a little above it.
const ROUNDING: f64 = 1e-12;

/// One hypothesis of the theorems, on this problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hypothesis {
    /// What it asks.
    pub statement: &'static str,
    /// Whether it is met, or would be if the kernel's word were true.
    pub holds: bool,
    /// Whether that rests on what a kernel of your own states, which a probe has not refuted.
    pub assumed: bool,
    /// The numbers.
    pub detail: String,
}

impl Hypothesis {
    /// `holds` is a condition on the `value` of `symbol`.
    fn new(statement: &'static str, holds: bool, symbol: &str, value: f64) -> Self {
        Self {
            statement,
            holds,
            assumed: false,
            detail: format!("{symbol} = {}", number(value)),
        }
    }

    /// The same, where its value is one of the kernel's curvatures.
    fn of_curvature(mut self, analysis: &Analysis) -> Self {
        self.assumed = self.holds && analysis.assumes_kernel;
        if self.assumed {
            self.detail += ", assumed on the kernel's word";
        }
        self
    }

    /// `yes`, `no` or `assumed`.
    pub fn answer(&self) -> &'static str {
        match (self.holds, self.assumed) {
            (false, _) => "no",
            (true, true) => "assumed",
            (true, false) => "yes",
        }
    }
}

impl fmt::Display for Hypothesis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({})", self.statement, self.answer(), self.detail)
    }
}

pub(super) fn examine(
    analysis: &Analysis,
    settings: &Settings,
    noise: &StepNoise,
) -> Vec<Hypothesis> {
    let Constants {
        kernel_convexity,
        strong_convexity,
        smoothness,
        boundary_gradient,
        ..
    } = analysis.constants;
    let decay = settings.schedule.decay();
    let relative_step = smoothness * settings.schedule.at(1);
    let mut hypotheses = vec![
        Hypothesis::new(
            "every kernel is convex",
            kernel_convexity >= 0.0,
            "μ",
            kernel_convexity,
        )
        .of_curvature(analysis),
        Hypothesis::new(
            "the risk is strongly convex",
            strong_convexity > 0.0,
            "α",
            strong_convexity,
        )
        .of_curvature(analysis),
        Hypothesis::new(
            "a step takes the mean of a fixed number of tuples",
            noise.is_plain_mean,
            if noise.is_plain_mean { "B" } else { "mean B" },
            noise.tuples,
        ),
        Hypothesis::new(
            "θ* is interior",
            boundary_gradient == 0.0,
            "‖∇L_n(θ*)‖",
            boundary_gradient,
        ),
        Hypothesis::new(
            "lγ_t ≤ 1 from the first step",
            relative_step <= 1.0 + ROUNDING,
            "lγ",
            relative_step,
        )
        .of_curvature(analysis),
        Hypothesis::new("½ < β ≤ 1", decay > 0.5, "β", decay),
        bounded_error(&analysis.constants),
    ];
    if decay == 1.0 {
        hypotheses.extend(long_steps(analysis, settings.schedule.step_size()));
    }
    hypotheses
}

fn bounded_error(constants: &Constants) -> Hypothesis {
    let statement = "the error is surely bounded";
    match constants.error_bound {
        Some(bound) => Hypothesis::new(statement, true, "M1", bound),
        None => Hypothesis {
            statement,
            holds: false,
            assumed: false,
            detail: format!("Azuma's bound needs a ball; {}", Remedy::SetRadius),
        },
    }
}

/// What the rate 1/t asks of γ1.
fn long_steps(analysis: &Analysis, step_size: f64) -> [Hypothesis; 2] {
    let for_bound = 2.0 * analysis.constants.strong_convexity * step_size;
    let for_limit = 2.0 * symmetric_eigen(&analysis.hessian).eigenvalues.min() * step_size;
    [
        Hypothesis::new(
            "2αγ1 > 1, for C₂",
            for_bound > 1.0 + ROUNDING,
            "2αγ1",
            for_bound,
        ),
        Hypothesis::new(
            "2γ1·λ_min(Γ) > 1, for Σ*",
            for_limit > 1.0 + ROUNDING,
            "2γ1·λ_min",
            for_limit,
        ),
    ]
    .map(|hypothesis| hypothesis.of_curvature(analysis))
}
