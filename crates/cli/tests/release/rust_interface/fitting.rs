//! From a table to a model, and the study of an objective.

use std::ops::ControlFlow;

use tuplewise::{
    Analysis, Averaging, Calibration, Certificate, Checkpoint, Choice, DataOptions, Dataset, Error,
    Evaluation, Fit, FitOptions, Labels, Loss, MAX_HESSIAN, MAX_METRIC_FEATURES, Method, Missing,
    Model, Objective, ObjectiveOptions, OutputFile, Penalty, Plan, Polynomial, Precision,
    Prediction, Progress, ReadOptions, Sampler, Scale, Summary, Table, Task, Trial, Triplets,
    concordance, fit, fit_observed,
    io::{Decimal, Value},
    plan,
    sgd::Settings,
};

use super::table;

fn clinic() -> Result<Dataset, Error> {
    let mut options = DataOptions::labelled("died");
    options.task = Some(Task::Auc);
    options.positive = Some("yes".to_owned());
    options.ignore = vec!["ward".into(), "grade".into(), "days".into()];
    options.categorical = vec!["code".into()];
    options.missing = Missing::Mean;
    options.check()?;
    Dataset::new(table("clinic.csv"), &options)
}

#[test]
fn a_table_is_read_from_text_and_from_arrays() -> Result<(), Error> {
    let mut options = ReadOptions::default();
    options.delimiter = Some(b';');
    options.header = Some(true);
    options.decimal = Some(Decimal::Comma);
    options.encoding = Some("utf-8".to_owned());
    options.verbatim = vec!["id".to_owned()];
    let text = Table::from_reader("text", "id;x\n007;1,5\nb;NA\n".as_bytes(), &options)?;
    let cells: Vec<Value<'_>> = text.column(text.find("X")?).collect();
    assert_eq!(cells, [Value::Number(1.5), Value::Missing]);
    assert!(text.texts(0).eq(["007", "b"]));
    assert_eq!(
        (text.name(), text.rows(), text.has_header()),
        ("text", 2, true)
    );

    let dense = Table::from_rows(&[1.0, 2.0, 3.0, 4.0], 2, Some(vec!["a".into(), "b".into()]))?;
    assert_eq!(dense.names(), ["a", "b"]);
    let sparse = Table::from_sparse(3, &[0, 1, 2], &[0, 2], &[1.0, 2.0])?;
    assert_eq!(sparse.indices(), Some(1..4));
    Ok(())
}

#[test]
fn a_data_set_describes_itself_and_is_split() -> Result<(), Error> {
    let data = clinic()?;
    assert_eq!((data.task(), data.rows()), (Task::Auc, 48));
    assert_eq!(data.labels().group_count(), 0);
    assert!(data.describe_labels().contains("positive (yes)"));
    let notes: &[String] = data.notes();
    assert!(notes.iter().any(|note| note.contains("`site`")));

    let features: usize = data.features();
    let whole = fit(data.clone(), &FitOptions::default())?;
    assert_eq!(whole.model.feature_names().len(), features);

    // Most rows are held out, so that the training rows lack some levels.
    let (train, test): (Dataset, Dataset) = data.clone().split(0.85, 0)?;
    assert_eq!(train.rows() + test.rows(), 48);
    assert_eq!(train.features(), test.features());
    let part = fit(train, &FitOptions::default())?;
    for other in [test, data.matching(table("clinic-new.csv"))?, data] {
        assert_eq!(part.evaluate(&other)?.rows, other.rows());
    }
    Ok(())
}

