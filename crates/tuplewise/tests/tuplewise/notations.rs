//! Dates, amounts and free text; several positive classes; and a holdout by time.

use approx::assert_relative_eq;
use tuplewise::{io::DateOrder, *};

use crate::support::{clean, refused, rows, table, train, weights, y};

/// The clean table, with each z written in some way.
fn written(cell: impl Fn(f64) -> String) -> String {
    rows("x,z,y\n", |_, x, z, y| format!("{x},\"{}\",{y}", cell(z)))
}

fn score(model: &Model, z: &str) -> Result<f64, Error> {
    Ok(model.predict(&table(&format!("x,z\n0,\"{z}\"\n")))?.values[0])
}

fn saved(text: &str) -> Model {
    Model::from_json(
        "model",
        train(text, &y()).unwrap().model.to_json().as_bytes(),
    )
    .unwrap()
}

#[test]
fn a_date_or_an_amount_gives_the_coefficient_of_its_number() {
    /// How z is written, and how many of the new units one of z is.
    type Case = (fn(f64) -> String, f64);
    let cases: [Case; 9] = [
        (|z| format!("2013-01-0{z}"), 1.0),
        (|z| format!("{}/1/2013", 10.0 + z), 1.0),
        (|z| format!("1/{}/2013", 10.0 + z), 1.0),
        (|z| format!("0{z}.02.2013"), 1.0),
        (|z| format!("2013-01-01T0{z}:00:00+02:00"), 1.0 / 24.0),
        (|z| format!("{z}%"), 0.01),
        (|z| format!("${z},000"), 1000.0),
        (|z| format!("{z}.000,50 €"), 1000.0),
        (|z| format!("(${z}.00)"), -1.0),
    ];
    let expected = weights(&clean(), &y());
    for (cell, unit) in cases {
        let found = weights(&written(cell), &y());
        assert_relative_eq!(found[1] * unit, expected[1], max_relative = 1e-6);
    }
}

#[test]
fn a_saved_model_reads_its_notation_and_refuses_another() {
    let month_first = saved(&written(|z| format!("1/{}/2013", 10.0 + z)));
    assert_eq!(
        score(&month_first, "2/1/2013").unwrap(),
        score(&month_first, "2013-02-01").unwrap()
    );
    refused(
        score(&month_first, "13/1/2013"),
        &["line 2", "other order", "date_order"],
    );
    refused(score(&month_first, "20130201"), &["is not a date"]);

    let iso = saved(&written(|z| format!("2013-01-0{z}")));
    assert_eq!(
        score(&iso, "13/1/2013").unwrap(),
        score(&iso, "2013-01-13").unwrap()
    );
    refused(score(&iso, "2/1/2013"), &["day or its month first"]);

    let euros = saved(&written(|z| format!("{z}.000,50 €")));
    assert_eq!(
        score(&euros, "1.200 €").unwrap(),
        score(&euros, "1200").unwrap()
    );
    refused(score(&euros, "$5"), &["`$5`", "`€`"]);
    refused(
        score(&saved(&written(|z| format!("{z}%"))), "12"),
        &["`12`", "`%`"],
    );
    refused(score(&euros, "1e200 €"), &["passes the limit"]);
}

