//! The training loop.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use proptest::prelude::*;
use tuplewise_core::*;

use crate::{kernels::any_loss, pairs, random_rows, random_vector, seeded};

const SAMPLERS: [Sampler; 4] = [
    Sampler::Incomplete,
    Sampler::Complete,
    Sampler::WithoutReplacement,
    Sampler::Bernoulli,
];

proptest! {
    #![proptest_config(seeded(100))]

    /// The reference draws each batch when it needs it, and takes the plain path.
    #[test]
    fn a_run_is_the_textbook_recursion(
        loss in any_loss(), sampler in 0..4usize, batch in 1..400usize, features in 1..12usize,
        decay in prop_oneof![Just(0.0), Just(0.75), Just(1.0), 0.5..1.0],
        radius in 0.05..2.0f64, weighted: bool, small: bool, seed: u64,
    ) {
        let batch = if small { batch % 3 + 1 } else { batch };
        let mut stream = Stream::new(seed);
        let (rows, space) = (random_rows::<f64>(45, features, &mut stream), pairs(20, 25));
        let kernel = PairKernel::new(&rows, loss);
        let problem = Problem::new(&space, &kernel)?.with_l2(0.3)?;
        let problem = problem.with_constraint(Constraint::Ball(radius))?;
        let settings = Settings::new(Schedule::polynomial(0.02, decay, 2.5)?)
            .with_sampler(SAMPLERS[sampler])
            .with_batch(batch)
            .with_averaging(if weighted { Averaging::Weighted } else { Averaging::Uniform });
        let mut theta = random_vector(features, 1.0, &mut stream);
        let mut sgd = Sgd::new(problem, &settings, &theta, stream.clone())?;

        let project = |theta: &mut [f64]| {
            let shrink = (radius / theta.iter().map(|x| x * x).sum::<f64>().sqrt()).min(1.0);
            theta.iter_mut().for_each(|x| *x *= shrink);
        };
        project(&mut theta);
        let mut batches = Batches::new(&space, settings.sampler, batch)?;
        let (mut sum, mut mass, mut drawn) = (vec![0.0; features], 0.0, 0);
        for t in 1..=if small { 700 } else { 40 } {
            let mut tuples = Vec::new();
            batches.append(&mut stream, &mut tuples);
            drawn += tuples.len() as u64 / 2;
            let mut gradient: Vec<f64> = theta.iter().map(|x| 0.3 * x).collect();
            let (weight, mut scratch) = (1.0 / batches.divisor(), Vec::new());
            let mut plain = Batch::new(&tuples, 2, &mut scratch);
            Plain(kernel).add_gradients(&theta, &mut plain, weight, &mut gradient);
            let step_size = 0.02 / (f64::from(t) + 2.5).powf(decay);
            theta.iter_mut().zip(&gradient).for_each(|(x, g)| *x -= step_size * g);
            project(&mut theta);
            let weight = if weighted { f64::from(t) } else { 1.0 };
            mass += weight;
            sum.iter_mut().zip(&theta).for_each(|(total, x)| *total += weight * x);

            sgd.step()?;
            prop_assert!(sgd.last_tuples().eq(tuples.chunks(2)));
        }
        sum.iter_mut().for_each(|total| *total /= mass);
        assert_relative_eq!(&sgd.theta()[..], &theta[..], epsilon = 1e-12);
        assert_relative_eq!(&sgd.solution()[..], &sum[..], epsilon = 1e-12);
        prop_assert_eq!(sgd.tuples_drawn(), drawn);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Penalties up to 1/γ and small balls make the lazy scale fold often.
    #[test]
    fn lazy_sparse_steps_are_the_dense_ones(
        loss in any_loss(), sampler in 0..4usize, batch in 1..9usize, steps in 1..400u64,
        l2 in prop_oneof![Just(0.0), Just(50.0), 0.0..30.0], radius in prop::option::of(0.01..2.0),
        averaging in prop::sample::select(&[Averaging::None, Averaging::Uniform, Averaging::Weighted]),
        anchored: bool, seed: u64,
    ) {
        let mut stream = Stream::new(seed);
        let (mut rows, space) = (SparseRows::new(30)?, pairs(20, 25));
        for _ in 0..45 {
            let entry = |_| (stream.below(30) as usize, 2.0 * stream.unit() - 1.0);
            rows.push(&(0..rows.rows() % 5).map(entry).collect::<Vec<_>>())?;
        }
        let [start, anchor, mean] = [(); 3].map(|()| random_vector(30, 1.0, &mut stream));
        let kernel = SparsePairKernel::new(&rows, loss);
        let variate = ControlVariate::new(&kernel, &anchor, &mean)?;
        let kernels: [&dyn Kernel; 2] =
            if anchored { [&variate, &Plain(variate)] } else { [&kernel, &Plain(kernel)] };
        let settings = Settings::new(Schedule::polynomial(0.02, 0.3, 0.0)?)
            .with_sampler(SAMPLERS[sampler])
            .with_batch(batch)
            .with_averaging(averaging);
        let [lazy, dense] = kernels.map(|kernel| {
            let problem = Problem::new(&space, kernel).unwrap().with_l2(l2).unwrap();
            let problem = problem.with_constraint(radius.map_or(Constraint::None, Constraint::Ball));
            let mut sgd = Sgd::new(problem.unwrap(), &settings, &start, stream.clone()).unwrap();
            sgd.run(steps).unwrap();
            [sgd.theta(), sgd.solution()].concat()
        });
        assert_relative_eq!(&lazy[..], &dense[..], epsilon = 1e-10);
    }
}

/// Runs `test` on 60 × 70 pairs with five features, under the squared loss.
fn with_problem(test: impl FnOnce(Problem<'_>, Settings)) {
    let (rows, space) = (
        random_rows::<f64>(130, 5, &mut Stream::new(0)),
        pairs(60, 70),
    );
    let kernel = PairKernel::new(&rows, Loss::Squared);
    test(
        Problem::new(&space, &kernel).unwrap(),
        Settings::new(Schedule::constant(0.01).unwrap()),
    );
}

#[test]
fn a_step_allocates_nothing() {
    with_problem(|problem, settings| {
        for (sampler, batch) in SAMPLERS
            .into_iter()
            .flat_map(|s| [1, 16, 1_000].map(|b| (s, b)))
        {
            let settings = settings.clone().with_sampler(sampler).with_batch(batch);
            let mut sgd = Sgd::new(problem, &settings, &[0.0; 5], Stream::new(0)).unwrap();
            sgd.step().unwrap();
            let used = allocation_counter::measure(|| sgd.run(2_000).unwrap());
            assert_eq!(used.count_total, 0, "{sampler:?}, B = {batch}");
        }
    });
}

#[test]
fn an_observer_sees_each_step_and_can_end_the_run() {
    with_problem(|problem, settings| {
        let start = || Sgd::new(problem, &settings, &[0.0; 5], Stream::new(0)).unwrap();
        let (mut watched, mut alone, mut seen) = (start(), start(), Vec::new());
        let mut observer = |sgd: &Sgd<'_>| {
            seen.push(sgd.steps());
            if sgd.steps() == 3 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        watched.run_observed(10, &mut observer).unwrap();
        alone.run(3).unwrap();
        assert_eq!((seen, watched.solution()), (vec![1, 2, 3], alone.theta()));
    });
}

#[test]
fn divergence_names_its_step_and_is_final() {
    // With no data term, θ is multiplied by 1 − 1e9 at each step, and passes 1e100 at the twelfth.
    let (rows, space) = (DenseRows::<f64>::zeros(2, 1).unwrap(), pairs(1, 1));
    let kernel = PairKernel::new(&rows, Loss::Squared);
    let problem = Problem::new(&space, &kernel).unwrap().with_l2(1.0).unwrap();
    let settings = Settings::new(Schedule::constant(1e9).unwrap());
    let mut sgd = Sgd::new(problem, &settings, &[1.0], Stream::new(0)).unwrap();
    let expected = Err(Error::Diverged {
        step: 12,
        step_size: 1e9,
    });
    assert_eq!((sgd.run(100), sgd.step()), (expected.clone(), expected));
}

#[test]
fn a_preconditioner_multiplies_the_gradient() {
    with_problem(|problem, mut settings| {
        let entry = |i: usize, j: usize| 1.0 / (1 + i + j) as f64;
        let mut plain = Sgd::new(problem, &settings, &[0.0; 5], Stream::new(0)).unwrap();
        plain.step().unwrap();
        settings.preconditioner = Some((0..25).map(|k| entry(k / 5, k % 5)).collect());
        let mut sgd = Sgd::new(problem, &settings, &[0.0; 5], Stream::new(0)).unwrap();
        sgd.step().unwrap();
        for i in 0..5 {
            let direction: f64 = (0..5).map(|j| entry(i, j) * plain.theta()[j]).sum();
            assert_relative_eq!(sgd.theta()[i], direction, epsilon = 1e-16);
        }
        let on_ball = problem.with_constraint(Constraint::Ball(1.0)).unwrap();
        let refused = Sgd::new(on_ball, &settings, &[0.0; 5], Stream::new(0));
        assert_eq!(refused.unwrap_err(), Error::PreconditionedConstraint);
    });
}

#[test]
fn bad_schedules_are_refused_by_name() {
    for (numbers, name) in [
        ([0.0, 1.0, 0.0], "step size"),
        ([f64::INFINITY, 1.0, 0.0], "step size"),
        ([1.0, 1.5, 0.0], "decay"),
        ([1.0, f64::NAN, 0.0], "decay"),
        ([1.0, 1.0, -1.0], "offset"),
    ] {
        let error = Schedule::polynomial(numbers[0], numbers[1], numbers[2]).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}
