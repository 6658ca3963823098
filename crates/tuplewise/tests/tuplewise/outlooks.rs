//! Each sampler's noise, the outlook of a run, and plans.

use tuplewise::{
    Analysis, Averaging, Dataset, Error, FitOptions, Labels, Objective, ObjectiveOptions,
    Polynomial, Sampler, Triplets, plan, plan_with_confidence,
    sgd::{
        Batches, Constraint, DenseRows, Loss, PairKernel, Problem, Product, Sample, Schedule,
        Settings, Sgd, Stream, replicate,
    },
    theory::{DMatrix, DVector},
};

use crate::support::cancer;

const FEATURES: usize = 2;

fn values(rows: usize) -> Vec<f64> {
    let mut stream = Stream::new(1);
    (0..rows * FEATURES).map(|_| stream.unit()).collect()
}

/// The number of rows, and their labels.
type Labelled = (usize, Labels);

fn objective((rows, labels): Labelled, options: &ObjectiveOptions) -> Objective {
    let data = Dataset::from_rows(&values(rows), FEATURES, labels).unwrap();
    Objective::new(data, options).unwrap()
}

fn penalized() -> ObjectiveOptions {
    ObjectiveOptions::default().with_l2(0.3)
}

fn two_classes(rows: usize) -> Labelled {
    (rows, Labels::binary((0..rows).map(|row| row % 3 == 0)))
}

/// The subsets of `size` positions under `bound`.
fn subsets(bound: usize, size: usize) -> Vec<Vec<usize>> {
    let members = |set: u32| (0..bound).filter(|at| set >> at & 1 == 1).collect();
    let sets = (0..1 << bound).filter(|set: &u32| set.count_ones() as usize == size);
    sets.map(members).collect()
}

/// The complete sampler's covariance, from every subsample that it could draw.
fn over_every_subsample(problem: &Problem<'_>, theta: &[f64], batch: usize) -> DMatrix<f64> {
    let space = problem.space();
    let batches = Batches::new(space, Sampler::Complete, batch).unwrap();
    let size = batches.subsample_size().unwrap();
    let subsampling = space.subsampling().unwrap();
    let mut all_picks = vec![Vec::new()];
    for rows in subsampling.sample_sizes() {
        let with_next = |picks: &Vec<usize>| {
            let joined = subsets(rows, size)
                .into_iter()
                .map(|own| [picks.clone(), own].concat());
            joined.collect::<Vec<_>>()
        };
        all_picks = all_picks.iter().flat_map(with_next).collect();
    }

    let mut gradients = DMatrix::zeros(theta.len(), all_picks.len());
    for (picks, mut sum) in all_picks.iter().zip(gradients.column_iter_mut()) {
        let mut rows = Vec::new();
        subsampling.append_within(picks, size, &mut rows);
        for tuple in rows.chunks(space.arity()) {
            let mut gradient = DVector::zeros(theta.len());
            problem
                .kernel()
                .gradient(theta, tuple, gradient.as_mut_slice());
            sum += gradient / batches.divisor();
        }
    }
    let mean = gradients.column_mean();
    &gradients * gradients.transpose() / all_picks.len() as f64 - &mean * mean.transpose()
}

#[test]
fn the_complete_samplers_noise_on_pairs_is_that_of_every_subsample() -> Result<(), Error> {
    let grades = || Labels::grades([0.0, 2.0, 1.0, 1.0, 0.0, 2.0, 0.0, 3.0, 1.0, 1.0]);
    let times = (0..10).map(|row| (f64::from(row % 7), row % 3 > 0));
    for (labels, is_plain_mean) in [
        (two_classes(11), true),
        ((10, grades()?), false),
        // One row is alone in its group, and so in no pair.
        (
            (10, grades()?.with_groups([0, 0, 0, 0, 1, 1, 1, 1, 1, 2])?),
            false,
        ),
        ((10, Labels::survival(times)?), false),
    ] {
        let objective = objective(labels, &penalized());
        let (kernel, analysis) = (objective.kernel(), objective.analyze()?);
        let problem = objective.problem(&*kernel)?;
        for batch in [1, 4, 9] {
            let noise = analysis.step_noise(&problem, Sampler::Complete, batch)?;
            let truth = over_every_subsample(&problem, &analysis.minimizer, batch);
            assert!(
                (&noise.covariance - &truth).norm() < 1e-8 * truth.norm(),
                "{noise:?} {truth}"
            );
            assert_eq!(
                (noise.standard_error, noise.is_plain_mean),
                (None, is_plain_mean)
            );
        }
    }
    Ok(())
}

