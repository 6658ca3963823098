//! From an objective to a certified point: which schedule runs, and in what coordinates.

use std::ops::ControlFlow;

use tuplewise_core::{Region, Settings};

use super::{
    auto::Auto,
    driver::{Ending, Stop, drive},
    landscape::{Landscape, Sums},
    margins::{MarginSums, Margins, cost_of},
    newton::{Newton, Remote},
    options::SolveOptions,
    pilot,
    polish::polished,
    polynomial::{self, Decaying},
    projected::Projected,
    run::{Monitor, Progress, Run},
    solution::{Solution, Solved, Within},
    whole::Whole,
};
use crate::{
    error::Error,
    objective::{Objective, Point, Subspace},
    preprocess::Basis,
    task::Triplets,
};

/// The same driver and schedules as [`solve`](super::solve()), with the fast sums and the Hessians of
/// an objective.
pub(crate) fn solve_objective(
    objective: &Objective,
    start: Vec<f64>,
    options: &SolveOptions,
    monitor: &mut Monitor<'_>,
) -> Result<Solved, Error> {
    let mut run = Run::new(options, monitor, cost_of(objective));
    if options.polynomial.is_some() || !objective.is_exact() {
        let stop = run_polynomial_schedule(objective, start, &mut run)?;
        return Ok(Solved::new(stop, run, objective.is_exact()));
    }
    if let Some(subspace) = Subspace::of(objective) {
        return solve_by_way_of(subspace, objective, &start, run);
    }
    let first = begin(objective, start, &mut run)?;
    let is_whole = takes_whole_steps(objective, options);
    let stop = run_default_schedule(objective, first, is_whole, &mut run)?;
    Ok(Solved::new(stop, run, true))
}

/// Finds a point within the `subspace`, and then certifies it on the `objective` itself, with more
/// steps if that needs them. The two stages share the run, and so its budget.
fn solve_by_way_of(
    subspace: Subspace,
    objective: &Objective,
    start: &[f64],
    mut run: Run<'_, '_>,
) -> Result<Solved, Error> {
    let is_whole = takes_whole_steps(objective, run.options);
    let first = begin(&subspace.objective, subspace.coordinates(start), &mut run)?;
    let inner = run_default_schedule(&subspace.objective, first, is_whole, &mut run)?;

    let near = run.timed(|| objective.first_point(subspace.theta(&inner.position.point.theta)))?;
    run.record_again(&near);
    // A spent budget or Ctrl-C ends both stages, and without a penalty there is nothing to prove.
    let may_go_on =
        objective.l2 > 0.0 && matches!(inner.ending, Ending::Certified | Ending::Stalled);
    let stop = if may_go_on {
        run_default_schedule(objective, near, is_whole, &mut run)?
    } else {
        Stop::at(objective.require_exact()?, near, inner.ending, &mut run)
    };
    Ok(Solved {
        within: Some(Within {
            objective: subspace.objective,
            point: inner.position.point,
            derivatives: inner.position.derivatives,
        }),
        ..Solved::new(stop, run, true)
    })
}

fn run_polynomial_schedule(
    objective: &Objective,
    start: Vec<f64>,
    run: &mut Run<'_, '_>,
) -> Result<Stop, Error> {
    let kernel = objective.kernel();
    let landscape = Margins::new(objective, &*kernel)?;
    let sums = objective.exact().map(|exact| MarginSums { exact });
    let sums = sums.as_ref().map(|sums| sums as &dyn Sums);
    let first = run.timed(|| landscape.first_point(start))?;
    let settings = polynomial::settings(&landscape, &objective.start(), run.options)?;
    let schedule = Decaying::new(&landscape, sums, settings, first, run)?;
    drive(schedule, objective.l2, run)
}

/// The first point of the default schedule, and of its learning curve.
fn begin(objective: &Objective, start: Vec<f64>, run: &mut Run<'_, '_>) -> Result<Point, Error> {
    let first = run.timed(|| objective.first_point(start))?;
    let first = run.timed(|| objective.shrunk(first));
    run.record(&first);
    Ok(first)
}