#[test]
fn a_fit_takes_every_option_and_reports_every_field() -> Result<(), Error> {
    let mut polynomial = Polynomial::default();
    polynomial.steps = Some(2_000);
    polynomial.step_size = Some(0.5);
    polynomial.decay = Some(0.6);
    polynomial.offset = Some(10.0);
    polynomial.sampler = Sampler::WithoutReplacement;
    polynomial.averaging = Some(Averaging::Uniform);
    polynomial.check()?;
    assert_eq!(polynomial.schedule(1.0, 1.0, 0.0)?.decay(), 0.6);

    let mut options = FitOptions::default();
    options.objective.loss = Loss::Logistic;
    options.objective.l2 = Penalty::CrossValidated(2);
    options.objective.radius = Some(100.0);
    options.objective.scale = Some(Scale::Standard);
    options.objective.precision = Precision::Single;
    options.objective.triplets = Triplets::Neighbours;
    options.polynomial = Some(polynomial);
    options.batch = Some(8usize);
    options.tolerance = 1e-12;
    options.max_tuples = None::<u64>;
    options.delta = 0.1;
    options.seed = 3u64;
    options.components = None::<usize>;
    options.cutoff = 5usize;
    options.check()?;

    let mut seen: Vec<(u64, u64, Option<f64>)> = Vec::new();
    let observer = |progress: &Progress| {
        seen.push((progress.tuples, progress.budget, progress.objective));
        ControlFlow::Continue(())
    };
    let fitted: Fit = fit_observed(clinic()?, &options, observer)?;
    assert!(!seen.is_empty());

    let Fit {
        model,
        objective,
        theta,
        curve,
        settings,
        trials,
        notes,
        warning,
        ..
    } = &fitted;
    let _: (&Vec<String>, f64, f64) = (notes, fitted.fit_seconds, fitted.certify_seconds);
    let _: &Option<Settings> = settings;
    let summary: &Summary = model.summary();
    let last: &Checkpoint = curve.last().unwrap();
    assert_eq!((last.steps, last.tuples), (2_000, 16_000));
    assert_eq!(
        (summary.steps, summary.tuples_drawn, summary.rows),
        (2_000, 16_000, 48)
    );
    assert_eq!(last.objective, objective.value(theta)?);
    assert_eq!(last.gap_bound, summary.certificate.gap_bound);
    assert!(
        trials
            .iter()
            .any(|&Trial { l2, loss, .. }| l2 == summary.l2 && loss > 0.0)
    );
    assert!(
        warning
            .as_deref()
            .is_some_and(|text| text.contains("was not reached"))
    );

    let Certificate {
        confidence,
        method,
        reached,
        ..
    } = summary.certificate;
    assert!(confidence == 1.0 && method != Method::None && !reached);
    assert_eq!(
        (summary.loss, summary.scale),
        (Loss::Logistic, Scale::Standard)
    );
    assert!(summary.objective_is_exact && summary.tuples > 0.0);
    let _: (&Option<Vec<f64>>, Option<f64>) =
        (&summary.standard_errors, summary.degrees_of_freedom);
    let _: &Vec<String> = &summary.unidentified;
    let Evaluation {
        concordance,
        gini,
        roc,
        interval,
        ..
    } = &summary.train;
    assert_eq!(*gini, concordance.map(|auc| 2.0 * auc - 1.0));
    let _: (&Vec<[f64; 2]>, &Option<[f64; 2]>) = (roc, interval);
    Ok(())
}

#[test]
fn a_model_predicts_evaluates_and_is_saved() -> Result<(), Error> {
    let model: Model = fit(clinic()?, &FitOptions::default())?.model;
    assert_eq!(
        model.classes(),
        Some(("yes".to_owned(), Some("no".to_owned())))
    );
    assert_eq!(
        model.column_names().unwrap(),
        ["age", "site", "code", "marker", "smoker"]
    );
    assert_eq!(model.group_column(), None::<&str>);
    let weights: &[Vec<f64>] = model.weights();
    let intervals: Vec<[f64; 2]> = model.intervals().unwrap();
    assert_eq!(weights[0].len(), intervals.len());

    let Prediction {
        values,
        width,
        notes,
        ..
    } = model.predict(&table("clinic-new.csv"))?;
    assert!(values.len() == 30 && width == 1 && !notes.is_empty());
    let line: Calibration = model.calibration().unwrap();
    assert_eq!(line.log_odds(1.0), line.slope + line.intercept);
    assert!((0.0..=1.0).contains(&line.probability(values[0])));
    let data = model.dataset(table("clinic-new.csv"), &DataOptions::default())?;
    let auc = model.evaluate(&data, None)?.concordance;
    assert_eq!(auc, Some(concordance(data.labels(), &values)?));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    let model = model
        .with_missing(Missing::Drop)
        .with_cutoff(3)
        .with_classes("dead", "alive");
    model.save(&path)?;
    assert_eq!(Model::load(&path)?.to_json(), model.to_json());
    OutputFile::new(&path)?.write(b"{}")?;
    assert!(Model::load(&path).is_err());
    Ok(())
}

