//! Certificates from the gradient and the penalty alone, for any convex kernel on any space.

use tuplewise_core::{Constraint, Problem, Stream};

use super::{Certificate, Method};
use crate::{
    Error,
    error::require,
    numeric::{add_scaled, dot, in_lanes, norm, plus},
};

/// gᵀ(θ − θ⁺) − (λ/2)‖θ − θ⁺‖², with θ⁺ the projection of θ − g/λ: the most by which the
/// quadratic lower model falls. Without a constraint it is ‖g‖²/(2λ). The true gradient is within
/// `error` of g, and then its θ⁺ is within `error`/λ of this one.
pub(super) fn bound(
    theta: &[f64],
    gradient: &[f64],
    error: f64,
    l2: f64,
    constraint: Constraint,
) -> f64 {
    if constraint == Constraint::None {
        return (norm(gradient) + error).powi(2) / (2.0 * l2);
    }
    let mut target = plus(theta, -l2.recip(), gradient);
    constraint.project(&mut target);
    let step = plus(theta, -1.0, &target);
    dot(gradient, &step) - 0.5 * l2 * dot(&step, &step) + error * (norm(&step) + error / l2)
}

/// Certifies a feasible `theta` for any problem whose kernel is convex, by visiting all its tuples.
///
/// # Errors
/// If `theta` has the wrong length or is not finite.
pub fn certify(problem: &Problem<'_>, theta: &[f64], tolerance: f64) -> Result<Certificate, Error> {
    let gap = bound(
        theta,
        &problem.gradient(theta)?,
        0.0,
        problem.l2(),
        problem.constraint(),
    );
    let certificate = if problem.l2() > 0.0 {
        Certificate::sure(gap, Method::StrongConvexity)
    } else {
        Certificate::NONE
    };
    Ok(certificate.against(tolerance))
}

/// As [`certify`], with probability 1 − δ, from about `tuples` fresh draws of `stream`.
///
/// `gradient_bound` must bound the norm of every tuple's gradient at `theta`. Someone who looks
/// more than once must share δ among the looks.
///
/// # Errors
/// Unless 0 < δ < 1, `tuples` ≥ 1 and the bound is finite; or as [`certify`].
pub fn certify_by_sampling(
    problem: &Problem<'_>,
    theta: &[f64],
    tolerance: f64,
    gradient_bound: f64,
    (tuples, delta): (usize, f64),
    stream: &mut Stream,
) -> Result<Certificate, Error> {
    require(
        "delta",
        delta,
        "between 0 and 1",
        0.0 < delta && delta < 1.0,
    )?;
    require("max-tuples", tuples as f64, "at least 1", tuples > 0)?;
    problem.estimate(theta, 2, stream)?;
    let (seed, q) = (stream.below(u64::MAX), theta.len());
    let lanes = in_lanes(tuples, 1 << 10, |lane| {
        let (mut stream, mut tuple) = (
            Stream::numbered(seed, lane.start as u64),
            vec![0; problem.space().arity()],
        );
        let (mut sum, mut one, mut squares, mut longest) =
            (vec![0.0; q], vec![0.0; q], 0.0, 0.0f64);
        for _ in lane {
            problem.space().draw(&mut stream, &mut tuple);
            one.fill(0.0);
            problem.kernel().gradient(theta, &tuple, &mut one);
            add_scaled(&mut sum, 1.0, &one);
            (squares, longest) = (squares + dot(&one, &one), longest.max(norm(&one)));
        }
        (sum, squares, longest)
    });
    let (m, mut gradient) = (tuples as f64, plus(&vec![0.0; q], problem.l2(), theta));
    lanes
        .iter()
        .for_each(|lane| add_scaled(&mut gradient, m.recip(), &lane.0));
    if !(gradient_bound.is_finite() && lanes.iter().all(|lane| lane.2 <= gradient_bound)) {
        return Err(Error::Limit(format!(
            "a tuple's gradient is longer than the stated bound of {gradient_bound}"
        )));
    }

    // Half of δ bounds the second moment, by the lower tail of a sum of variables in [0, G²].
    let moment = lanes.iter().map(|lane| lane.1).sum::<f64>() / m;
    let slack = gradient_bound * ((2.0 / delta).ln() / (2.0 * m)).sqrt();
    let variance = (slack + (slack * slack + moment).sqrt()).powi(2);
    // The other half goes to Pinelis's inequality, 2e^−x, for centred vectors of norm at most 2G.
    let x = (4.0 / delta).ln();
    let linear = 2.0 * gradient_bound * x / (3.0 * m);
    let error = linear + (linear * linear + 2.0 * variance * x / m).sqrt();

    let gap = bound(theta, &gradient, error, problem.l2(), problem.constraint());
    let sampled = Certificate {
        confidence: 1.0 - delta,
        ..Certificate::sure(gap, Method::SampledGradient)
    };
    Ok(if problem.l2() > 0.0 && gap.is_finite() {
        sampled
    } else {
        Certificate::NONE
    }
    .against(tolerance))
}