#[test]
fn on_triplets_it_is_estimated_and_says_how_well() -> Result<(), Error> {
    let labels = (9, Labels::classes((0..9).map(|row| row % 2)));
    let objective = objective(labels, &penalized().with_triplets(Triplets::All));
    let (kernel, analysis) = (objective.kernel(), objective.analyze()?);
    let problem = objective.problem(&*kernel)?;
    let noise = analysis.step_noise(&problem, Sampler::Complete, 20)?;
    let truth = over_every_subsample(&problem, &analysis.minimizer, 20).trace();
    let standard_error = noise.standard_error.unwrap();
    assert!(standard_error < 0.01);
    assert!((noise.covariance.trace() / truth - 1.0).abs() < 5.0 * standard_error);
    Ok(())
}

#[test]
fn the_bounds_take_a_dependent_batch_for_one_tuple_and_never_an_estimate() -> Result<(), Error> {
    let settings = Settings::new(Schedule::polynomial(0.1, 0.75, 0.0)?).with_batch(4);
    let objective = objective(two_classes(11), &penalized());
    let (kernel, analysis) = (objective.kernel(), objective.analyze()?);
    let problem = objective.problem(&*kernel)?;
    let outlook = |sampler| {
        analysis.outlook(
            &problem,
            &settings.clone().with_sampler(sampler),
            &[3.0, 4.0],
        )
    };
    for sampler in [
        Sampler::Incomplete,
        Sampler::Complete,
        Sampler::WithoutReplacement,
    ] {
        let outlook = outlook(sampler)?;
        let setting = outlook.setting()?;
        assert_eq!(
            setting.gradient_variance(),
            outlook.noise().covariance.trace()
        );
        assert!(setting.constants().initial_squared_error > 20.0);
    }
    assert!(outlook(Sampler::Bernoulli)?.setting().is_err());

    let rows = DenseRows::<f64>::from_values(&values(8), FEATURES)?;
    let kernel = PairKernel::new(&rows, Loss::Logistic);
    let pairs = Product::new([Sample::new(0..4, 1), Sample::new(4..8, 1)])?;
    let own = Analysis::by_enumeration(&pairs, &kernel, 0.3, Constraint::None, &[0.0; 2])?;
    let problem = Problem::new(&pairs, &kernel)?.with_l2(0.3)?;
    let estimated = own.outlook(
        &problem,
        &settings.with_sampler(Sampler::Complete),
        &[0.0; 2],
    )?;
    assert_eq!(
        estimated.setting()?.gradient_variance(),
        own.constants.variance
    );
    Ok(())
}

#[test]
fn one_pair_is_the_same_from_either_sampler() -> Result<(), Error> {
    let objective = objective(two_classes(60), &penalized());
    let plan = plan(&objective, &FitOptions::default().with_batch(1))?;
    assert!((plan.variance_ratio.unwrap() - 1.0).abs() < 1e-12);
    assert!(plan.variance_ratio_is_exact);
    Ok(())
}

#[test]
fn without_noise_the_samplers_are_not_compared() -> Result<(), Error> {
    let plan = plan(
        &objective(two_classes(2), &penalized()),
        &FitOptions::default(),
    )?;
    assert_eq!(plan.variance_ratio, None);
    assert!(plan.notes.concat().contains("the same gradient"));
    Ok(())
}

