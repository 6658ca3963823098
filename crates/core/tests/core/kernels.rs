//! Losses, kernels, and sums over all tuples.

use approx::assert_relative_eq;
use proptest::prelude::*;
use tuplewise_core::*;

use crate::{pairs, random_rows, random_vector, seeded};

pub(crate) fn any_loss() -> impl Strategy<Value = Loss> {
    prop_oneof![
        Just(Loss::Logistic),
        Just(Loss::Squared),
        Just(Loss::SquaredHinge)
    ]
}

fn batch_gradient(kernel: &dyn Kernel, theta: &[f64], rows: &[usize]) -> Vec<f64> {
    let (mut sum, mut scratch) = (vec![0.0; theta.len()], vec![f64::NAN; 3_000]);
    kernel.add_gradients(
        theta,
        &mut Batch::new(rows, 2, &mut scratch),
        0.25,
        &mut sum,
    );
    sum
}

fn tuned_matches_plain<T: Element>(
    loss: Loss,
    features: usize,
    batch: usize,
    scale: f64,
    seed: u64,
) {
    let mut stream = Stream::new(seed);
    let rows = random_rows::<T>(20, features, &mut stream);
    let theta = random_vector(features, scale, &mut stream);
    let mut tuples = vec![0; 2 * batch];
    pairs(8, 12).draw(&mut stream, &mut tuples);
    let kernel = PairKernel::new(&rows, loss);
    let tuned = batch_gradient(&kernel, &theta, &tuples);
    let plain = batch_gradient(&Plain(kernel), &theta, &tuples);
    // The two differ in the order of their sums: a margin moves by about ε·features·scale.
    let rounding = 8.0 * f64::EPSILON * batch as f64 * (1.0 + features as f64 * scale);
    assert_relative_eq!(&tuned[..], &plain[..], epsilon = rounding);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_tuned_batch_matches_the_plain_one(
        loss in any_loss(), features in 1..70usize, batch in 0..50usize,
        log_scale in -3.0..4.0f64, seed: u64,
    ) {
        tuned_matches_plain::<f64>(loss, features, batch, 10f64.powf(log_scale), seed);
        tuned_matches_plain::<f32>(loss, features, batch, 10f64.powf(log_scale), seed);
    }

    #[test]
    fn the_vector_sigmoid_keeps_its_relative_precision(margin in -700.0..700.0f64) {
        let rows = DenseRows::<f64>::from_values(&[4.0, 0.0], 1).unwrap();
        let tuned = batch_gradient(&PairKernel::new(&rows, Loss::Logistic), &[margin / 4.0], &[0, 1]);
        assert_relative_eq!(tuned[0], Loss::Logistic.slope(margin), epsilon = 0.0, max_relative = 1e-15);
    }

    #[test]
    fn gradients_and_hessians_are_derivatives(loss in any_loss(), seed: u64) {
        let mut stream = Stream::new(seed);
        let (rows, space) = (random_rows::<f64>(6, 3, &mut stream), pairs(3, 3));
        let (kernel, theta) = (PairKernel::new(&rows, loss), random_vector(3, 2.0, &mut stream));
        let problem = Problem::new(&space, &kernel).unwrap();
        prop_assert!(check_gradient(problem, &theta, 5, &mut stream).unwrap().passed());

        let (mut hessian, mut here, mut there) = ([0.0; 9], [0.0; 3], [0.0; 3]);
        kernel.hessian(&theta, &[0, 4], &mut hessian);
        kernel.gradient(&theta, &[0, 4], &mut here);
        kernel.gradient(&[theta[0], theta[1] + 1e-7, theta[2]], &[0, 4], &mut there);
        for i in 0..3 {
            assert_relative_eq!(hessian[3 * i + 1], (there[i] - here[i]) / 1e-7, epsilon = 1e-6);
        }
        kernel.hessian(&[0.0; 3], &[0, 4], &mut hessian);
        let trace = hessian[0] + hessian[4] + hessian[8];
        assert_relative_eq!(kernel.smoothness(&[0, 4]), trace, max_relative = 1e-14);
    }

    #[test]
    fn a_control_variate_keeps_the_objective_and_is_exact_at_its_anchor(seed: u64) {
        let mut stream = Stream::new(seed);
        let (rows, space) = (random_rows::<f64>(9, 3, &mut stream), pairs(4, 5));
        let kernel = PairKernel::new(&rows, Loss::Logistic);
        let problem = Problem::new(&space, &kernel).unwrap();
        let [anchor, theta] = [(); 2].map(|()| random_vector(3, 2.0, &mut stream));
        let mean = problem.gradient(&anchor).unwrap();
        let anchored = ControlVariate::new(&kernel, &anchor, &mean).unwrap();
        let same = problem.with_kernel(&anchored).unwrap();
        let objectives = [same, problem].map(|p| p.objective(&theta).unwrap());
        assert_relative_eq!(objectives[0], objectives[1], epsilon = 1e-14);
        prop_assert!(check_gradient(same, &theta, 5, &mut stream).unwrap().passed());
        let four_pairs = batch_gradient(&anchored, &anchor, &[0, 4, 1, 5, 2, 8, 2, 8]);
        assert_relative_eq!(&four_pairs[..], &mean[..], epsilon = 1e-14);
    }
}

