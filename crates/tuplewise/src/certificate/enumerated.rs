//! The bound from strong convexity for any kernel, whose gradient is summed tuple by tuple.

use tuplewise_core::{Problem, TupleSpace};

use super::{
    bound::{Certificate, Method},
    strong_convexity::{self, Gradient},
    trust::{require_convex, require_feasible},
};
use crate::{
    error::Error,
    linalg::{Rounded, add_scaled, rounding},
};

/// A kernel is handed as many tuples at once as have about this many numbers in their terms, which
/// fit in a cache.
const NUMBERS_AT_ONCE: usize = 1 << 14;

/// How many tuples a kernel is handed at once, if each has a term of this `length`.
pub(super) fn tuples_at_once(length: usize) -> usize {
    NUMBERS_AT_ONCE.div_ceil(length)
}

/// Visits the term of every tuple, with its weight. `write` gets the rows of some tuples, and zeros
/// for their terms.
fn for_each_term(
    space: &dyn TupleSpace,
    length: usize,
    write: impl Fn(&[usize], &mut [f64]),
    mut visit: impl FnMut(&[f64], f64),
) {
    let mut terms = Vec::new();
    let mut flush = |rows: &mut Vec<usize>| {
        terms.clear();
        terms.resize(rows.len() / space.arity() * length, 0.0);
        write(rows, &mut terms);
        for (term, tuple) in terms
            .chunks_exact(length)
            .zip(rows.chunks_exact(space.arity()))
        {
            visit(term, space.weight(tuple));
        }
        rows.clear();
    };
    let most_rows = tuples_at_once(length) * space.arity();
    let mut rows = Vec::new();
    space.for_each(&mut |tuple| {
        if rows.len() == most_rows {
            flush(&mut rows);
        }
        rows.extend_from_slice(tuple);
    });
    flush(&mut rows);
}

/// A mean over all of a problem's tuples, with the rounding of the sum.
///
/// The N tuples are added in blocks of √N, so that each passes through only 2√N roundings. The
/// weights are added in the same way, since the rounding of a space's own mass is not known.
pub(crate) fn mean_over_tuples(
    problem: &Problem<'_>,
    length: usize,
    write: impl Fn(&[usize], &mut [f64]),
) -> Rounded {
    let tuples = problem.space().count();
    let block_length = tuples.isqrt() as usize + 1;
    let mut total = vec![0.0; length];
    let mut sizes = vec![0.0; length];
    let mut block = vec![0.0; length];
    let mut in_block = 0;
    let mut mass = 0.0;
    let mut block_mass = 0.0;
    for_each_term(problem.space(), length, write, |term, weight| {
        for ((sum, size), entry) in block.iter_mut().zip(&mut sizes).zip(term) {
            *sum += weight * entry;
            *size += weight * entry.abs();
        }
        block_mass += weight;
        in_block += 1;
        if in_block == block_length {
            add_scaled(&mut total, 1.0, &block);
            block.fill(0.0);
            mass += std::mem::take(&mut block_mass);
            in_block = 0;
        }
    });
    add_scaled(&mut total, 1.0, &block);
    mass += block_mass;

    // Weights round as much again: in their own product, in that with a term, and in the mass.
    let passes = if problem.space().is_weighted() { 2 } else { 1 };
    let share = rounding(passes * (2 * block_length + 2)) / mass;
    Rounded {
        values: total.iter().map(|sum| sum / mass).collect(),
        errors: sizes.iter().map(|size| share * size).collect(),
    }
}

/// The gradient of the mean kernel, without the penalty.
pub(crate) fn loss_gradient(problem: &Problem<'_>, theta: &[f64]) -> Result<Rounded, Error> {
    let arity = problem.space().arity();
    let gradient = mean_over_tuples(problem, theta.len(), |rows, out| {
        problem.kernel().each_gradient(theta, rows, arity, out);
    });
    if !gradient.values.iter().all(|entry| entry.is_finite()) {
        let fault = "the kernel's gradient is not finite at a θ where its value is";
        return Err(Error::Kernel(fault.into()));
    }
    Ok(gradient)
}

/// The certificate for a `gradient` that was summed over all the problem's tuples.
pub(crate) fn from_gradient(
    problem: &Problem<'_>,
    theta: &[f64],
    gradient: &Rounded,
) -> Certificate {
    let gradient = Gradient {
        computed: gradient,
        error: problem.kernel().rounding(theta).gradient,
    };
    let gap = strong_convexity::gap(theta, gradient, problem.l2(), problem.constraint());
    Certificate::sure(gap, Method::StrongConvexity).for_kernel(problem.kernel())
}

/// Certifies a feasible `theta` for any problem whose kernel is convex, by visiting all its tuples.
///
/// A kernel of your own is [probed](tuplewise_core::check_convexity), and the certificate says that
/// it [assumes](Certificate::assumes_kernel) the rest.
///
/// # Errors
/// If `theta` has the wrong length, is not finite or is outside the constraint; if the kernel is
/// not finite there; or if the probe finds that it is not convex.
pub fn certify(problem: &Problem<'_>, theta: &[f64], tolerance: f64) -> Result<Certificate, Error> {
    require_feasible(problem, theta, problem.objective(theta)?)?;
    require_convex(problem, theta)?;
    let gradient = loss_gradient(problem, theta)?.plus(problem.l2(), theta);
    Ok(from_gradient(problem, theta, &gradient).against(tolerance))
}
