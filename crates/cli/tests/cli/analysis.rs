//! What an analyst asks of a model after its fit.

use serde_json::json;

use crate::{CANCER, Folder, number};

/// Sixty rows of survival times, with a date and a site.
fn ward() -> String {
    let line = |row: usize| {
        let x = row * row % 11;
        let site = ["north", "=1+1"][row / 3 % 2];
        let outcome = ["alive", "relapse", "death"][row * 5 % 7 % 3];
        format!(
            "{x},{site},2020-01-{:02},{},{outcome},{}\n",
            1 + row / 2,
            16 - x + row * 7 % 9,
            1 + row % 3
        )
    };
    format!(
        "x,=site,day,t,e,w\n{}",
        (0..60).map(line).collect::<String>()
    )
}

const WARD: &str = "ward.csv --time t --event e --positive relapse,death --weight w";

#[test]
fn a_comparison_is_this_model_less_the_other() {
    let folder = Folder::new();
    let auc = |flags: &str| {
        number(
            &folder.json(&format!("fit {CANCER} {flags}")),
            "/train/concordance",
        )
    };
    let difference = auc("--model sharp.json") - auc("--l2 100 --model blunt.json");
    let found = folder.json("eval sharp.json cancer.csv --against blunt.json");
    assert!((number(&found, "/comparison/difference") - difference).abs() < 1e-12);
    assert!(
        number(&found, "/comparison/interval/0") > 0.0
            && number(&found, "/comparison/p_value") < 0.05
    );
    assert!(
        folder
            .text("eval blunt.json cancer.csv --against sharp.json")
            .contains("the other is better")
    );
    assert!(
        folder
            .text("eval sharp.json cancer.csv --against-score 1")
            .contains("this model is better")
    );
    assert_eq!(
        folder
            .run("eval sharp.json cancer.csv --against blunt.json --against-score 1")
            .code,
        Some(2)
    );
}

#[test]
fn a_weighted_survival_fit_goes_from_a_holdout_by_date_to_its_report_and_its_predictions() {
    let folder = Folder::new();
    folder.write("ward.csv", ward());
    let fit = folder.json(&format!(
        "fit {WARD} --holdout 0.5 --holdout-by day --at 14,17 --model m.json --report r.html"
    ));
    assert_eq!(fit["feature_names"], json!(["x", "=site=north", "day"]));
    assert_eq!(fit["positives"], json!(["relapse", "death"]));
    assert!(
        fit["notes"]
            .to_string()
            .contains("whose `day` is 2020-01-16 or later")
    );
    let page = folder.read("r.html");
    assert!(page.contains("Survival by risk group") && page.contains("Importance by column"));

    let text = ward();
    let lines: Vec<&str> = text.lines().collect();
    folder.write("a.csv", [&lines[..1], &lines[31..40]].concat().join("\n"));
    folder.write("b.csv", [&lines[..1], &lines[40..]].concat().join("\n"));
    let test = &folder.json("eval m.json a.csv b.csv --at 14,17")["test"];
    assert_eq!(*test, fit["test"]);
    assert!(test["uno_concordance"].is_f64() && test["time_auc"][1].is_f64());

    let output = folder.text("predict m.json a.csv --at 14,17.5 --explain 9");
    let header = "score,survival_at_14,survival_at_17.5,reason_1,contribution_1,reason_2,contribution_2,reason_3,contribution_3";
    assert_eq!(output.lines().next(), Some(header));
    assert!(output.lines().skip(1).all(|line| line.contains(",'=site,")));
    for flags in [
        "--holdout-by day",
        "--test a.csv --holdout-by day",
        "--at 99",
    ] {
        assert_eq!(
            folder.run(&format!("fit {WARD} {flags}")).code,
            Some(2),
            "{flags}"
        );
    }
}

#[test]
fn a_report_of_classes_has_gains_and_calibration_and_every_table_can_be_whole() {
    let folder = Folder::new();
    let shown = |text: &str| {
        text.lines()
            .skip_while(|line| !line.starts_with("feature"))
            .count()
    };
    let usual = folder.text(&format!("fit {CANCER} --report r.html"));
    let page = folder.read("r.html");
    assert!(
        [
            "Gains by decile",
            "Calibration",
            "training rows, which flatter"
        ]
        .iter()
        .all(|part| page.contains(part))
    );
    assert!(shown(&usual) == 12 && usual.contains("--coefficients all"));
    assert_eq!(
        shown(&folder.text(&format!("fit {CANCER} --coefficients all"))),
        31
    );
    folder.text(&format!("fit {CANCER} --coefficients 3 --report r.html"));
    assert!(folder.read("r.html").contains("the first 3 of 30"));
}

#[test]
fn an_overfit_is_a_warning_that_quiet_does_not_hide() {
    let folder = Folder::new();
    let line = |row: usize| format!("v{},w{},{}\n", row % 47, row % 43, row * row % 101 % 2);
    folder.write(
        "t.csv",
        format!("a,b,y\n{}", (0..150).map(line).collect::<String>()),
    );
    let run = folder.run("fit t.csv --label y --quiet");
    assert!(
        run.stderr.starts_with("warning: the model overfits") && run.stderr.contains("--l2 auto")
    );
    assert!(run.code == Some(0) && run.stdout.contains("less on new rows"));
}