#[test]
fn the_logistic_loss_is_stable_at_any_margin() {
    let loss = Loss::Logistic;
    assert_eq!(
        [
            loss.value(-1e300),
            loss.slope(-1e300),
            loss.curvature(-1e300)
        ],
        [1e300, -1., 0.]
    );
    assert_eq!(
        [loss.value(1e300), loss.slope(1e300), loss.curvature(1e300)],
        [0.0; 3]
    );
    assert_relative_eq!(
        loss.value(600.0),
        (-600f64).exp(),
        epsilon = 0.0,
        max_relative = 1e-15
    );
    assert_eq!(
        [loss.value(0.0), loss.slope(0.0)],
        [std::f64::consts::LN_2, -0.5]
    );
    assert_eq!(
        [Loss::Squared.value(3.0), Loss::SquaredHinge.value(3.0)],
        [4.0, 0.0]
    );
}

#[test]
fn the_checker_finds_a_wrong_gradient() {
    struct Wrong(f64);
    impl Kernel for Wrong {
        fn dimension(&self) -> usize {
            2
        }
        fn value(&self, theta: &[f64], _: &[usize]) -> f64 {
            theta[0] * theta[1]
        }
        fn gradient(&self, theta: &[f64], _: &[usize], gradient: &mut [f64]) {
            gradient.copy_from_slice(&[theta[1], self.0 * theta[0]]);
        }
    }
    let space = pairs(1, 1);
    for kernel in [Wrong(1.001), Wrong(f64::NAN)] {
        let problem = Problem::new(&space, &kernel).unwrap();
        let check = check_gradient(problem, &[1.0, 2.0], 1, &mut Stream::new(0)).unwrap();
        assert!(!check.passed() && check.coordinate == 1, "{check:?}");
    }
}

#[test]
fn complete_and_incomplete_statistics_match_a_worked_case() {
    // The differences are 3, 2, 1 and 0, so at θ = 1 the squared losses are 4, 1, 0 and 1.
    let rows = DenseRows::<f64>::from_values(&[3.0, 1.0, 0.0, 1.0], 1).unwrap();
    let (space, kernel) = (pairs(2, 2), PairKernel::new(&rows, Loss::Squared));
    let problem = Problem::new(&space, &kernel).unwrap().with_l2(0.5).unwrap();
    assert_eq!(problem.objective(&[1.0]).unwrap(), 1.5 + 0.25);
    assert_eq!(
        problem.gradient(&[1.0]).unwrap(),
        [(12.0 + 4.0) / 4.0 + 0.5]
    );

    // Their standard deviation is 1.5. Six standard errors fail with probability 2e-9.
    let estimate = problem
        .estimate(&[1.0], 1_000_000, &mut Stream::new(0))
        .unwrap();
    assert_relative_eq!(estimate.value, 1.75, epsilon = 6.0 * 1.5e-3);
    assert_relative_eq!(
        estimate.standard_error,
        1.5e-3,
        max_relative = 6.0 * 0.53e-3
    );
}

#[test]
fn mismatched_inputs_are_errors() {
    let rows = DenseRows::<f64>::zeros(4, 2).unwrap();
    let kernel = PairKernel::new(&rows, Loss::Logistic);
    let error = |space: &Product| Problem::new(space, &kernel).unwrap_err();
    assert_eq!(
        error(&pairs(2, 3)),
        Error::RowOutOfRange { row: 4, rows: 4 }
    );
    let triplets = Product::new([Sample::new(0..4, 3)]).unwrap();
    assert!(matches!(
        error(&triplets),
        Error::SizeMismatch {
            expected: 2,
            found: 3,
            ..
        }
    ));

    let space = pairs(2, 2);
    let problem = Problem::new(&space, &kernel).unwrap();
    assert!(problem.objective(&[0.0]).is_err() && problem.gradient(&[0.0, f64::NAN]).is_err());
    assert!(problem.with_l2(-1.0).is_err() && problem.with_l2(f64::NAN).is_err());
    assert!(problem.with_constraint(Constraint::Ball(0.0)).is_err());
    assert!(DenseRows::<f64>::from_values(&[1.0; 3], 2).is_err());
    assert!(DenseRows::<f32>::from_values(&[1e200], 1).is_err());
    assert!(matches!(
        DenseRows::<f64>::zeros(usize::MAX, 9),
        Err(Error::OutOfMemory { .. })
    ));
    assert_eq!(DenseRows::<f64>::zeros(0, 3).unwrap().iter().len(), 0);
}
