//! Row weights: a whole number is that many copies, and 0 is no row.

use approx::assert_relative_eq;
use tuplewise::{sgd::Stream, *};

use crate::support::{normal, refused, rows, table, train, y};

const HEADER: &str = "x,site,query,class,grade,time,event,w\n";

/// Each row but its weight, and that weight. Only rows of weight 0 have the site `z` or a bad `x`.
fn drawn(count: usize) -> Vec<(String, u64)> {
    let mut stream = Stream::new(count as u64);
    let row = |row: usize| {
        let weight = stream.below(4);
        let x = normal(&mut stream);
        let signal = x + normal(&mut stream);
        let (x, site) = match (weight, row % 9) {
            (0, _) => ("oops".into(), "z"),
            (_, 0) => (String::new(), "a"),
            _ => (format!("{x:.1}"), ["a", "b", "c"][stream.below(3) as usize]),
        };
        let class = u8::from(signal > 0.0);
        let grade = signal.round().clamp(-1.0, 1.0) + 1.0;
        let time = (8.0 - 2.0 * signal).round().max(0.0);
        let event = u8::from(stream.below(3) > 0);
        (
            format!("{x},{site},{},{class},{grade},{time},{event}", row % 4),
            weight,
        )
    };
    (0..count).map(row).collect()
}

fn file(rows: impl Iterator<Item = (String, f64)>) -> Table {
    table(&rows.fold(HEADER.to_owned(), |text, (row, weight)| {
        format!("{text}{row},{weight}\n")
    }))
}

fn weighted(count: usize, factor: f64) -> Table {
    file(
        drawn(count)
            .into_iter()
            .map(|(row, weight)| (row, factor * weight as f64)),
    )
}

fn repeated(count: usize) -> Table {
    file(
        drawn(count)
            .into_iter()
            .flat_map(|(row, weight)| vec![(row, 1.0); weight as usize]),
    )
}

fn every_task() -> Vec<DataOptions> {
    let base = DataOptions::default()
        .with_weight("w")
        .with_missing(Missing::Mean);
    let base = base.with_ignore(["query", "class", "grade", "time", "event"]);
    let tasks = [
        base.clone().with_label("class").with_task(Task::Auc),
        base.clone().with_label("grade").with_task(Task::Rank),
        base.with_time("time").with_event("event"),
    ];
    let within_queries = tasks.clone().map(|options| options.with_group("query"));
    [tasks, within_queries].concat()
}

/// All that a model says of the rows of `data`, and of its own, that does not count rows.
fn figures(fit: &Fit, data: &Dataset, probe: &Table) -> Vec<f64> {
    let model = &fit.model;
    let times: &[f64] = if model.task() == Task::Survival {
        &[7.0, 9.0]
    } else {
        &[]
    };
    let mut figures = model.weights()[0].clone();
    figures.extend(fit.objective.factors());
    figures.push(model.summary().objective);
    figures.extend(
        model
            .calibration()
            .iter()
            .flat_map(|line| [line.slope, line.intercept]),
    );
    let scorer = Scorer::new(model).at(if model.has_groups() { &[] } else { times });
    let prediction = scorer
        .unwrap()
        .explaining(1)
        .unwrap()
        .predict(probe)
        .unwrap();
    figures.extend(prediction.survival);
    figures.push(prediction.contributions[0][0].value);

    let test = model.evaluate_at(data, None, times).unwrap();
    let measures = [
        test.concordance,
        test.ks,
        test.volume_under_surface,
        test.ndcg,
        test.map,
    ];
    figures.extend(
        measures
            .into_iter()
            .flatten()
            .chain(test.uno_concordance)
            .chain(test.time_auc),
    );
    figures.extend(
        model
            .importance(data)
            .unwrap()
            .iter()
            .map(|column| column.deviation),
    );
    figures.extend(
        model
            .deciles(data)
            .unwrap()
            .iter()
            .map(|decile| decile.mean_outcome),
    );
    for group in model.risk_groups(data).unwrap() {
        figures.extend([group.observed[100][1], group.predicted[100][1]]);
    }
    figures
}

#[test]
fn whole_weights_are_copies_and_zero_is_no_row() {
    let probe = table("x,site\n,b\n0.3,c\n");
    // With so many rows the sums are on a grid, and the fit ends at its tolerance.
    const ROWS: usize = 400;
    for options in every_task() {
        for loss in [Loss::Logistic, Loss::Squared] {
            let objective = ObjectiveOptions::default().with_loss(loss).with_l2(0.01);
            let settings = FitOptions::default()
                .with_objective(objective)
                .with_tolerance(1e-14);
            let [found, expected] = [weighted(ROWS, 1.0), repeated(ROWS)].map(|table| {
                let data = Dataset::new(table, &options).unwrap();
                let fit = fit(data.clone(), &settings).unwrap();
                assert!(fit.model.summary().certificate.gap_bound.unwrap() < 1e-12);
                figures(&fit, &data, &probe)
            });
            assert_relative_eq!(&found[..], &expected[..], epsilon = 1e-5);
        }
    }
}

#[test]
fn on_few_pairs_the_default_fit_is_the_same_to_many_digits() {
    for options in every_task().into_iter().take(3) {
        let [found, expected] = [weighted(24, 1.0), repeated(24)].map(|table| {
            let data = Dataset::new(table, &options).unwrap();
            fit(data, &FitOptions::default()).unwrap().theta
        });
        assert_relative_eq!(&found[..], &expected[..], epsilon = 1e-8);
    }
}