/// On an objective with exact sums: by epochs of SGD, unless each step `is_whole`.
fn run_default_schedule(
    objective: &Objective,
    first: Point,
    is_whole: bool,
    run: &mut Run<'_, '_>,
) -> Result<Stop, Error> {
    let exact = objective.require_exact()?;
    if is_whole {
        return match objective.constraint.region() {
            Region::Cone => drive(Projected::new(exact, first, run), objective.l2, run),
            Region::Everywhere => drive(Whole::new(exact, first, run)?, objective.l2, run),
            Region::Ball { .. } => unreachable!("a ball takes sampled steps"),
        };
    }
    let kernel = objective.kernel();
    let landscape = Margins::new(objective, &*kernel)?;
    let sums = MarginSums { exact };
    let warm = pilot::improve(&landscape, &sums, first, run)?;
    let stop = drive(Auto::new(&landscape, &sums, warm, run)?, objective.l2, run)?;
    polished(&landscape, &sums, stop, run)
}

/// Newton's method on this many `remote` `rows`, of which the `objective` has a sample, from
/// that one's solution. The point that it returns has the scores of that sample.
pub(crate) fn solve_remotely(
    objective: &Objective,
    remote: &mut dyn Remote,
    rows: usize,
    start: Solution,
    options: &SolveOptions,
    monitor: &mut Monitor<'_>,
) -> Result<Solved, Error> {
    if monitor.is_interrupted {
        return Err(Error::Interrupted);
    }
    let mut run = Run::new(options, monitor, cost_of(objective));
    run.tuples = start.tuples_drawn;
    let schedule = Newton::new(objective, remote, rows, start.theta, &mut run)?;
    let mut stop = drive(schedule, objective.l2, &mut run)?;
    let point = &mut stop.position.point;
    point.scores = objective.checked_point(&point.theta)?.scores;
    run.steps += start.steps;
    Ok(Solved::new(stop, run, true))
}

/// Whether each step of a fit visits all the tuples. A batch or the paper's schedule asks for
/// sampled steps. So does a budget of tuples, except for a basis or a wide metric.
pub(crate) fn takes_whole_steps(objective: &Objective, options: &SolveOptions) -> bool {
    let asks_for_samples = options.batch.is_some() || options.max_tuples.is_some();
    let suits = match objective.constraint.region() {
        Region::Cone if objective.centre().is_some() => true,
        Region::Cone => {
            // Without a certificate, such steps would take a plateau for the minimum.
            objective.l2 > 0.0
                && objective.data.triplets == Triplets::Neighbours
                && !asks_for_samples
        }
        Region::Ball { .. } => false,
        Region::Everywhere if objective.basis() != Basis::Linear => options.batch.is_none(),
        Region::Everywhere => objective.is_wide_and_linear() && !asks_for_samples,
    };
    suits && options.polynomial.is_none()
}

/// The settings with which the polynomial schedule would run on an objective.
pub(crate) fn default_settings(
    objective: &Objective,
    options: &SolveOptions,
) -> Result<Settings, Error> {
    let kernel = objective.kernel();
    polynomial::settings(
        &Margins::new(objective, &*kernel)?,
        &objective.start(),
        options,
    )
}

impl Objective {
    /// Runs the schedule of a fit until it certifies `tolerance`, or ends for another reason.
    ///
    /// # Errors
    /// Unless `tolerance` is positive, or if SGD diverges.
    pub fn minimize(&self, tolerance: f64) -> Result<Solution, Error> {
        let options = SolveOptions::default().with_tolerance(tolerance);
        options.check()?;
        let mut go_on = |_: &Progress| ControlFlow::Continue(());
        let mut monitor = Monitor::new(&mut go_on);
        Ok(solve_objective(self, self.start(), &options, &mut monitor)?.solution)
    }

    /// The step size that the measured curvature at the start allows, for batches of `batch`.
    pub fn stable_step(&self, batch: usize) -> f64 {
        let kernel = self.kernel();
        // An objective's own kernel always suits its tuples.
        Margins::new(self, &*kernel).map_or(f64::NAN, |landscape| {
            polynomial::stable_step(&landscape, &self.start(), batch.max(1), 0)
        })
    }
}
