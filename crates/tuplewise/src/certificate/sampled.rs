//! The bound from strong convexity, where the gradient is estimated from m fresh tuples.

use tuplewise_core::{Problem, Stream};

use super::{
    bound::{Certificate, Method},
    enumerated::tuples_at_once,
    strong_convexity::{self, Gradient},
    trust::{require_convex, require_feasible},
};
use crate::{
    error::{Error, require, require_some, shown},
    linalg::{Rounded, add_scaled, at_most, dot, in_lanes, norm, rounding},
};

/// The fewest tuples that are worth a thread.
const GRAIN: usize = 1 << 10;
/// The roundings in the formulas for v and for the error, where a logarithm counts 8.
const FORMULA_STEPS: usize = 48;

/// As [`certify`](crate::certify), with probability 1 − δ, from `tuples` fresh draws of
/// `stream`.
///
/// `gradient_bound` must bound the norm of every tuple's gradient at `theta`. Only those that are
/// drawn can be checked. Someone who looks more than once must share δ among the looks.
///
/// # Errors
/// Unless 0 < δ < 1, `tuples` ≥ 1, the bound is finite and the tuples are not weighted; or as
/// [`certify`](crate::certify).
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
    require_some("max-tuples", tuples as u64)?;
    // The least estimate there is checks θ, before any kernel reads it.
    require_feasible(problem, theta, problem.estimate(theta, 2, stream)?.value)?;
    require_convex(problem, theta)?;
    Ok(look(problem, theta, gradient_bound, (tuples, delta), stream)?.against(tolerance))
}

/// The kernel's gradients are drawn as it computes them, so their mean is within its own rounding
/// of the true gradient.
fn look(
    problem: &Problem<'_>,
    theta: &[f64],
    gradient_bound: f64,
    (tuples, delta): (usize, f64),
    stream: &mut Stream,
) -> Result<Certificate, Error> {
    if problem.space().is_weighted() {
        let problem = "does not apply to weighted tuples, whose chances of a draw are rounded";
        return Err(Error::option("gradient-bound", problem));
    }
    let sample = Draws::draw(problem, theta, tuples, stream);
    let kernel_error = problem.kernel().rounding(theta).gradient;
    let longest = at_most(gradient_bound + kernel_error, theta.len());
    if !(gradient_bound.is_finite() && sample.longest <= longest) {
        return Err(Error::Limit(format!(
            "a tuple's gradient is longer than the stated bound of {}",
            shown(gradient_bound)
        )));
    }
    let steps = tuples + theta.len() + FORMULA_STEPS;
    let second_moment = second_moment_bound(sample.mean_square, longest, tuples as f64, delta);
    let sampling_error = error_bound(second_moment, longest, tuples as f64, delta);
    let gradient = Gradient {
        computed: &sample.gradient.plus(problem.l2(), theta),
        error: at_most(sampling_error, steps) + kernel_error,
    };
    let gap = strong_convexity::gap(theta, gradient, problem.l2(), problem.constraint());
    Ok(Certificate::sure(gap, Method::SampledGradient)
        .failing_with(delta)
        .for_kernel(problem.kernel()))
}

/// v, with √v = s + √(s² + v̂) and s = G√(log(2/δ)/(2m)). By Chernoff's lower tail for variables in
/// [0, G²], it fails to bound the true mean squared norm with probability at most δ/2.
fn second_moment_bound(mean_square: f64, gradient_bound: f64, tuples: f64, delta: f64) -> f64 {
    let slack = gradient_bound * ((2.0 / delta).ln() / (2.0 * tuples)).sqrt();
    (slack + (slack * slack + mean_square).sqrt()).powi(2)
}

