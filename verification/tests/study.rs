//! A study of one problem, through the public interface.

use tuplewise::Polynomial;
use tuplewise_verification::{BuiltIn, Outcome, Verdict};

/// The verdict on the bounds in probability, at δ = ½.
fn deviation(runs: usize) -> Outcome {
    let problem = BuiltIn::named("quadratic").unwrap();
    let polynomial = Polynomial::default().with_steps(64);
    let study = problem
        .study()
        .unwrap()
        .with_polynomial(polynomial)
        .with_runs(runs)
        .with_delta(0.5);
    let mut outcomes = study.run().unwrap().outcomes.into_iter();
    outcomes.find(|outcome| outcome.id == "deviation").unwrap()
}

#[test]
fn a_bound_holds_only_on_runs_that_could_have_rejected_it() {
    assert_eq!(deviation(200).verdict, Verdict::Holds);
    let few = deviation(10);
    assert_eq!(few.verdict, Verdict::Inconclusive);
    assert!(few.text.iter().any(|remark| remark.contains("too few")));
}

#[test]
fn each_builder_sets_its_own_field() {
    let problem = BuiltIn::named("quadratic").unwrap();
    let study = problem
        .study()
        .unwrap()
        .with_batch(3)
        .with_runs(40)
        .with_delta(0.2)
        .with_seed(7);
    assert_eq!(study.batch, 3);
    assert_eq!(study.runs, 40);
    assert_eq!(study.delta, 0.2);
    assert_eq!(study.seed, 7);
}
