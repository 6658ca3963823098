//! Features as files and programs hold them, and the right result for each.

use approx::assert_relative_eq;
use tuplewise::*;

use crate::support::{clean, refused, rows, table, train, weights, y};

#[test]
fn columns_slices_and_arrays_give_the_model_of_a_file() {
    let expected = weights("x,z,y\n1,4,0\n2,2,1\n3,5,0\n4,3,1\n", &y());
    let columns = [
        Column::numbers("x", [1, 2, 3, 4]),
        Column::numbers("z", [4, 2, 5, 3]),
        Column::texts("y", ["no", "yes", "no", "yes"]),
    ];
    let by_rows = [1.0, 4.0, 2.0, 2.0, 3.0, 5.0, 4.0, 3.0];
    let by_columns = ndarray::array![[1f32, 2.0, 3.0, 4.0], [4.0, 2.0, 5.0, 3.0]];
    let labels = Labels::binary([false, true, false, true]);
    for data in [
        Dataset::from_columns(columns, &y()),
        Dataset::from_rows(&by_rows, 2, labels.clone()),
        Dataset::from_array(by_columns.t(), labels.clone()),
    ] {
        let model = fit(data.unwrap(), &FitOptions::default()).unwrap().model;
        assert_eq!(model.weights()[0], expected);
    }
    refused(
        Dataset::from_array(by_columns.view(), labels),
        &["2 rows", "4 labels"],
    );
}

#[test]
fn an_evaluation_follows_the_rule_for_missing_values() {
    let text = clean().replace(",9,", ",NA,");
    let options = y().with_missing(Missing::Mean);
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
        model.predict(&table("1 2:1 9:4\n")).unwrap(),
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
    let metric = y().with_task(Task::Metric);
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
        ("-1e999", "-inf passes"),
        ("-inf", "`-inf` is not a plain number"),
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
            &rows("x,z,y\n", |k, x, _, y| {
                format!("{x},{}{},{y}", k % 2, ["%", "$"][k / 7])
            }),
            &y(),
        ),
        &["line 9", "`1$` is not a number with `%`"],
    );
}

#[test]
fn missing_values_are_refused_imputed_or_dropped_but_never_at_prediction() {
    let rule = |missing| y().with_missing(missing);
    for mark in ["NA", "NaN", "?", ""] {
        let text = clean()
            .replace(",9,", &format!(",{mark},"))
            .replace(",3,0", &format!(",{mark},0"));
        refused(
            train(&text, &y()),
            &["line 2, column `z`", "2 missing values", "`missing = mean`"],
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
        &["`id` is different in nearly every row", "`ignore`"],
    );
    let options = y().with_ignore(["1"]).with_categorical(["z"]);
    assert_eq!(
        train(&with_id, &options).unwrap().model.feature_names(),
        ["x", "z=2", "z=3", "z=4", "z=5", "z=6", "z=9"]
    );
}

#[test]
fn a_code_whose_spelling_a_table_has_lost_is_refused() {
    let codes = ["250.1", "250.10", "V10"];
    let text = rows("code,x,y\n", |k, x, _, y| {
        format!("{},{x},{y}", codes[k % 3])
    });
    let model = train(&text, &y().with_categorical(["code"])).unwrap().model;
    assert_eq!(model.feature_names(), ["code=250.10", "code=V10", "x"]);

    let new_rows = "code,x\n250.10,0\n";
    refused(
        model.predict(&table(new_rows)),
        &["may be the code `250.1` or `250.10`", "`verbatim`"],
    );
    let reading = model.reading(ReadOptions::default());
    let spelled = Table::from_reader("file", new_rows.as_bytes(), &reading).unwrap();
    assert_eq!(
        model.predict(&spelled).unwrap().values,
        [model.weights()[0][0]]
    );
}

#[test]
fn names_that_differ_only_in_case_never_share_a_column() {
    let text = rows("Age,age,y\n", |_, x, z, y| format!("{x},{z},{y}"));
    let model = train(&text, &y()).unwrap().model;
    let swapped = model.predict(&table("age,Age\n0,1\n")).unwrap();
    assert_eq!(swapped.values, [model.weights()[0][0]]);
    refused(
        model.predict(&table("age,other\n1,2\n")),
        &["needs a column `Age`"],
    );
    refused(
        model.predict(&table("AGE,aGE\n1,2\n")),
        &["needs a column `Age`"],
    );
}

#[test]
fn a_models_own_marks_apply_to_a_table_that_was_read_without_them() {
    let text = clean().replace(",9,", ",-9999,");
    let marked = Table::from_reader(
        "file",
        text.as_bytes(),
        &ReadOptions::default().with_na(["-9999"]),
    );
    let data = Dataset::new(marked.unwrap(), &y().with_missing(Missing::Mean)).unwrap();
    let model = fit(data, &FitOptions::default()).unwrap().model;
    let [mark, gap] = [-9999.0, f64::NAN].map(|z| {
        model
            .predict(&Table::from_rows(&[1.0, z], 2, None).unwrap())
            .unwrap()
    });
    assert_eq!(mark, gap);
}
