//! A study of one problem, through the public interface.

use tuplewise::{Dataset, Labels, Objective, ObjectiveOptions, Polynomial};
use tuplewise_verification::{ALL_CLAIMS, BuiltIn, Outcome, Study, Verdict};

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
fn an_outcome_has_the_title_of_the_claim_with_its_id() {
    let problem = BuiltIn::named("quadratic").unwrap();
    for decay in [0.75, 1.0] {
        let polynomial = Polynomial::default().with_steps(64).with_decay(decay);
        let study = problem.study().unwrap().with_polynomial(polynomial);
        for outcome in study.with_runs(10).run().unwrap().outcomes {
            let claim = ALL_CLAIMS.iter().find(|claim| claim.id == outcome.id);
            assert_eq!(outcome.title, claim.unwrap().title);
        }
    }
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

#[test]
fn a_kernels_own_word_is_printed_as_assumed() {
    let labels = Labels::binary([true, false, false, true]);
    let data = Dataset::from_rows(&[1.0, 2.0, 0.0, 3.0], 1, labels).unwrap();
    let objective = Objective::new(data, &ObjectiveOptions::default().with_l2(1.0)).unwrap();
    let kernel = objective.kernel();
    let mut analysis = objective.analyze().unwrap();

    for answer in ["yes", "assumed"] {
        analysis.assumes_kernel = answer == "assumed";
        let study = Study::new(objective.problem(&*kernel).unwrap(), &analysis, &[0.0])
            .with_runs(10)
            .with_polynomial(Polynomial::default().with_steps(4));
        let findings = study.run().unwrap();
        let printed = findings.hypotheses[0].to_string();
        assert!(
            printed.starts_with(&format!("every kernel is convex: {answer} (")),
            "{printed}"
        );
        let remarks = findings.outcomes[0].text.concat();
        assert_eq!(remarks.contains("are assumed"), answer == "assumed");
    }
}
