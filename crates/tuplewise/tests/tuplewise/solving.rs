//! `solve`, on kernels whose minimum is known in closed form.

use std::ops::ControlFlow;

use tuplewise::{
    sgd::{Constraint, Kernel, Problem, Product, Sample, Stream},
    *,
};

use crate::support::{normal, refused};

const ROWS: usize = 60;
const L2: f64 = 0.01;

/// Half the squared distance from θ to the midpoint of a pair, times `stiffness`.
struct Midpoints {
    rows: Vec<[f64; 3]>,
    stiffness: f64,
}

impl Midpoints {
    /// As a packed 2 × 2 matrix, the rows' centre has a negative eigenvalue.
    fn new(stiffness: f64) -> Self {
        let mut stream = Stream::new(0);
        let row = |_| [2.0, 1.0, -3.0].map(|centre| centre + normal(&mut stream));
        let rows = (0..ROWS).map(row).collect();
        Self { rows, stiffness }
    }

    fn offset(&self, theta: &[f64], pair: &[usize]) -> [f64; 3] {
        let [a, b] = [self.rows[pair[0]], self.rows[pair[1]]];
        [0, 1, 2].map(|k| theta[k] - (a[k] + b[k]) / 2.0)
    }

    /// The objective is round, so its minimiser is the projection of the shrunken mean.
    fn minimum(&self, problem: &Problem<'_>) -> f64 {
        let shrinkage = self.stiffness / (self.stiffness + problem.l2());
        let mean = |k: usize| self.rows.iter().map(|row| row[k]).sum::<f64>() / ROWS as f64;
        let mut minimizer = [0, 1, 2].map(|k| shrinkage * mean(k));
        problem.constraint().project(&mut minimizer);
        problem.objective(&minimizer).unwrap()
    }
}

impl Kernel for Midpoints {
    fn dimension(&self) -> usize {
        3
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        let offset = self.offset(theta, pair);
        self.stiffness * offset.iter().map(|x| x * x).sum::<f64>() / 2.0
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        gradient.copy_from_slice(&self.offset(theta, pair).map(|x| self.stiffness * x));
    }
}

/// Huber's loss of θ less the sum of a pair's numbers. Far from them it has no curvature, and its
/// slope is at most 1.
struct Huber {
    centre: f64,
}

impl Huber {
    /// The rows lie evenly on both sides of the centre, so it is the minimiser without a penalty.
    fn residual(&self, theta: &[f64], pair: &[usize]) -> f64 {
        let offset = |row: usize| [0.25, -0.25][row % 2];
        theta[0] - self.centre - offset(pair[0]) - offset(pair[1])
    }

    /// Near the centre the risk is (θ − centre)²/2 and a constant.
    fn minimum(&self, problem: &Problem<'_>) -> f64 {
        let minimizer = self.centre / (1.0 + problem.l2());
        assert!((minimizer - self.centre).abs() <= 0.5);
        problem.objective(&[minimizer]).unwrap()
    }
}

impl Kernel for Huber {
    fn dimension(&self) -> usize {
        1
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        let size = self.residual(theta, pair).abs();
        size.min(1.0) * (size - size.min(1.0) / 2.0)
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        gradient[0] = self.residual(theta, pair).clamp(-1.0, 1.0);
    }
}

fn pairs(rows: usize) -> Product {
    Product::new([Sample::new(0..rows, 2)]).unwrap()
}

fn penalised<'a>(space: &'a Product, kernel: &'a dyn Kernel, l2: f64) -> Problem<'a> {
    Problem::new(space, kernel).unwrap().with_l2(l2).unwrap()
}

/// The solution's bound, if it has one, covers its true gap, up to the rounding of the two objectives.
#[track_caller]
fn assert_covered(solution: &Solution, problem: &Problem<'_>, minimum: f64) {
    let gap = problem.objective(&solution.theta).unwrap() - minimum;
    let bound = solution.certificate.gap_bound.unwrap_or(f64::INFINITY);
    assert!(gap <= bound + 1e-13 * minimum, "{gap} over {bound}");
}