#[test]
fn what_is_in_doubt_is_named_and_never_guessed() {
    let either = rows("x,z,y\n", |row, x, _, y| {
        format!("{x},{}/2/2013,{y}", 3 + row % 2)
    });
    let data = Dataset::new(table(&either), &y()).unwrap();
    assert!(
        data.notes()[0].contains("levels, since `3/2/2013` may have its day or its month first")
    );
    let reading = ReadOptions::default().with_date_order(DateOrder::MonthFirst);
    let told = Table::from_reader("file", either.as_bytes(), &reading).unwrap();
    assert!(Dataset::new(told, &y()).unwrap().notes()[0].contains("dates with the month first"));

    let by_row = |cell: fn(usize) -> String| {
        train(
            &rows("x,z,y\n", |row, x, _, y| {
                format!("{x},\"{}\",{y}", cell(row))
            }),
            &y(),
        )
    };
    refused(by_row(|row| format!("1/2{row}/13")), &["century"]);
    refused(
        by_row(|row| format!("2013-02-{}", 24 + row)),
        &["line 7", "`2013-02-29` is not a date"],
    );
    refused(
        by_row(|row| format!("{}{row}", ["$", "£"][row % 2])),
        &["not a plain number"],
    );
    let but_one = |row: usize| {
        if row == 5 {
            "n.a.".into()
        } else {
            format!("${row}")
        }
    };
    refused(
        by_row(but_one),
        &["line 7", "`n.a.` is not a number with `$`"],
    );
    let seasons = by_row(|row| ["1999-00", "2001-02"][row % 2].into()).unwrap();
    assert_eq!(seasons.model.feature_names()[1], "z=2001-02");
    let euros = table("z,y\n\"€1,200\",1\n\"€2,500\",0\n");
    refused(
        Dataset::new(euros, &y()),
        &["decimal mark or a thousands mark"],
    );
    refused(
        by_row(|row| format!("the parcel was {row} days late")),
        &["`z` is free text", "`ignore`"],
    );
}

#[test]
fn a_missing_date_is_the_mean_date_and_categorical_keeps_the_levels() {
    let with_gap =
        |cell: fn(f64) -> String| written(|z| if z == 9.0 { String::new() } else { cell(z) });
    let options = y().with_missing(Missing::Mean);
    let dates = with_gap(|z| format!("2013-01-0{z}"));
    let expected = weights(&with_gap(|z| z.to_string()), &options);
    assert_relative_eq!(
        &weights(&dates, &options)[..],
        &expected[..],
        max_relative = 1e-6
    );
    let model = train(&dates, &options.with_categorical(["z"]))
        .unwrap()
        .model;
    assert_eq!(model.feature_names()[1], "z=2013-01-02");
    let [plain, at_midnight, other] =
        ["2013-01-02", "2013-01-02 00:00:00", "2013-01-01"].map(|z| score(&model, z).unwrap());
    assert!(plain == at_midnight && plain != other);
}

#[test]
fn the_order_that_one_part_of_a_table_settles_holds_for_the_next() {
    let model = saved(&written(|z| format!("2013-01-0{z}")));
    let mut scorer = Scorer::new(&model);
    let mut part = |z: &str| scorer.predict(&table(&format!("x,z\n0,{z}\n")));
    part("1/25/2013").unwrap();
    assert_eq!(
        part("2/6/2013").unwrap().values[0],
        score(&model, "2013-02-06").unwrap()
    );
    refused(part("13/2/2013"), &["other order"]);
}

#[test]
fn a_decimal_mark_is_neither_forgotten_nor_changed_between_parts() {
    let model = saved(&written(|z| format!("${z}.000,50")));
    // The plain number shows that the file has a decimal point.
    let part = |z: &str| table(&format!("x,z\n0.0,\"{z}\"\n"));
    let mut scorer = Scorer::new(&model);
    scorer.predict(&part("$500")).unwrap();
    refused(scorer.predict(&part("$1.200")), &["or a thousands mark"]);

    scorer.predict(&part("$1.25")).unwrap();
    assert_eq!(
        scorer.predict(&part("$1,200")).unwrap().values[0],
        score(&model, "$1200").unwrap()
    );
    refused(
        scorer.predict(&part("$1.200,50")),
        &["another decimal mark"],
    );
}

#[test]
fn money_has_three_decimals_only_where_a_plain_number_would() {
    let with_points = saved(&written(|z| format!("€{z},000.50")));
    let with_commas = saved(&written(|z| format!("€{z}.000,50")));
    let in_doubt = ["or a thousands mark"];
    refused(with_points.predict(&table("x;z\n0;€1.200\n")), &in_doubt);
    refused(score(&with_commas, "€1,200"), &in_doubt);
    refused(
        Dataset::new(table("z;y\n$1.200;1\n$2.500;0\n"), &y()),
        &in_doubt,
    );

    for (model, file, number) in [
        (&with_points, "x;z\n0;€1,200\n", "1200"),
        (&with_points, "x,z\n0,€1.200\n", "1.2"),
        (&with_commas, "x;z\n0,0;€1,200\n", "1.2"),
    ] {
        let found = model.predict(&table(file)).unwrap().values[0];
        assert_eq!(found, score(model, number).unwrap(), "{file}");
    }
}