#[test]
fn the_size_of_the_weights_changes_no_coefficient_or_interval() {
    for options in every_task() {
        let [plain, tiny, huge] = [1.0, 2f64.powi(-80), 2f64.powi(80)].map(|factor| {
            let data = Dataset::new(weighted(400, factor), &options).unwrap();
            let model = fit(data, &FitOptions::default()).unwrap().model;
            let summary = model.summary();
            let interval = summary.train.interval.unwrap();
            [
                &model.weights()[0][..],
                summary.standard_errors.as_ref().unwrap(),
                &interval,
            ]
            .concat()
        });
        assert_relative_eq!(&plain[..], &tiny[..], max_relative = 1e-9);
        assert_relative_eq!(&plain[..], &huge[..], max_relative = 1e-9);
    }
}

#[test]
fn weights_that_add_up_to_one_still_give_probabilities() {
    let options = &every_task()[0];
    let [plain, tiny] = [1.0, 1.0 / 600.0].map(|factor| {
        let data = Dataset::new(weighted(400, factor), options).unwrap();
        fit(data, &FitOptions::default())
            .unwrap()
            .model
            .calibration()
            .unwrap()
            .slope
    });
    // Laplace's rule counts 300 rows in place of 600.
    assert_relative_eq!(plain, tiny, max_relative = 0.02);
}

fn with_weight_in_line_4(weight: &str) -> String {
    rows("x,w,y\n", |row, x, _, y| {
        format!("{x},{},{y}", if row == 2 { weight } else { "2" })
    })
}

#[test]
fn a_weight_that_is_negative_or_missing_is_an_error_under_every_rule() {
    let faults = [
        ("-1", "negative"),
        ("", "missing"),
        ("NA", "missing"),
        ("two", "not a number"),
        ("1e40", "limits"),
    ];
    for rule in [Missing::Error, Missing::Mean, Missing::Drop] {
        for (weight, fault) in faults {
            let options = y().with_weight("w").with_missing(rule);
            refused(
                train(&with_weight_in_line_4(weight), &options),
                &["line 4, column `w`", fault],
            );
        }
    }
    let labels = || Labels::binary([true, false]);
    refused(labels().with_weights([1.0, -1.0]), &["row 2", "negative"]);
    refused(labels().with_weights([0.0, 0.0]), &["every weight is zero"]);
    refused(labels().with_weights([1.0]), &["2 labels but 1 weight"]);
}

#[test]
fn what_has_no_weighted_form_refuses_weights_by_name() {
    let text = with_weight_in_line_4("1");
    let options = y().with_weight("w");
    refused(
        train(&text, &options.clone().with_task(Task::Metric)),
        &["`weight` does not apply"],
    );

    let fitted = train(&text, &options).unwrap();
    refused(fitted.objective.analyze(), &["`weight` does not apply"]);
    let complete = FitOptions::default()
        .with_polynomial(Polynomial::default().with_sampler(Sampler::Complete));
    refused(
        fit(Dataset::new(table(&text), &options).unwrap(), &complete),
        &["weights"],
    );
    let kernel = fitted.objective.kernel();
    let problem = fitted.objective.problem(&*kernel).unwrap();
    let sampled = certify_by_sampling(
        &problem,
        &fitted.theta,
        1.0,
        1e3,
        (100, 0.05),
        &mut Stream::new(0),
    );
    refused(sampled, &["weighted"]);
}

#[test]
fn a_saved_model_uses_the_weights_of_a_file_that_has_them() {
    let fitted = train(&with_weight_in_line_4("9"), &y().with_weight("w")).unwrap();
    assert!(
        fitted
            .notes
            .iter()
            .any(|note| note.contains("sampling weights"))
    );
    let model = Model::from_json("model", fitted.model.to_json().as_bytes()).unwrap();
    let read = |text: &str| model.dataset(table(text), &DataOptions::default()).unwrap();
    let auc = |data: &Dataset| model.evaluate(data, None).unwrap().concordance;

    assert_eq!(
        auc(&read(&with_weight_in_line_4("9"))),
        model.summary().train.concordance
    );
    let unweighted = read(&rows("x,y\n", |_, x, _, y| format!("{x},{y}")));
    assert_eq!(auc(&unweighted), auc(&read(&with_weight_in_line_4("2"))));
    assert_ne!(auc(&unweighted), model.summary().train.concordance);
    assert!(unweighted.notes()[0].contains("lacks `w`"));
}

/// That row leaves the scores almost no deviation, so a full step of Newton's method overshoots.
#[test]
fn one_very_heavy_row_leaves_the_probabilities_at_their_best() {
    let mut stream = Stream::new(0);
    let xs = Vec::from_iter((0..20_000).map(|_| normal(&mut stream)));
    let mut classes = Vec::from_iter(xs.iter().map(|x| x + normal(&mut stream) > 0.0));
    let mut weights = vec![1.0; xs.len()];
    let heavy = xs.iter().position(|x| (-2.1..-1.9).contains(x)).unwrap();
    weights[heavy] = 1e6;
    classes[heavy] = true;
    let labels = Labels::binary(classes.iter().copied())
        .with_weights(weights.clone())
        .unwrap();
    let model = fit(
        Dataset::from_rows(&xs, 1, labels).unwrap(),
        &FitOptions::default(),
    )
    .unwrap()
    .model;

    let calibration = model.calibration().unwrap();
    let residual = |row: usize| {
        let probability = calibration.probability(model.weights()[0][0] * xs[row]);
        weights[row] * (probability - f64::from(classes[row]))
    };
    // Laplace's rule accounts for about one row's worth of each sum.
    let rows = || 0..xs.len();
    assert!(rows().map(residual).sum::<f64>().abs() < 5.0);
    assert!(rows().map(|row| residual(row) * xs[row]).sum::<f64>().abs() < 5.0);
}
