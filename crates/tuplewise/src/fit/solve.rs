//! From a problem with any kernel to a certified point.

use std::ops::ControlFlow;

use tuplewise_core::Problem;

use super::{
    any_kernel::AnyKernel,
    auto::Auto,
    driver::drive,
    landscape::Landscape,
    options::SolveOptions,
    polynomial::{self, Decaying},
    run::{Monitor, Progress, Run},
    solution::{Solution, Solved},
};
use crate::{certificate::require_convex, error::Error};

/// Trains any kernel by SGD, by default until its certificate is within the tolerance.
///
/// The certificate needs a penalty. Each one visits all the tuples, unless the options have a
/// [`gradient_bound`](SolveOptions::gradient_bound). A kernel of your own is
/// [probed](crate::sgd::check_convexity) around the start and the end, and the certificate says
/// that it [assumes](crate::Certificate::assumes_kernel) the rest. Without a penalty any kernel is trained.
///
/// ```
/// use tuplewise::sgd::{Kernel, Problem, Product, Sample};
/// use tuplewise::{Ending, SolveOptions, solve};
///
/// /// Without a penalty it is least at the sample variance.
/// struct Variance(Vec<f64>);
///
/// impl Variance {
///     fn residual(&self, theta: &[f64], pair: &[usize]) -> f64 {
///         theta[0] - (self.0[pair[0]] - self.0[pair[1]]).powi(2) / 2.0
///     }
/// }
///
/// impl Kernel for Variance {
///     fn dimension(&self) -> usize {
///         1
///     }
///     fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
///         self.residual(theta, pair).powi(2) / 2.0
///     }
///     fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
///         gradient[0] = self.residual(theta, pair);
///     }
/// }
///
/// let kernel = Variance(vec![1.0, 3.0, 5.0]);
/// let pairs = Product::new([Sample::new(0..3, 2)])?;
/// let problem = Problem::new(&pairs, &kernel)?.with_l2(1e-6)?;
///
/// let solution = solve(&problem, &SolveOptions::default())?;
/// assert_eq!(solution.ending, Ending::Certified);
/// assert!((solution.theta[0] - 4.0).abs() < 1e-3);
/// # Ok::<(), tuplewise::Error>(())
/// ```
///
/// # Errors
/// If an option is out of range; if there are over 2^30 tuples and no bound on their gradients, or a
/// gradient is found to pass that bound; if the kernel is not finite at the start, or is found not to
/// be convex; or if SGD diverges.
/// A missed tolerance is no error: see [`Solution::ending`].
pub fn solve(problem: &Problem<'_>, options: &SolveOptions) -> Result<Solution, Error> {
    solve_observed(problem, options, |_| ControlFlow::Continue(()))
}

/// As [`solve`], calling `observer` many times a second while SGD runs. If it breaks, the point so
/// far is certified and returned.
///
/// # Errors
/// As [`solve`].
pub fn solve_observed(
    problem: &Problem<'_>,
    options: &SolveOptions,
    mut observer: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Solution, Error> {
    options.check()?;
    let landscape = AnyKernel::new(*problem, options.gradient_bound)?;
    let start = feasible_start(problem, options)?;
    let mut monitor = Monitor::new(&mut observer);
    let mut run = Run::new(options, &mut monitor, landscape.cost());

    let first = landscape.first_point(start)?;
    require_convex(problem, &first.theta)?;
    let stop = match (&options.polynomial, landscape.sums()) {
        (None, Some(sums)) => {
            run.record(&first);
            drive(
                Auto::new(&landscape, sums, first, &mut run)?,
                problem.l2(),
                &mut run,
            )?
        }
        (_, sums) => {
            let settings = polynomial::settings(&landscape, &first.theta, options)?;
            let schedule = Decaying::new(&landscape, sums, settings, first, &mut run)?;
            drive(schedule, problem.l2(), &mut run)?
        }
    };
    require_convex(problem, &stop.position.point.theta)?;
    Ok(Solved::new(stop, run, landscape.sums().is_some()).solution)
}

fn feasible_start(problem: &Problem<'_>, options: &SolveOptions) -> Result<Vec<f64>, Error> {
    let dimension = problem.dimension();
    let mut start = options
        .start
        .clone()
        .unwrap_or_else(|| vec![0.0; dimension]);
    if start.len() != dimension || !start.iter().all(|x| x.is_finite()) {
        let fault = format!("must be finite, and of the kernel's dimension, {dimension}");
        return Err(Error::option("start", fault));
    }
    problem.constraint().project(&mut start);
    Ok(start)
}
