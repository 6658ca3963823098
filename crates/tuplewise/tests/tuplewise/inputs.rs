//! Small inputs on which other tools have failed, and the right result for each.

use approx::assert_relative_eq;
use tuplewise::*;

use crate::{table, train, with};

const X: [f64; 8] = [0.5, 1.0, 2.0, 1.5, 3.0, 2.5, 0.2, 4.0];
const Z: [f64; 8] = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0];
const POSITIVE: [usize; 8] = [0, 0, 0, 1, 1, 0, 0, 1];

/// Eight rows under `header`, each from its number, x, z and class.
fn rows(header: &str, row: impl Fn(usize, f64, f64, usize) -> String) -> String {
    (0..8).fold(header.to_owned(), |text, k| {
        text + &row(k, X[k], Z[k], POSITIVE[k]) + "\n"
    })
}

fn clean() -> String {
    rows("x,z,y\n", |_, x, z, y| format!("{x},{z},{y}"))
}

fn y() -> DataOptions {
    DataOptions::labelled("y")
}

fn weights(text: &str, options: &DataOptions) -> Vec<f64> {
    train(text, options).unwrap().model.weights()[0].clone()
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn every_spelling_of_two_classes_and_every_format_gives_one_model() {
    let expected = weights(&clean(), &y());
    for names in [
        ["-1", "+1"],
        ["1", "2"],
        ["0.0", "1.0"],
        ["no", "yes"],
        ["9", "10"],
    ] {
        assert_eq!(
            weights(
                &rows("x,z,y\n", |_, x, z, y| format!("{x},{z},{}", names[y])),
                &y()
            ),
            expected
        );
        assert_eq!(
            weights(
                &rows("", |_, x, z, y| format!("{} 1:{x} 2:{z}", names[y])),
                &DataOptions::default()
            ),
            expected
        );
    }
    let untidy = rows(",x,z,y\n", |k, x, z, y| {
        format!("{k},{x},{z},{}", [["no", "NO"], ["Yes", "yes "]][y][k % 2])
    });
    assert_eq!(weights(&untidy, &y()), expected);
    assert_eq!(
        weights(
            &rows("", |_, x, z, y| format!("{y},{x},{z}")),
            &DataOptions::labelled("1")
        ),
        expected
    );
}

#[test]
fn a_test_file_may_spell_a_number_differently_but_not_bring_a_new_class() {
    let data = Dataset::new(table(&clean()), &y()).unwrap();
    let spelled = |names: [&str; 2]| {
        data.matching(table(&rows("y,z,x\n", |_, x, z, y| {
            format!("{},{z},{x}", names[y])
        })))
    };
    assert_eq!(spelled(["-0.0", "+1e0"]).unwrap().labels(), data.labels());
    refused(
        spelled(["1", "2"]),
        &["line 5", "`2` is neither `1` nor `0`"],
    );
}

#[test]
fn a_named_positive_class_lets_no_stray_label_pass_unseen() {
    let options =
        with(|o: &mut DataOptions| (o.label, o.positive) = (Some("y".into()), Some("1".into())));
    let data = Dataset::new(table(&clean()), &options).unwrap();
    let shifted = rows("x,z,y\n", |_, x, z, y| format!("{x},{z},{}", y + 1));
    refused(
        data.matching(table(&shifted)),
        &["`2` is neither `1` nor `0`"],
    );
    let pooled = Dataset::new(table(&(clean() + "1,1,11\n")), &options).unwrap();
    assert!(pooled.notes()[0].ends_with("count as negative: `0` in 5 rows, `11` in 1 row"));

    let survival = |mark: &str| {
        let options = with(|o: &mut DataOptions| {
            (o.time, o.event, o.positive) = (Some("t".into()), Some("e".into()), Some(mark.into()))
        });
        Dataset::new(table("x,t,e\n1,1,Dead\n2,2,Alive\n3,5,Daed\n"), &options)
    };
    assert!(
        survival("dead").unwrap().notes()[0]
            .ends_with("censored: `Alive` in 1 row, `Daed` in 1 row")
    );
    refused(
        survival("died"),
        &["no row has the event `died`", "`Dead` in 1 row"],
    );
}

#[test]
fn values_that_differ_only_in_case_are_pointed_out() {
    let text = rows("g,y\n", |k, _, _, y| {
        format!(
            "{},{}",
            ["AA", "aa", "b"][k % 3],
            [["no", "No"], ["yes"; 2]][y][k % 2]
        )
    });
    let notes = Dataset::new(table(&text), &y()).unwrap().notes().join("\n");
    assert!(
        notes.contains("`AA` and `aa`, are one value") && notes.contains("`no` and `No`"),
        "{notes}"
    );
}

#[test]
fn an_evaluation_follows_the_rule_for_missing_values() {
    let text = clean().replace(",9,", ",NA,");
    let options =
        with(|o: &mut DataOptions| (o.label, o.missing) = (Some("y".into()), Missing::Mean));
    let model = train(&text, &options).unwrap().model;
    let rows = |rule| {
        model
            .clone()
            .with_missing(rule)
            .dataset(table(&text), &DataOptions::default())
            .map(|data| data.rows())
    };
    assert_eq!(
        [Missing::Mean, Missing::Drop].map(|rule| rows(rule).unwrap()),
        [8, 7]
    );
    refused(
        rows(Missing::Error),
        &["line 7, column `z`", "1 missing value"],
    );
}

#[test]
fn labels_that_form_no_tuple_are_refused_with_their_counts() {
    refused(
        train("x,y\n1,a\n2,a\n3,a\n", &y()),
        &["one class only", "`a` in 3 rows"],
    );
    refused(
        train("x,y\n1,a\n2,b\n3,c\n", &y()),
        &["3 values", "--task rank", "--task metric", "--positive"],
    );
    refused(
        train(&clean(), &DataOptions::default()),
        &["--label", "x, z, y"],
    );
    refused(
        train(
            &clean(),
            &with(|o: &mut DataOptions| {
                (o.label, o.positive) = (Some("y".into()), Some("7".into()))
            }),
        ),
        &["positive class `7`"],
    );
    let lone = Dataset::new(
        table(&rows("x,y\n", |k, x, _, _| format!("{x},{}", k / 7))),
        &y(),
    )
    .unwrap();
    refused(
        lone.split(0.25, 0),
        &["held-out part", "0 positive (1), 2 negative (0)"],
    );

    let survival =
        with(|o: &mut DataOptions| (o.time, o.event) = (Some("t".into()), Some("e".into())));
    refused(
        train("x,t,e\n1,1,0\n2,2,0\n3,5,1\n", &survival),
        &["no comparable pairs", "1 event, 2 censored"],
    );
    refused(
        train("x,t,e\n1,-1,1\n2,2,0\n", &survival),
        &["line 2", "`-1` is not a time"],
    );
    refused(
        train("x,t,e\n1,1,2\n2,2,1\n", &survival),
        &["`2` is not 0 or 1", "--positive"],
    );
    assert_eq!(
        train("x,t,e\n1,0,1\n2,2,0\n3,5,1\n", &survival)
            .unwrap()
            .model
            .summary()
            .tuples,
        2.0
    );

    let metric =
        with(|o: &mut DataOptions| (o.label, o.task) = (Some("y".into()), Some(Task::Metric)));
    assert_eq!(
        train("x,y\n1,a\n2,a\n4,b\n", &metric)
            .unwrap()
            .model
            .summary()
            .tuples,
        2.0
    );
    refused(train("x,y\n1,a\n2,b\n4,c\n", &metric), &["no triplets"]);
}

#[test]
fn splits_keep_class_shares_and_whole_groups() {
    let text = |line: fn(usize) -> String| (0..200).map(line).collect::<String>();
    for seed in 0..10 {
        let data = Dataset::new(
            table(&text(|k| format!("{} 1:{k}\n", usize::from(k < 10)))),
            &DataOptions::default(),
        )
        .unwrap();
        assert!(
            data.split(0.2, seed)
                .unwrap()
                .1
                .describe_labels()
                .contains("2 positive (1), 38 negative")
        );
        let data = Dataset::new(
            table(&text(|k| format!("{} qid:{} 1:{k}\n", k % 3, k % 20))),
            &DataOptions::default(),
        )
        .unwrap();
        let (train, test) = data.split(0.2, seed).unwrap();
        assert!(
            train.describe_labels().ends_with("in 16 groups")
                && test.describe_labels().ends_with("in 4 groups")
        );
    }
}

#[test]
fn groups_are_opaque_keys_in_any_order() {
    let fit = train(
        "1 qid:2 1:1\n5 qid:1 1:9\n0 qid:2 1:0\n7 qid:02 1:3\n",
        &DataOptions::default(),
    )
    .unwrap();
    assert_eq!(
        (fit.model.task(), fit.model.summary().tuples),
        (Task::Rank, 1.0)
    );
}

#[test]
fn sparse_files_keep_their_columns_whatever_indices_a_later_file_has() {
    let model = train(
        &rows("", |_, x, z, y| format!("{y} 0:{x} 2:{z}")),
        &DataOptions::default(),
    )
    .unwrap()
    .model;
    assert_eq!(model.feature_names(), ["0", "1", "2"]);
    let (fewer, more) = (
        model.predict(&table("1 1:5\n0 2:1\n")).unwrap(),
        model.predict(&table("2:1 9:4\n")).unwrap(),
    );
    assert_eq!(
        (fewer.values, more.values),
        (
            vec![0.0, model.weights()[0][2]],
            vec![model.weights()[0][2]]
        )
    );
    assert!(fewer.notes.is_empty() && more.notes[0].contains("unknown to the model"));
    let unused_columns = Table::from_sparse(9, &[0, 1], &[1], &[1.0]).unwrap();
    assert!(model.predict(&unused_columns).unwrap().notes.is_empty());
}

#[test]
fn columns_are_matched_by_name_or_without_a_header_by_position() {
    let model = train(&rows("x,y,z\n", |_, x, z, y| format!("{x},{y},{z}")), &y())
        .unwrap()
        .model;
    let expected = 2.0 * model.weights()[0][0] + 7.0 * model.weights()[0][1];
    for text in ["x,y,z\n2,1,7\n", "Z,other,X\n7,a,2\n", "2,0,7\n", "2.0,7\n"] {
        assert_eq!(
            model.predict(&table(text)).unwrap().values,
            [expected],
            "{text}"
        );
    }
    refused(
        model.predict(&table("x,w\n2,7\n")),
        &["needs a column `z`", "x, w"],
    );
    refused(model.predict(&table("2,7,1,5\n")), &["4 columns", "had 3"]);
}

#[test]
fn constant_and_duplicated_columns_train_and_are_flagged() {
    let text = rows("x,z,x,c,y\n", |_, x, z, y| format!("{x},{z},{x},0.1,{y}"));
    let fit = train(&text, &y()).unwrap();
    assert_eq!(fit.model.summary().unidentified, ["x", "x (column 3)", "c"]);
    assert_relative_eq!(
        fit.model.weights()[0][0],
        fit.model.weights()[0][2],
        max_relative = 1e-6
    );
    assert!(fit.model.summary().certificate.reached && fit.model.weights()[0][3] == 0.0);
    let metric =
        with(|o: &mut DataOptions| (o.label, o.task) = (Some("y".into()), Some(Task::Metric)));
    assert!(
        train(&text, &metric)
            .unwrap()
            .model
            .summary()
            .certificate
            .reached
    );
    assert_eq!(weights("c,y\n1,0\n1,1\n", &y()), [0.0]);
}

#[test]
fn a_column_that_is_constant_up_to_rounding_is_constant() {
    let text = rows("x,z,c,y\n", |_, x, z, y| {
        format!("{x},{z},{},{y}", [1.0, 1.0f64.next_down()][y])
    });
    let found = weights(&text, &y());
    assert_relative_eq!(
        &found[..2],
        &weights(&clean(), &y())[..],
        max_relative = 1e-6
    );
    assert!(found[2].abs() < 1e-9);
}

#[test]
fn row_numbers_are_ignored_if_unnamed_and_otherwise_pointed_out() {
    let moved = rows("x,Unnamed: 0,z,y\n", |k, x, z, y| {
        format!("{x},{k},{z},{y}")
    });
    let from_r = rows("x z y\n", |k, x, z, y| format!("\"{k}\" {x} {z} {y}"));
    assert!(
        [moved, from_r]
            .iter()
            .all(|text| weights(text, &y()) == weights(&clean(), &y()))
    );
    let text: String = (1..20)
        .map(|k| format!("{k},{},{}\n", k % 5, k % 2))
        .collect();
    let data = Dataset::new(table(&format!("id,x,y\n{text}")), &y()).unwrap();
    assert!(matches!(data.notes(), [note] if note.starts_with("column `id` counts the rows")));
}

#[test]
fn a_class_of_one_row_gives_no_standard_errors() {
    let fit = train("x,y\n1,0\n2,1\n3,0\n0,0\n", &y()).unwrap();
    assert_eq!(fit.model.summary().standard_errors, None);
    assert!(fit.notes[0].contains("one row is in every pair"));
}

#[test]
fn units_and_offsets_change_only_the_coefficients_units() {
    let expected = weights(&clean(), &y());
    let found = weights(
        &rows("x,z,y\n", |_, x, z, y| {
            format!("{:e},{},{y}", x * 1e-90, z + 1e12)
        }),
        &y(),
    );
    assert_relative_eq!(
        &[found[0] * 1e-90, found[1]][..],
        &expected[..],
        max_relative = 1e-4
    );
}

#[test]
fn a_huge_value_or_a_slip_in_a_column_of_numbers_names_its_cell() {
    for (cell, problem) in [
        ("1e200", "1e200 passes the limit"),
        ("-inf", "-inf passes"),
        ("12.3x", "`12.3x` is not a plain number"),
    ] {
        refused(
            train(&clean().replace(",9,", &format!(",{cell},")), &y()),
            &["file, line 7, column `z`", problem],
        );
    }
    refused(
        train("1 1:1\n0 1:2 4:1e200\n", &DataOptions::default()),
        &["line 2, column `4`"],
    );
    refused(
        train(
            &rows("x,z,y\n", |k, x, _, y| format!("{x},{}%,{y}", k % 2)),
            &y(),
        ),
        &["`0%` is not a plain number", "--categorical"],
    );
}

#[test]
fn missing_values_are_refused_imputed_or_dropped_but_never_at_prediction() {
    let rule =
        |missing| with(|o: &mut DataOptions| (o.label, o.missing) = (Some("y".into()), missing));
    for mark in ["NA", "NaN", "?", ""] {
        let text = clean()
            .replace(",9,", &format!(",{mark},"))
            .replace(",3,0", &format!(",{mark},0"));
        refused(
            train(&text, &y()),
            &["line 2, column `z`", "2 missing values", "--missing"],
        );

        let filled = rows("x,z,m,y\n", |k, x, z, y| {
            if k % 5 == 0 {
                format!("{x},{},1,{y}", 19.0 / 6.0)
            } else {
                format!("{x},{z},0,{y}")
            }
        });
        let model = train(&text, &rule(Missing::Mean)).unwrap().model;
        assert_eq!(
            (model.feature_names()[2].as_str(), &model.weights()[0]),
            ("z is missing", &weights(&filled, &y()))
        );

        let model = train(&text, &rule(Missing::Drop)).unwrap().model;
        let prediction = model.predict(&table(&text)).unwrap();
        assert_eq!(
            (
                model.summary().rows,
                prediction.values.len(),
                prediction.notes.len()
            ),
            (6, 8, 1)
        );
        assert_relative_eq!(
            prediction.values[0],
            0.5 * model.weights()[0][0] + 19.0 / 6.0 * model.weights()[0][1],
            epsilon = 1e-12
        );
    }
}

#[test]
fn text_columns_are_one_hot_encoded_against_a_reference_level() {
    let text = rows("x,sex,y\n", |k, x, _, y| {
        format!("{x},{},{y}", ["M", "F", "m "][k % 3])
    });
    let data = Dataset::new(table(&text), &y()).unwrap();
    assert!(data.notes()[0].contains("2 levels, against `F`"));
    let model = fit(data, &FitOptions::default()).unwrap().model;
    assert_eq!(model.feature_names(), ["x", "sex=M"]);
    assert_eq!(
        model.weights()[0],
        weights(
            &rows("x,m,y\n", |k, x, _, y| format!(
                "{x},{},{y}",
                usize::from(k % 3 != 1)
            )),
            &y()
        )
    );
    let prediction = model.predict(&table("x,sex\n0,f\n0,X\n0,M\n")).unwrap();
    assert_eq!(prediction.values, [0.0, 0.0, model.weights()[0][1]]);
    assert!(prediction.notes[0].contains("unseen in training, such as `X`"));

    let with_id = rows("id,x,z,y\n", |k, x, z, y| format!("p{k},{x},{z},{y}"));
    refused(
        train(&with_id, &y()),
        &["`id` is different in nearly every row", "--ignore"],
    );
    let options = with(|o: &mut DataOptions| {
        (o.label, o.ignore, o.categorical) = (Some("y".into()), vec!["1".into()], vec!["z".into()])
    });
    assert_eq!(
        train(&with_id, &options).unwrap().model.feature_names(),
        ["x", "z=2", "z=3", "z=4", "z=5", "z=6", "z=9"]
    );
}

#[test]
fn separable_data_give_a_finite_loss_and_without_a_penalty_no_certificate() {
    let data = Dataset::new(table("x,y\n1,0\n2,0\n3,1\n4,1\n"), &y()).unwrap();
    for (l2, polynomial) in [(1e-4, false), (0.0, false), (0.0, true)] {
        let options = with(|o: &mut FitOptions| {
            (o.objective.l2, o.batch) = (Penalty::Fixed(l2), Some(1));
            o.polynomial = polynomial.then(|| with(|p: &mut Polynomial| p.steps = Some(10_000)));
        });
        let fit = fit(data.clone(), &options).unwrap();
        let summary = fit.model.summary();
        assert!(summary.objective < 0.05 && summary.certificate.gap_bound.is_some() == (l2 > 0.0));
        assert_eq!(
            fit.notes
                .iter()
                .any(|note| note.contains("there is no certificate")),
            l2 == 0.0
        );
        let line = fit.model.calibration().unwrap();
        assert_relative_eq!(
            line.probability(2.5 * fit.model.weights()[0][0]),
            0.5,
            epsilon = 1e-6
        );
    }
}

#[test]
fn a_step_far_too_large_is_an_error_that_names_the_step() {
    for loss in [Loss::Logistic, Loss::Squared] {
        let options = with(|o: &mut FitOptions| {
            o.objective.loss = loss;
            o.polynomial = Some(with(|p: &mut Polynomial| {
                (p.steps, p.step_size) = (Some(200), Some(1e9))
            }));
        });
        refused(
            fit(Dataset::new(table(&clean()), &y()).unwrap(), &options),
            &["diverged", "step"],
        );
    }
}