#[test]
fn any_kernel_is_certified_under_each_constraint_scale_and_schedule() {
    let space = pairs(ROWS);
    let constraints = [
        Constraint::None,
        Constraint::Ball(1.0),
        Constraint::Ball(100.0),
        Constraint::PositiveSemidefinite,
    ];
    for stiffness in [1e-3, 1.0, 1e3] {
        let kernel = Midpoints::new(stiffness);
        for constraint in constraints {
            let problem = penalised(&space, &kernel, L2 * stiffness)
                .with_constraint(constraint)
                .unwrap();
            for schedule in [None, Some(Polynomial::default())] {
                let tolerance = 1e-3 * stiffness;
                let options = SolveOptions::default()
                    .with_polynomial(schedule)
                    .with_tolerance(tolerance);
                let solution = solve(&problem, &options).unwrap();

                assert_eq!(solution.ending, Ending::Certified, "{constraint:?}");
                assert!(solution.certificate.gap_bound.unwrap() <= tolerance);
                assert_covered(&solution, &problem, kernel.minimum(&problem));
            }
        }
    }
}

/// On a round objective the bound is the gap times the whole curvature over the penalty's.
#[test]
fn the_bound_is_no_lower_than_strong_convexity_proves() {
    let space = pairs(ROWS);
    let kernel = Midpoints::new(0.25);
    let problem = penalised(&space, &kernel, 1.0);
    let options = SolveOptions::default().with_polynomial(Polynomial::default().with_steps(1));
    let solution = solve(&problem, &options).unwrap();

    let gap = solution.objective - kernel.minimum(&problem);
    let bound = solution.certificate.gap_bound.unwrap();
    approx::assert_relative_eq!(bound, 1.25 * gap, max_relative = 1e-9);
}

#[test]
fn a_token_penalty_certifies_nothing_false_under_a_constraint() {
    let space = pairs(ROWS);
    let kernel = Midpoints::new(1.0);
    let options = SolveOptions::default().with_max_tuples(16);
    for constraint in [Constraint::Ball(1.0), Constraint::PositiveSemidefinite] {
        for l2 in [1e-12, 1e-18, 1e-30, 1e-34, 1e-155, 1e-300] {
            let problem = penalised(&space, &kernel, l2)
                .with_constraint(constraint)
                .unwrap();
            assert_covered(
                &solve(&problem, &options).unwrap(),
                &problem,
                kernel.minimum(&problem),
            );
        }
    }
}

#[test]
fn a_start_without_curvature_does_not_mislead_the_step_size() {
    let space = pairs(ROWS);
    let kernel = Huber { centre: 40.0 };
    let problem = penalised(&space, &kernel, 1e-4);
    let solution = solve(&problem, &SolveOptions::default()).unwrap();
    assert_eq!(solution.ending, Ending::Certified);
    assert_covered(&solution, &problem, kernel.minimum(&problem));

    // The paper's schedule has no line search to save it, so its first step must be a descent.
    let options = SolveOptions::default().with_polynomial(Polynomial::default().with_steps(1));
    let after_one_step = solve(&problem, &options).unwrap().objective;
    assert!(after_one_step < problem.objective(&[0.0]).unwrap());
}

/// Without its allowance for sampling, the bound would be under the exact one half of the time.
/// With it, that happens in any of these runs with probability at most 2e-5.
#[test]
fn a_sampled_bound_is_over_the_one_from_the_exact_gradient() {
    let space = pairs(ROWS);
    let kernel = Huber { centre: 0.8 };
    let problem = penalised(&space, &kernel, 1.0);
    let options = SolveOptions::default()
        .with_polynomial(Polynomial::default().with_steps(1))
        .with_gradient_bound(1.0)
        .with_delta(1e-6);
    for seed in 0..20 {
        let sampled = solve(&problem, &options.clone().with_seed(seed)).unwrap();
        let exact = certify(&problem, &sampled.theta, options.tolerance).unwrap();
        assert!(sampled.certificate.gap_bound.unwrap() >= exact.gap_bound.unwrap());
    }
}

#[test]
fn a_bound_on_the_gradients_gives_a_sampled_certificate_and_is_checked() {
    let space = pairs(ROWS);
    let kernel = Huber { centre: 0.8 };
    let problem = penalised(&space, &kernel, 1.0);
    let options = SolveOptions::default().with_tolerance(1e-3);

    let solution = solve(&problem, &options.clone().with_gradient_bound(1.0)).unwrap();
    assert_eq!(solution.ending, Ending::Certified);
    assert_eq!(solution.certificate.method, Method::SampledGradient);
    assert!(!solution.objective_is_exact);
    assert_covered(&solution, &problem, kernel.minimum(&problem));

    refused(solve(&problem, &options.with_gradient_bound(0.1)), &["0.1"]);
}

