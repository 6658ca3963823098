//! A numerical test that a kernel lies above its tangents.

use std::fmt;

use super::probe::{Probe, gradient};
use crate::{Error, Kernel, Problem, Stream};

/// A kernel may be computed carelessly, even in `f32`. So a tangent refutes it only if it is too
/// high by this share of the numbers compared, and by this much besides.
const RELATIVE_NOISE: f64 = 1e-5;
const ABSOLUTE_NOISE: f64 = 1e-10;
/// A value may be what cancellation leaves of larger terms. This share of them is noise too, where
/// Σ|g_k·θ_k| and the value at θ = 0 stand for their size.
const CANCELLATION: f64 = 1e-6;
/// Where no fit goes, a formula may lose nearly all its digits: −log(1 − p) is off by 4% as p
/// rounds to 1 in `f32`. So this share of how far the kernel has risen from θ is noise as well.
const FAR_NOISE: f64 = 0.1;

/// Proof that a kernel is not convex, or that its gradient is not the derivative of its value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NotConvex {
    /// The tuple.
    pub tuple: Vec<usize>,
    /// The θ at which the tangent is taken.
    pub from: Vec<f64>,
    /// The θ at which the kernel is under it.
    pub to: Vec<f64>,
    /// The tangent's height there.
    pub tangent: f64,
    /// The kernel's value there.
    pub value: f64,
}

impl fmt::Display for NotConvex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the kernel is not convex, or its gradient is wrong: on the tuple {:?} it falls to \
             {:.6e} where one of its tangents is at {:.6e}; a loss that is clipped is not convex",
            self.tuple, self.value, self.tangent
        )
    }
}

/// Looks for a tangent that passes above a problem's kernel. It tries `tuples` random tuples, each
/// between two points within the constraint, from 1e-9 to 1e6 away from `theta`.
///
/// Finding none proves nothing. Points where the kernel is not finite are passed over.
///
/// # Errors
/// If `theta` has the wrong length or is not finite, or `tuples` is 0.
pub fn check_convexity(
    problem: Problem<'_>,
    theta: &[f64],
    tuples: usize,
    stream: &mut Stream,
) -> Result<Option<NotConvex>, Error> {
    let mut probe = Probe::new(problem, theta, tuples, stream)?;
    Ok((0..tuples).find_map(|_| {
        let tuple = probe.tuple();
        let term = Term {
            kernel: problem.kernel(),
            tuple: &tuple,
            theta,
        };
        let first = term.at(probe.point_near(theta));
        let second = term.at(probe.point_near(&first.point));
        term.under_its_tangent(&first, &second)
            .or_else(|| term.under_its_tangent(&second, &first))
    }))
}

/// The kernel of one tuple, and the θ around which it is probed.
struct Term<'a> {
    kernel: &'a dyn Kernel,
    tuple: &'a [usize],
    theta: &'a [f64],
}

/// A term's value and gradient at a point.
struct Tangent {
    point: Vec<f64>,
    value: f64,
    slopes: Vec<f64>,
}

impl Term<'_> {
    fn at(&self, point: Vec<f64>) -> Tangent {
        Tangent {
            value: self.kernel.value(&point, self.tuple),
            slopes: gradient(self.kernel, &point, self.tuple),
            point,
        }
    }

    fn under_its_tangent(&self, from: &Tangent, to: &Tangent) -> Option<NotConvex> {
        let mut tangent = from.value;
        let mut noise = ABSOLUTE_NOISE + RELATIVE_NOISE * (from.value.abs() + to.value.abs());
        for (slope, (old, new)) in from.slopes.iter().zip(from.point.iter().zip(&to.point)) {
            let rise = slope * (new - old);
            tangent += rise;
            noise += RELATIVE_NOISE * rise.abs() + CANCELLATION * (slope * old).abs();
        }
        // Anything that is not finite at either end makes the noise so, and the comparison false.
        let excess = tangent - to.value - noise;
        let is_refuted = excess > 0.0 && excess > self.further_noise(from.value.max(to.value));
        is_refuted.then(|| NotConvex {
            tuple: self.tuple.to_vec(),
            from: from.point.clone(),
            to: to.point.clone(),
            tangent,
            value: to.value,
        })
    }

    /// The noise in a value that only two more calls of the kernel show.
    fn further_noise(&self, value: f64) -> f64 {
        let risen = (value - self.kernel.value(self.theta, self.tuple)).max(0.0);
        let at_origin = self.kernel.value(&vec![0.0; self.theta.len()], self.tuple);
        let cancelled = if at_origin.is_finite() {
            at_origin.abs()
        } else {
            0.0
        };
        CANCELLATION * cancelled + FAR_NOISE * risen
    }
}