#[test]
fn labels_of_each_task_are_given_apart_from_the_table() -> Result<(), Error> {
    let values: Vec<f64> = (0..24).map(|k| f64::from(k * k % 11)).collect();
    let rows = || 0..12u8;
    let labels = [
        Labels::binary(rows().map(|row| row < 5)),
        Labels::grades(rows().map(f64::from))?.with_groups(rows().map(|row| row % 2))?,
        Labels::survival(rows().map(|row| (f64::from(row), row % 3 > 0)))?,
        Labels::classes(rows().map(|row| ["a", "b"][usize::from(row % 2)])),
    ];
    for (labels, name) in labels
        .into_iter()
        .zip(["auc", "rank", "survival", "metric"])
    {
        assert_eq!(Task::named(name), Some(labels.task()));
        let table = Table::from_rows(&values, 2, None)?;
        let data = Dataset::with_labels(table, labels, &DataOptions::default())?;
        let model = fit(data, &FitOptions::default())?.model;
        assert!(model.task().name() == name && model.summary().certificate.reached);
    }
    let _: [usize; 2] = [MAX_HESSIAN, MAX_METRIC_FEATURES];
    let _: &[(Loss, &str)] = Loss::ALL;
    Ok(())
}

#[test]
fn an_objective_is_analysed_certified_and_planned() -> Result<(), Error> {
    let data = Dataset::new(table("named.csv"), &DataOptions::labelled("y"))?;
    let mut options = ObjectiveOptions::default();
    options.l2 = Penalty::Fixed(0.1);
    options.check()?;
    let objective = Objective::new(data.clone(), &options)?;
    assert!(objective.is_exact() && objective.notes().is_empty());
    assert_eq!(
        (objective.scale(), objective.space().count()),
        (Scale::Standard, 200)
    );
    assert!(objective.stable_step(16) > 0.0);

    let analysis: Analysis = objective.analyze()?;
    let minimizer: &Vec<f64> = &analysis.minimizer;
    assert!(objective.certify(minimizer, 1e-9)?.reached);
    assert!(objective.on_test_data(data)?.value(minimizer)? < analysis.minimum);
    let kernel = objective.kernel();
    let enumerated = objective.problem(&*kernel)?.objective(minimizer)?;
    assert!((enumerated - analysis.minimum).abs() < 1e-9);
    assert_eq!(analysis.noise.trace(), analysis.constants.variance);
    assert_eq!(analysis.hessian.shape(), (3, 3));

    let planned: Plan = plan(&objective, &FitOptions::default())?;
    let steps: u64 = planned.forecast_steps.unwrap();
    let forecast = planned
        .analysis
        .forecast(&planned.settings, &objective.start())?;
    assert!(forecast(steps)?.excess_risk <= 1e-4);
    assert!(analysis.setting(&planned.settings)?.gradient_variance() > 0.0);
    assert!(analysis.linearization(16)?.least_eigenvalue() >= 0.1);
    let _: (f64, Option<u64>) = (planned.seconds_per_step, planned.guaranteed_steps);
    let _: (Option<f64>, Vec<String>) = (planned.variance_ratio, planned.notes);
    Ok(())
}
