//! Codes, classes and groups: which values are the same.

use super::*;

#[test]
fn codes_are_compared_as_typed_in_training_and_ever_after() {
    let folder = Folder::new();
    let codes = ["042", "0042", "250.1", "250.10", "V10"];
    let text = table("code,y\n", |row, y, _| {
        format!("{},{y}", codes[row * row % 13 % 5 * (1 - y) + row % 5 * y])
    });
    let fit = folder.fit(&text, "--categorical code --holdout 0.2");
    assert_eq!(
        fit["feature_names"],
        json!(["code=042", "code=250.1", "code=250.10", "code=V10"])
    );
    let coefficient = |k: usize| number(&fit, &format!("/coefficients/{k}"));
    for header in ["code\n", ""] {
        let (scores, _) = folder.predict(&format!("{header}250.10\n250.1\n"), "");
        assert_eq!(scores, [coefficient(2), coefficient(1)]);
    }
    let (scores, notes) = folder.predict("code\n42\n", "");
    assert!(scores == [0.0] && notes.contains("unseen"));

    let with = |codes: [&str; 3]| {
        table("code,x,y\n", |row, y, x| {
            format!("{},{x},{y}", codes[row % 3])
        })
    };
    assert_eq!(
        folder.fit(&with(["01", "001", "1"]), "--categorical code")["features"],
        3
    );
    assert_noted(
        &folder.fit(&with(["01", "001", "1"]), ""),
        &["leading zeros", "--categorical"],
    );
    let merged = folder.fit(&with(["1", "1.0", "2"]), "--categorical code");
    assert_eq!(merged["features"], 2);
    assert_noted(&merged, &["`1` and `1.0`, are one value"]);
    assert_eq!(
        folder.fit(&with(["INF", "OF", "C"]), "")["feature_names"],
        json!(["code=INF", "code=OF", "x"])
    );
}

#[test]
fn a_code_that_a_spreadsheet_has_respelled_is_still_its_level() {
    let folder = Folder::new();
    let text = table("month,x,y\n", |row, y, x| {
        format!("0{},{x},{y}", 1 + row % 3)
    });
    folder.fit(&text, "--categorical month");
    let (scores, notes) = folder.predict("month,x\n2,0\n3.0,0\n", "");
    assert_eq!(scores, folder.predict("month,x\n02,0\n03,0\n", "").0);
    assert!(
        notes.contains("`2`, which is taken for the level `02`, and 1 other row like it"),
        "{notes}"
    );
}

#[test]
fn a_level_with_grouped_digits_is_not_taken_for_a_small_number() {
    let folder = Folder::new();
    let text = table("size,x,y\n", |row, y, x| {
        format!("{},{x},{y}", ["none", "\"5,000\""][row % 3 % 2])
    });
    folder.fit(&text, "--categorical size");
    let (_, notes) = folder.predict("size,x\n5,0\n", "");
    assert!(notes.contains("unseen in training, such as `5`"), "{notes}");

    let small = table("size,x,y\n", |row, y, x| {
        format!("{},{x},{y}", ["none", "5"][row % 3 % 2])
    });
    folder.fit(&small, "--categorical size");
    let (_, notes) = folder.predict("size;x\n5.000;0,5\n", "");
    assert!(
        notes.contains("unseen in training, such as `5.000`"),
        "{notes}"
    );

    let with_commas = table("size;x;y\n", |row, y, x| {
        let size = ["none", "5.000", "1,125"][row % 3];
        format!("{size};{};{y}", x.to_string().replace('.', ","))
    });
    folder.fit(&with_commas, "--categorical size");
    assert_eq!(
        folder.predict("size,x\n5000,0\n1.125,0\n", "").0,
        folder.predict("size;x\n5.000;0,0\n1,125;0,0\n", "").0
    );
}

#[test]
fn classes_are_codes_too() {
    let folder = Folder::new();
    let with = |classes: [&str; 2]| table("x,y\n", |_, y, x| format!("{x},{}", classes[y]));
    let expected = folder.fit(&clean(), "")["coefficients"].clone();
    for (classes, flags) in [
        (["09", "10"], ""),
        (["042", "0042"], "--positive 0042"),
        (["02", "01"], "--positive 1"),
    ] {
        assert_eq!(
            folder.fit(&with(classes), flags)["coefficients"],
            expected,
            "{classes:?}"
        );
        assert_eq!(
            number(&folder.json("eval m.json t.csv"), "/test/rows"),
            ROWS as f64
        );
    }
}

#[test]
fn groups_past_the_precision_of_a_float_stay_apart_in_an_array() {
    let header = format!("{{'descr': '<i8', 'fortran_order': False, 'shape': ({ROWS}, 3), }}\n");
    let mut bytes = [
        b"\x93NUMPY\x01\0",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
    ]
    .concat();
    for row in 0..ROWS as i64 {
        bytes.extend(
            [row % 2, (1 << 60) + row / 10, row % 7]
                .map(i64::to_le_bytes)
                .concat(),
        );
    }
    let folder = Folder::new();
    folder.write("t.npy", bytes);
    assert_eq!(
        number(&folder.json("fit t.npy --label 1 --group 2"), "/tuples"),
        10.0 * 25.0
    );
}

#[test]
fn a_metrics_classes_are_compared_by_name_even_if_training_never_met_them() {
    let folder = Folder::new();
    let clusters = |classes: &[usize]| {
        let class = |row: usize| classes[row % classes.len()];
        table("x,y\n", |row, _, x| {
            format!("{},c{}", 10.0 * class(row) as f64 + x, class(row))
        })
    };
    folder.fit(&clusters(&[0, 1]), "--task metric");
    folder.write("reference.csv", clusters(&[2, 3, 4]));
    folder.write("new.csv", clusters(&[4, 3]));
    let measures = folder.json("eval m.json new.csv --reference reference.csv");
    assert_eq!(number(&measures, "/test/knn_accuracy"), 1.0);
    folder.refuses(
        "eval m.json new.csv --reference t.csv",
        &["no class in common"],
    );
}

#[test]
fn a_test_file_that_spells_its_classes_otherwise_has_a_way_on() {
    let folder = Folder::new();
    let with = |stop: &str| {
        table("x,y\n", |_, y, x| {
            format!("{x},{}{stop}", ["<=50K", ">50K"][y])
        })
    };
    folder.write("test.csv", with("."));
    let fit = folder.fit(&with(""), "--test test.csv --test-positive >50K.");
    assert_eq!(fit["test"], fit["train"]);
    assert_eq!(
        folder.json("eval m.json test.csv --positive >50K.")["test"],
        fit["train"]
    );
    folder.refuses(
        "fit t.csv --label y --test test.csv",
        &["`>50K.` in 50 rows", "--test-positive"],
    );
}
