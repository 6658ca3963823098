//! Steps on given tuples, and of given sizes.

use approx::assert_relative_eq;
use proptest::prelude::*;
use tuplewise_core::*;

use crate::{all_tuples, pairs, random_rows, random_vector, seeded};

const FEATURES: usize = 5;

fn settings() -> Settings {
    Settings::new(Schedule::polynomial(0.3, 0.75, 1.0).unwrap())
        .with_batch(3)
        .with_averaging(Averaging::Weighted)
}

fn sparse(rows: &DenseRows<f64>) -> SparseRows {
    let mut sparse = SparseRows::new(FEATURES).unwrap();
    for row in 0..rows.rows() {
        let entries: Vec<_> = rows.row(row).iter().copied().enumerate().collect();
        sparse.push(&entries).unwrap();
    }
    sparse
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn the_samplers_own_tuples_and_steps_give_the_same_run(seed: u64, radius in 0.1..2.0f64) {
        let mut stream = Stream::new(seed);
        let rows = random_rows::<f64>(9, FEATURES, &mut stream);
        let space = pairs(4, 5);
        let kernel = PairKernel::new(&rows, Loss::Logistic);
        let problem = Problem::new(&space, &kernel)?
            .with_l2(0.2)?
            .with_constraint(Constraint::Ball(radius))?;
        let start = random_vector(FEATURES, 1.0, &mut stream);
        let new = || Sgd::new(problem, &settings(), &start, stream.clone());
        let (mut plain, mut sized, mut given) = (new()?, new()?, new()?);
        for step in 1..=30 {
            let step_size = settings().schedule.at(step);
            plain.step()?;
            sized.step_by(step_size)?;
            let drawn: Vec<usize> = plain.last_tuples().flatten().copied().collect();
            given.step_on(&drawn, &[1.0 / 3.0; 3], step_size)?;
            prop_assert!(given.last_tuples().eq(plain.last_tuples()));
        }
        prop_assert_eq!(sized.solution(), plain.solution());
        assert_relative_eq!(&given.solution()[..], &plain.solution()[..], epsilon = 1e-12);
        prop_assert_eq!((given.steps(), given.tuples_drawn()), (30, 90));
    }

    /// Each pair is drawn with its own chance p, and weighted by 1/(Np). The mean is over all draws.
    #[test]
    fn importance_sampling_is_unbiased_for_dense_and_sparse_kernels(seed: u64) {
        let mut stream = Stream::new(seed);
        let rows = random_rows::<f64>(9, FEATURES, &mut stream);
        let sparse_rows = sparse(&rows);
        let space = pairs(4, 5);
        let start = random_vector(FEATURES, 1.0, &mut stream);
        let anchor = random_vector(FEATURES, 1.0, &mut stream);
        let dense = PairKernel::new(&rows, Loss::Logistic);
        let sparse = SparsePairKernel::new(&sparse_rows, Loss::Logistic);
        let at_anchor = Problem::new(&space, &dense)?.gradient(&anchor)?;
        let with_dense_term = ControlVariate::new(&sparse, &anchor, &at_anchor)?;
        let importances: Vec<f64> = (0..space.count()).map(|_| stream.unit()).collect();
        let total: f64 = importances.iter().sum();

        for kernel in [&dense as &dyn Kernel, &sparse, &with_dense_term] {
            let problem = Problem::new(&space, kernel)?.with_l2(0.2)?;
            let mut mean = [0.0; FEATURES];
            for (pair, importance) in all_tuples(&space).iter().zip(&importances) {
                let chance = importance / total;
                let mut sgd = Sgd::new(problem, &settings(), &start, Stream::new(0))?;
                sgd.step_on(pair, &[1.0 / (space.count() as f64 * chance)], 0.5)?;
                for (k, sum) in mean.iter_mut().enumerate() {
                    *sum += chance * (start[k] - sgd.theta()[k]) / 0.5;
                }
            }
            assert_relative_eq!(&mean[..], &problem.gradient(&start)?[..], epsilon = 1e-10);
        }
    }
}

#[test]
fn a_bad_step_is_refused_and_moves_nothing() -> Result<(), Error> {
    let rows = random_rows::<f64>(9, FEATURES, &mut Stream::new(0));
    let space = pairs(4, 5);
    let kernel = PairKernel::new(&rows, Loss::Squared);
    let start = [1.0; FEATURES];
    let problem = Problem::new(&space, &kernel)?;
    let mut sgd = Sgd::new(problem, &settings(), &start, Stream::new(0))?;
    for (result, fault) in [
        (sgd.step_on(&[0, 4, 1], &[1.0], 0.1), "is 3, where 2"),
        (sgd.step_on(&[0, 9], &[1.0], 0.1), "row 9"),
        (sgd.step_on(&[0, 4], &[f64::NAN], 0.1), "each weight"),
        (sgd.step_on(&[0, 4], &[1.0], -0.1), "the step size"),
        (sgd.step_by(f64::NAN), "the step size"),
    ] {
        assert!(result.unwrap_err().to_string().contains(fault), "{fault}");
    }
    assert_eq!((sgd.steps(), &sgd.theta()[..]), (0, &start[..]));

    let divergence = Err(Error::Diverged {
        step: 1,
        step_size: 1e200,
    });
    assert_eq!(sgd.step_on(&[0, 4], &[1.0], 1e200), divergence);
    assert_eq!(sgd.step(), divergence);
    Ok(())
}