/// A plan leans to the safe side by the standard error of its trial runs, which is about a tenth of
/// its steps here. So it is met at least as often as it says, and half its steps are too few.
#[test]
fn a_plan_with_confidence_is_met_by_that_share_of_runs_and_wastes_little() -> Result<(), Error> {
    const TOLERANCE: f64 = 1e-4;
    const RUNS: usize = 500;
    let objective = objective(two_classes(90), &ObjectiveOptions::default().with_l2(0.01));
    let kernel = objective.kernel();
    let problem = objective.problem(&*kernel)?;
    for (sampler, level) in [
        (Sampler::Incomplete, 0.95),
        (Sampler::Complete, 0.95),
        (Sampler::Bernoulli, 0.5),
    ] {
        let options = FitOptions::default()
            .with_tolerance(TOLERANCE)
            .with_polynomial(Polynomial::default().with_sampler(sampler));
        let plan = plan_with_confidence(&objective, &options, level)?;
        let share_within = |steps| {
            let gaps = replicate(RUNS, 77, |stream| {
                let mut sgd = Sgd::new(problem, &plan.settings, &objective.start(), stream)?;
                sgd.run(steps)?;
                Ok::<_, Error>(objective.value(&sgd.solution())? - plan.analysis.minimum)
            })?;
            let within = gaps.iter().filter(|&&gap| gap <= TOLERANCE).count();
            Ok::<_, Error>(within as f64 / RUNS as f64)
        };
        assert!(!plan.forecast_is_refuted);
        let steps = plan.confident_steps.unwrap();
        let standard_error = (level * (1.0 - level) / RUNS as f64).sqrt();
        assert!(
            share_within(steps)? > level - 4.0 * standard_error,
            "{sampler:?}"
        );
        assert!(share_within(steps / 2)? < level, "{sampler:?}");
    }
    Ok(())
}

#[test]
fn local_curvature_starts_at_the_hessians_and_is_refused_by_name() -> Result<(), Error> {
    let logistic = objective(two_classes(30), &penalized());
    let analysis = logistic.analyze()?;
    let least = analysis.hessian.symmetric_eigenvalues().min();
    let local = logistic.local_curvature(&analysis)?.at(0.0);
    assert!(0.99 * least < local && local <= least, "{local} {least}");

    for (objective, fault) in [
        (
            objective(two_classes(30), &penalized().with_loss(Loss::Squared)),
            "must be logistic",
        ),
        (
            objective(two_classes(30), &penalized().with_l2(0.0)),
            "must be positive",
        ),
        (
            objective(two_classes(3_000), &penalized()),
            "up to 1000000 tuples",
        ),
    ] {
        let refusal = objective
            .local_curvature(&objective.analyze()?)
            .unwrap_err();
        assert!(refusal.to_string().contains(fault), "{refusal}");
    }
    Ok(())
}

/// Long first steps throw the runs far off, where the law of Theorem 1 says nothing.
#[test]
fn a_plan_with_confidence_outlasts_what_the_limit_law_does_not_see() -> Result<(), Error> {
    let objective = Objective::new(cancer(), &ObjectiveOptions::default().with_l2(0.01))?;
    let polynomial = Polynomial::default()
        .with_step_size(3.0)
        .with_averaging(Averaging::Uniform);
    let options = FitOptions::default()
        .with_tolerance(1e-2)
        .with_polynomial(polynomial);
    let plan = plan_with_confidence(&objective, &options, 0.95)?;
    assert!(plan.forecast_is_refuted && plan.notes.concat().contains("refute"));

    let kernel = objective.kernel();
    let problem = objective.problem(&*kernel)?;
    let gaps = replicate(40, 77, |stream| {
        let mut sgd = Sgd::new(problem, &plan.settings, &objective.start(), stream)?;
        sgd.run(plan.confident_steps.unwrap())?;
        Ok::<_, Error>(objective.value(&sgd.solution())? - plan.analysis.minimum)
    })?;
    // Were each run within it 95 times in 100, nine misses would have a chance of 1e-4.
    assert!(gaps.iter().filter(|&&gap| gap > 1e-2).count() < 9);
    Ok(())
}
