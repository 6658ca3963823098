//! The hypotheses that recursion (4) needs, and the paper does not state.

use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_theory::corrected;

use super::{
    erratum::{Erratum, ErratumKind, UpperBound},
    exact::{noiseless_error, setting},
};
use crate::{
    problems::{BuiltIn, Quadratic, crossed},
    simulation::StepRule,
};

/// l, in both cases.
const SMOOTHNESS: f64 = 10.0;

/// The factor of (4) as printed. With a_1 = 1 and no noise it is the bound on a_2.
fn printed_factor(strong_convexity: f64, step_size: f64) -> f64 {
    1.0 - 2.0 * strong_convexity * step_size * (1.0 - SMOOTHNESS * step_size)
}

pub(super) fn e9_long_step() -> Result<Erratum, Error> {
    const STRONG_CONVEXITY: f64 = 1.0;
    const RULE: StepRule = StepRule::one_step(1.0);
    let hessian = DMatrix::from_row_slice(2, 2, &[STRONG_CONVEXITY, 0.0, 0.0, SMOOTHNESS]);
    let kernel = Quadratic::new(hessian, |_, _| 0.0);
    let along_stiff_axis = vec![0.0, 1.0];
    let problem = BuiltIn::plain("stiff", crossed(&[1])?, kernel, along_stiff_axis)?;
    let sides = UpperBound {
        truth: noiseless_error(&problem, RULE, 1)?,
        printed: printed_factor(STRONG_CONVEXITY, RULE.step_size),
        corrected: Some(corrected::recursion(&setting(&problem, RULE)?, 1)?),
    };
    Ok(sides.erratum(
        "E9",
        "Every step must be short",
        ErratumKind::RestrictiveHypothesis,
        "(4) fails where lγ_t > 1: a_2",
    ))
}

pub(super) fn e11_concave_kernels() -> Erratum {
    const STEP_SIZE: f64 = 0.05;
    // A few more convex kernels than concave ones, so that their mean is strongly convex.
    let mut curvatures = vec![SMOOTHNESS; 11];
    curvatures.extend([-SMOOTHNESS; 9]);
    let count = curvatures.len() as f64;
    let strong_convexity = curvatures.iter().sum::<f64>() / count;
    let factors = curvatures
        .iter()
        .map(|curvature| (1.0 - STEP_SIZE * curvature).powi(2));
    let sides = UpperBound {
        truth: factors.sum::<f64>() / count,
        printed: printed_factor(strong_convexity, STEP_SIZE),
        corrected: None,
    };
    sides.erratum(
        "E11",
        "Every kernel must be convex",
        ErratumKind::RestrictiveHypothesis,
        "(4) needs every kernel convex, not just their mean: a_2",
    )
}