/// b + √(b² + 2vx/m), with x = log(4/δ) and b = 2Gx/(3m). By Pinelis's inequality for centred
/// vectors of norm at most 2G, it fails to bound the error with probability at most 2e^−x = δ/2.
fn error_bound(second_moment: f64, gradient_bound: f64, tuples: f64, delta: f64) -> f64 {
    let exponent = (4.0 / delta).ln();
    let linear = 2.0 * gradient_bound * exponent / (3.0 * tuples);
    linear + (linear * linear + 2.0 * second_moment * exponent / tuples).sqrt()
}

/// What the fresh tuples show.
struct Draws {
    /// The mean of their gradients.
    gradient: Rounded,
    /// v̂, the mean of their squared norms.
    mean_square: f64,
    /// The largest of their norms.
    longest: f64,
}

/// The totals of one lane's tuples.
struct Totals {
    gradient: Vec<f64>,
    squares: f64,
    longest: f64,
}

impl Draws {
    fn draw(problem: &Problem<'_>, theta: &[f64], tuples: usize, stream: &mut Stream) -> Self {
        let seed = stream.below(u64::MAX);
        let lanes = in_lanes(tuples, GRAIN, |lane| {
            let stream = Stream::numbered(seed, lane.start as u64);
            Totals::draw(problem, theta, lane.len(), stream)
        });
        let mut values = vec![0.0; theta.len()];
        for lane in &lanes {
            add_scaled(&mut values, (tuples as f64).recip(), &lane.gradient);
        }
        let longest = lanes.iter().map(|lane| lane.longest).fold(0.0, f64::max);
        // No entry of any gradient is larger than the longest.
        let errors = vec![rounding(tuples + 3) * longest; theta.len()];
        Self {
            gradient: Rounded { values, errors },
            mean_square: lanes.iter().map(|lane| lane.squares).sum::<f64>() / tuples as f64,
            longest,
        }
    }
}

impl Totals {
    fn draw(problem: &Problem<'_>, theta: &[f64], tuples: usize, mut stream: Stream) -> Self {
        let mut totals = Self {
            gradient: vec![0.0; theta.len()],
            squares: 0.0,
            longest: 0.0,
        };
        let arity = problem.space().arity();
        let at_once = tuples_at_once(theta.len());
        for done in (0..tuples).step_by(at_once) {
            let count = at_once.min(tuples - done);
            let mut rows = vec![0; count * arity];
            problem.space().draw(&mut stream, &mut rows);
            let mut gradients = vec![0.0; count * theta.len()];
            problem
                .kernel()
                .each_gradient(theta, &rows, arity, &mut gradients);
            for gradient in gradients.chunks_exact(theta.len()) {
                add_scaled(&mut totals.gradient, 1.0, gradient);
                totals.squares += dot(gradient, gradient);
                totals.longest = totals.longest.max(norm(gradient));
            }
        }
        totals
    }
}

/// Shares one δ among the sampled certificates of a run, so that all hold together.
pub(crate) struct Looks {
    delta: f64,
    is_single: bool,
    taken: f64,
}

impl Looks {
    /// `is_single` promises that there will be one look only.
    pub(crate) fn new(delta: f64, is_single: bool) -> Self {
        Self {
            delta,
            is_single,
            taken: 0.0,
        }
    }

    /// Look k gets δ/(k(k+1)), and these add up to δ. A single look gets it all.
    fn next_share(&mut self) -> f64 {
        self.taken += 1.0;
        if self.is_single {
            debug_assert_eq!(self.taken, 1.0, "a second look would reuse all of δ");
            self.delta
        } else {
            self.delta / (self.taken * (self.taken + 1.0))
        }
    }

    /// The next look's certificate, with the confidence of all the looks together.
    pub(crate) fn certify(
        &mut self,
        problem: &Problem<'_>,
        theta: &[f64],
        gradient_bound: f64,
        tuples: usize,
        stream: &mut Stream,
    ) -> Result<Certificate, Error> {
        let share = (tuples, self.next_share());
        let certificate = look(problem, theta, gradient_bound, share, stream)?;
        Ok(certificate.failing_with(self.delta))
    }
}
