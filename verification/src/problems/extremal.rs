//! Problems that are made to come as near as can be to one bound.

use tuplewise::Error;
use tuplewise_core::Constraint;

use super::{
    built_in::BuiltIn,
    data::crossed,
    parabola::Parabola,
    quadratic::Quadratic,
    separable::{Separable, Term},
};

/// Attains every term of the sharp bound in mean, in one step from its start.
///
/// In each of two coordinates, one of two tuples has the curvature l and the other μ. The steeper
/// one's noise pushes the same way as its extra curvature, which makes Young's inequality an equality.
pub(crate) fn two_curvatures() -> Result<BuiltIn, Error> {
    const FLAT: f64 = 1.0;
    const STEEP: f64 = 5.0;
    const NOISE: f64 = 1.5;
    let space = crossed(&[2])?;
    let kernel = Separable::new(&space, 2, |tuple, coordinate| {
        let (curvature, noise) = if tuple[0] == coordinate {
            (STEEP, NOISE)
        } else {
            (FLAT, -NOISE)
        };
        Term {
            curvature,
            centre: -noise / curvature,
        }
    });
    let mut problem = BuiltIn::plain("two curvatures", space, kernel, vec![1.0; 2])?;
    // An analysis takes α and L from each tuple's extremes. Here the mean Hessian is known.
    let constants = &mut problem.analysis.constants;
    constants.strong_convexity = FLAT.midpoint(STEEP);
    constants.risk_smoothness = FLAT.midpoint(STEEP);
    Ok(problem)
}

/// For S₁: the noise has its largest size with chance p = 2/7, and is otherwise zero. A share 1 − p
/// of the range is then reached with chance p, and this p makes −log(p)/(1 − p)² nearly least.
pub(crate) fn rare_noise() -> Result<BuiltIn, Error> {
    const CURVATURE: f64 = 10.0;
    let points = vec![-1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    let space = crossed(&[points.len()])?;
    let kernel = Quadratic::scalar(CURVATURE, points);
    BuiltIn::new(
        "rare noise",
        space,
        kernel,
        0.0,
        Constraint::Ball(1.0),
        vec![1.0],
    )
}

/// For S₂ and S₃: the noise throws θ to either end of the ball at every step, so each increment is a
/// fair sign times its largest size.
pub(crate) fn loud_noise() -> Result<BuiltIn, Error> {
    let parabola = Parabola {
        noise: 100.0,
        ..Parabola::STEEP
    };
    let mut problem = parabola.in_unit_ball()?;
    problem.name = "loud noise";
    Ok(problem)
}
