//! A kernel, a tuple space and an observer of one's own.

use std::ops::ControlFlow;

use tuplewise::{
    Analysis, Averaging, Error, Loss, Method, Sampler, certify, certify_by_sampling,
    sgd::{
        Constraint, Curvature, DenseRows, Kernel, Observer, PairKernel, Problem, Product, Sample,
        Schedule, Settings, Sgd, Stream, TupleSpace, replicate,
    },
};
use tuplewise_verification::{Findings, Study, Verdict};

/// (θ − x_i + x_j)²/2.
struct Shift(Vec<f64>);

impl Kernel for Shift {
    fn dimension(&self) -> usize {
        1
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        (theta[0] - self.0[pair[0]] + self.0[pair[1]]).powi(2) / 2.0
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        gradient[0] = theta[0] - self.0[pair[0]] + self.0[pair[1]];
    }
}

impl Curvature for Shift {
    fn hessian(&self, _: &[f64], _: &[usize], hessian: &mut [f64]) {
        hessian[0] = 1.0;
    }

    fn smoothness(&self, _: &[usize]) -> f64 {
        1.0
    }

    fn convexity(&self, _: &[usize]) -> f64 {
        1.0
    }
}

/// Each of this many rows but the first, with the row before it.
struct Successive(usize);

impl TupleSpace for Successive {
    fn arity(&self) -> usize {
        2
    }

    fn count(&self) -> u128 {
        self.0 as u128 - 1
    }

    fn row_bound(&self) -> usize {
        self.0
    }

    fn nth(&self, index: u128, pair: &mut [usize]) {
        pair.copy_from_slice(&[index as usize + 1, index as usize]);
    }
}

struct StopAt(u64);

impl Observer for StopAt {
    fn after_step(&mut self, sgd: &Sgd<'_>) -> ControlFlow<()> {
        if sgd.steps() < self.0 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}

#[test]
fn a_kernel_of_ones_own_is_trained_certified_and_studied() -> Result<(), Error> {
    // The mean difference is 2, so with λ = 1 the minimiser is 1.
    let kernel = Shift(vec![0.0, 1.0, 4.0, 6.0]);
    let space = Successive(4);
    let ball = Constraint::Ball(3.0);
    let problem = Problem::new(&space, &kernel)?
        .with_l2(1.0)?
        .with_constraint(ball)?;
    let analysis = Analysis::by_enumeration(&space, &kernel, 1.0, ball, &[0.0])?;
    assert!((analysis.minimizer[0] - 1.0).abs() < 1e-12);

    let settings = Settings::new(Schedule::polynomial(0.5, 0.75, 0.0)?)
        .with_sampler(Sampler::Incomplete)
        .with_batch(4)
        .with_averaging(Averaging::Weighted);
    let mut sgd = Sgd::new(problem, &settings, &[0.0], Stream::new(0))?;
    sgd.run_observed(1_000_000, &mut StopAt(5_000))?;
    assert_eq!((sgd.steps(), sgd.tuples_drawn()), (5_000, 20_000));

    let theta = sgd.solution();
    let gap = problem.objective(&theta)? - analysis.minimum;
    let exact = certify(&problem, &theta, 1e-2)?;
    let mut stream = Stream::numbered(0, 1);
    let sampled = certify_by_sampling(&problem, &theta, 1e-2, 6.0, (100_000, 0.05), &mut stream)?;
    assert_eq!(
        (exact.method, sampled.method),
        (Method::StrongConvexity, Method::SampledGradient)
    );
    assert!(exact.reached && exact.gap_bound >= Some(gap) && sampled.confidence == 0.95);

    let mut study = Study::new(problem, &analysis, &[0.0]);
    study.polynomial.steps = Some(256);
    study.batch = 2;
    study.runs = 50;
    study.delta = 0.1;
    study.seed = 1;
    let Findings {
        outcomes,
        measurements,
        hypotheses,
        vacuous,
        ..
    } = study.run()?;
    assert_eq!(
        (outcomes[0].id, outcomes[0].verdict),
        ("mean-bounds", Verdict::Holds)
    );
    assert!(measurements.last().unwrap().steps == 256 && hypotheses[0].holds && !vacuous);
    Ok(())
}

#[test]
fn the_built_in_kernel_runs_in_replicates() -> Result<(), Error> {
    let rows = DenseRows::<f64>::from_values(&[2.0, 1.0, 0.0, -1.0], 1)?;
    let pairs = Product::new([Sample::new(0..2, 1), Sample::new(2..4, 1)])?;
    let kernel = PairKernel::new(&rows, Loss::SquaredHinge);
    let problem = Problem::new(&pairs, &kernel)?;
    let settings = Settings::new(Schedule::constant(0.05)?);
    let risks: Vec<f64> = replicate(3, 0, |stream| {
        let mut sgd = Sgd::new(problem, &settings, &[0.0], stream)?;
        sgd.run(100)?;
        problem.objective(&sgd.theta())
    })?;
    assert!(risks.len() == 3 && risks.iter().all(|&risk| risk < 0.01));
    Ok(())
}
