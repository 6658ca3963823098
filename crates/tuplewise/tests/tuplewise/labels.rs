//! Labels as files spell them, and the right result for each.

use tuplewise::*;

use crate::support::{clean, refused, rows, table, train, weights, y};

fn survival_columns() -> DataOptions {
    DataOptions::default().with_time("t").with_event("e")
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
    let options = y().with_positive("1");
    let data = Dataset::new(table(&clean()), &options).unwrap();
    let shifted = rows("x,z,y\n", |_, x, z, y| format!("{x},{z},{}", y + 1));
    refused(
        data.matching(table(&shifted)),
        &["`2` is neither `1` nor `0`"],
    );
    let pooled = Dataset::new(table(&(clean() + "1,1,11\n")), &options).unwrap();
    assert!(pooled.notes()[0].ends_with("count as negative: `0` in 5 rows, `11` in 1 row"));

    let survival = |mark: &str| {
        let options = survival_columns().with_positive(mark);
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
fn labels_that_form_no_tuple_are_refused_with_their_counts() {
    refused(
        train("x,y\n1,a\n2,a\n3,a\n", &y()),
        &["one class only", "`a` in 3 rows"],
    );
    refused(
        train("x,y\n1,a\n2,b\n3,c\n", &y()),
        &["3 values", "`task = rank`", "`task = metric`", "`positive"],
    );
    refused(
        train(&clean(), &DataOptions::default()),
        &["`label`", "x, z, y"],
    );
    refused(
        train(&clean(), &y().with_positive("7")),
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

    let survival = survival_columns();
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
        &["`2` is not 0 or 1", "`positive"],
    );
    assert_eq!(
        train("x,t,e\n1,0,1\n2,2,0\n3,5,1\n", &survival)
            .unwrap()
            .model
            .summary()
            .tuples,
        2.0
    );

    let metric = y().with_task(Task::Metric);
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
fn a_class_of_one_row_gives_no_standard_errors() {
    let fit = train("x,y\n1,0\n2,1\n3,0\n0,0\n", &y()).unwrap();
    assert_eq!(fit.model.summary().standard_errors, None);
    assert!(fit.notes[0].contains("one row is in every pair"));
}