#[test]
fn each_limit_has_its_own_ending_and_still_a_true_bound() {
    let space = pairs(ROWS);
    let kernel = Midpoints::new(1.0);
    let problem = penalised(&space, &kernel, L2);
    let exacting = SolveOptions::default().with_tolerance(1e-300);
    let three_steps = Polynomial::default().with_steps(3);

    let budget = solve(&problem, &exacting.clone().with_max_tuples(32));
    let steps = solve(&problem, &exacting.clone().with_polynomial(three_steps));
    let interrupted = solve_observed(&problem, &exacting, |_| ControlFlow::Break(()));
    for (solution, ending) in [
        (budget, Ending::Budget),
        (steps, Ending::Steps),
        (interrupted, Ending::Interrupted),
        (solve(&problem, &exacting), Ending::Stalled),
    ] {
        let solution = solution.unwrap();
        assert_eq!(solution.ending, ending);
        assert!(!solution.certificate.reached && solution.certificate.gap_bound.is_some());
        assert_covered(&solution, &problem, kernel.minimum(&problem));
    }
}

#[test]
fn without_a_penalty_a_run_settles_and_claims_no_bound() {
    let space = pairs(ROWS);
    let kernel = Midpoints::new(1.0);
    let problem = penalised(&space, &kernel, 0.0);
    let options = SolveOptions::default();
    let solution = solve(&problem, &options).unwrap();
    assert_eq!(solution.ending, Ending::Settled);
    assert_eq!(solution.certificate.gap_bound, None);
    assert!(solution.objective - kernel.minimum(&problem) <= options.tolerance);
}

/// Any gain is within this tolerance, so only the epoch's being cut short keeps it from counting.
#[test]
fn the_gain_of_an_epoch_that_the_budget_cut_short_settles_nothing() {
    let space = pairs(ROWS);
    let kernel = Midpoints::new(1.0);
    let options = SolveOptions::default()
        .with_tolerance(1e9)
        .with_max_tuples(16);
    let solution = solve(&penalised(&space, &kernel, 0.0), &options);
    assert_eq!(solution.unwrap().ending, Ending::Budget);
}

/// A kernel whose gradient has the wrong sign, so that every step climbs.
struct Uphill(Midpoints);

impl Kernel for Uphill {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        self.0.value(theta, pair)
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        gradient.copy_from_slice(&self.0.offset(theta, pair).map(|x| -x));
    }
}

#[test]
fn a_run_that_never_gains_has_stalled_and_not_settled() {
    let space = pairs(ROWS);
    let kernel = Uphill(Midpoints::new(1.0));
    let solution = solve(&penalised(&space, &kernel, 0.0), &SolveOptions::default());
    assert_eq!(solution.unwrap().ending, Ending::Stalled);
}

#[test]
fn one_seed_gives_one_solution() {
    let space = pairs(ROWS);
    let kernel = Huber { centre: 3.0 };
    let problem = penalised(&space, &kernel, L2);
    let run = |seed| solve(&problem, &SolveOptions::default().with_seed(seed)).unwrap();
    assert_eq!(run(1), run(1));
    assert_ne!(run(1).theta, run(2).theta);
}

#[test]
fn what_cannot_be_solved_is_refused_by_the_name_of_its_option() {
    let space = pairs(ROWS);
    let options = SolveOptions::default();
    let kernel = Huber { centre: 0.0 };
    let problem = penalised(&space, &kernel, L2);
    for start in [vec![0.0, 0.0], vec![f64::NAN]] {
        let options = options.clone().with_start(start);
        refused(solve(&problem, &options), &["`start`", "must be finite"]);
    }

    let broken = Huber { centre: f64::NAN };
    let problem = penalised(&space, &broken, L2);
    refused(solve(&problem, &options), &["`start`", "NaN"]);

    let vast = pairs(100_000);
    let problem = penalised(&vast, &kernel, L2);
    refused(
        solve(&problem, &options),
        &["`gradient_bound`", "4999950000"],
    );
}