#[test]
fn dates_with_dots_take_no_order_from_other_dates() {
    let month_first = saved(&written(|z| format!("1/{}/2013", 10.0 + z)));
    refused(
        score(&month_first, "01.12.2013"),
        &["day or its month first"],
    );
    let shown = table("x,z\n0,01.12.2013\n0,01.13.2013\n");
    assert_eq!(
        month_first.predict(&shown).unwrap().values[0],
        score(&month_first, "2013-01-12").unwrap()
    );
}

#[test]
fn several_values_can_be_positive() {
    let status =
        |row: usize, y: usize| [["paid", "current"], ["late, 30 days", "default"]][y][row % 2];
    let text = rows("x,z,y\n", |row, x, z, y| {
        format!("{x},{z},\"{}\"", status(row, y))
    });
    let fitted = train(
        &text,
        &y().with_positives(["late, 30 days", "default,written off"]),
    )
    .unwrap();
    assert_eq!(fitted.model.weights()[0], weights(&clean(), &y()));

    let model = Model::from_json("model", fitted.model.to_json().as_bytes()).unwrap();
    assert_eq!(
        model.positives(),
        ["late, 30 days", "default", "written off"]
    );
    let other = table("x,z,y\n9,0,Written off\n0,0,new\n");
    let data = model.dataset(other, &DataOptions::default()).unwrap();
    assert_eq!(model.evaluate(&data, None).unwrap().concordance, Some(1.0));

    let slip = Dataset::new(table(&text), &y().with_positive("default,lat")).unwrap();
    assert!(slip.notes()[0].contains("no row has `lat`"));
    refused(
        train(&text, &y().with_positive("a,b")),
        &["no row has the positive class `a` or `b`"],
    );
}

#[test]
fn a_holdout_by_time_takes_the_latest_rows_and_splits_no_time_or_group() {
    // The days run from 5 to 14, and `14/1/2013` sorts before `9/1/2013` as a text.
    let line = |row: usize| {
        format!(
            "{},{}/1/2013,{},{}\n",
            row % 7,
            5 + row % 10,
            row / 2 % 5,
            row / 10 % 2
        )
    };
    let text: String = (0..100).map(line).collect();
    let file = || table(&format!("x,day,pair,y\n{text}"));
    let held = |group, fraction| latest_rows(&file(), "day", group, fraction).unwrap();
    assert!(
        held(None, 0.28)
            .into_iter()
            .eq((0..100).map(|row| row % 10 >= 7))
    );
    assert!(
        held(None, 0.001)
            .into_iter()
            .eq((0..100).map(|row| row % 10 == 9))
    );
    assert!(
        held(Some("pair"), 0.35)
            .into_iter()
            .eq((0..100).map(|row| row % 10 >= 6))
    );

    let (before, after) = Dataset::new(file(), &y())
        .unwrap()
        .split_by("day", 0.28)
        .unwrap();
    assert_eq!([before.rows(), after.rows()], [70, 30]);
    assert!(before.notes()[0].contains("`day` has dates"));
    assert!(after.notes()[0].contains("30 rows (30.0%) whose `day` is 12/1/2013 or later"));

    let by_t = |cells: &str| latest_rows(&table(&format!("t,x\n{cells}")), "t", None, 0.5);
    refused(by_t("1,0\n,0\n"), &["line 3", "no time"]);
    refused(by_t("1,0\n1,0\n"), &["same `t`"]);
    refused(by_t("May,0\nJune,0\n"), &["`May` is no number or date"]);
}
