//! What each command prints.

use crate::{CANCER, Folder, number};

#[test]
fn fit_predict_and_eval_agree_and_keep_their_keys() {
    let folder = Folder::new();
    let fit = folder.json(&format!("fit {CANCER} --test cancer.csv --model m.json"));
    let eval = folder.json("eval m.json cancer.csv");
    for key in "task rows features feature_names coefficients standard_errors objective steps tuples_drawn certificate/gap_bound \
                certificate/confidence certificate/method certificate/reached train/concordance train/interval test/concordance test/interval test/gini test/ks"
        .split_whitespace()
    {
        let [fitted, evaluated] = [&fit, &eval].map(|json| json.pointer(&format!("/{key}")).filter(|value| !value.is_null()));
        assert!(fitted.is_some() && fitted == evaluated, "{key}");
    }
    assert!(
        ["load", "fit", "certify"]
            .iter()
            .all(|part| number(&fit, &format!("/seconds/{part}")) > 0.0)
    );
    assert_eq!(
        (&fit["positive"], &fit["train"]["concordance"]),
        (&"malignant".into(), &fit["test"]["concordance"])
    );

    let (scores, data) = (
        folder.text("predict m.json cancer.csv --keep diagnosis"),
        folder.read("cancer.csv"),
    );
    let first: Vec<&str> = scores.lines().nth(1).unwrap().split(',').collect();
    let cells = data
        .lines()
        .nth(1)
        .unwrap()
        .split(',')
        .filter_map(|cell| cell.parse::<f64>().ok());
    let expected: f64 = cells
        .enumerate()
        .map(|(k, x)| x * number(&fit, &format!("/coefficients/{k}")))
        .sum();
    assert_eq!(
        (scores.lines().next(), scores.lines().count()),
        (Some("diagnosis,score,probability"), 570)
    );
    assert!(first[0] == "malignant" && (first[1].parse::<f64>().unwrap() - expected).abs() < 1e-9);
}

#[test]
fn a_metric_is_saved_transformed_and_evaluated() {
    let folder = Folder::new();
    let fit = folder.json("fit wine.csv --task metric --label cultivar --l2 0.01 --components 2 --test wine.csv --model m.json --report r.html");
    assert!(
        folder
            .text("predict m.json wine.csv")
            .starts_with("component_1,component_2\n")
    );
    assert_eq!(
        folder.json("eval m.json wine.csv --reference wine.csv")["test"],
        fit["test"]
    );
    assert_eq!(folder.json("eval m.json wine.csv")["test"], fit["train"]);
    assert!(number(&fit, "/train/knn_accuracy") > number(&fit, "/train/euclidean_knn_accuracy"));
    assert!(folder.read("r.html").contains("Eigenvalues of the metric"));
}

#[test]
fn one_seed_gives_the_same_bits_on_any_number_of_threads() {
    let folder = Folder::new();
    let line = |k: u64| {
        format!(
            "{} 1:{} 2:{} 3:{}\n",
            k % 5,
            k % 5 + k * k % 11,
            k * 7 % 13,
            k * k % 101
        )
    };
    folder.write("big", (0..120_000).map(line).collect::<String>());
    let outputs = |threads: u8| {
        folder.text(&format!(
            "fit big --task rank --holdout 0.1 --model m.json --threads {threads}"
        ));
        let comparison = folder.json(&format!(
            "compare {CANCER} --runs 6 --steps 100 --threads {threads}"
        ));
        (
            folder.read("m.json"),
            comparison["samplers"][1]["risk_mean"].clone(),
            folder.text(&format!(
                "verify --claim fast-rate --json --threads {threads}"
            )),
        )
    };
    assert_eq!(outputs(1), outputs(3));
}

#[test]
fn users_text_stays_text_in_reports_and_csv() {
    let folder = Folder::new();
    folder.write(
        "odd.csv",
        "<script>,=1+1,id,y\n1,2,=cmd(),0\n2,1,007,1\n3,5,-5,0\n4,2,@x,1\n",
    );
    folder.text("fit odd.csv --label y --ignore id --model m.json --report r.html --steps 500");
    let page = folder.read("r.html");
    assert!(
        !page.contains("<script")
            && page.contains("&lt;script&gt;")
            && page.contains("forecast")
            && page.contains("ROC curve")
    );
    let scores = folder.text("predict m.json odd.csv --keep id,2");
    assert!(scores.starts_with("id,'=1+1,score"));
    assert!(
        scores
            .lines()
            .skip(1)
            .map(|line| line.split(',').next().unwrap())
            .eq(["'=cmd()", "007", "-5", "'@x"])
    );
}

#[test]
fn bound_gives_each_value_or_the_reason_for_none() {
    let (folder, constants) = (
        Folder::new(),
        "bound --strong-convexity 1 --smoothness 2 --variance 1 --initial-squared-error 1 --batch 4",
    );
    let json = folder.json(&format!(
        "{constants} --step-size 0.25 --decay 0.75 --noise-bound 2 --error-bound 1.5"
    ));
    for (key, expected) in [
        ("/rate_constant", 0.3153361557),
        ("/mean_squared_error/corrected", 0.03437904253),
        ("/mean_squared_error/recursion", 6.389041853e-4),
        ("/mean_squared_error/sharp", 3.518381286e-4),
        ("/deviation/corrected", 1.241715342),
        ("/deviation/sharp", 5.730611121e-3),
    ] {
        assert!((number(&json, key) / expected - 1.0).abs() < 1e-8, "{key}");
    }
    assert_eq!(json["notes"], serde_json::json!([]));

    let json = folder.json(&format!("{constants} --step-size 0.25 --steps 1e9"));
    assert!(json["rate_constant"].is_null() && json["mean_squared_error"]["sharp"].is_null());
    assert!(
        ["2αγ1 = 0.5", "limit of 100000000", "noise bound"]
            .iter()
            .all(|reason| json["notes"].to_string().contains(reason))
    );

    let more = "--step-size 0.8 --offset 1 --hessian 1 --covariance 4 --vc-dimension 2 --kernel-range -1,1 --sample-sizes 100,90 --degrees 1,2 --target 0.01";
    let json = folder.json(&format!("{constants} {more}"));
    assert!((number(&json, "/limit/covariance/0/0") - 4.0 / 3.0).abs() < 1e-12);
    assert!(
        (number(&json, "/uniform_deviation/mean/published")
            - 2.0 * (4.0 * 46f64.ln() / 45.0).sqrt())
        .abs()
            < 1e-12
    );
    assert!(number(&json, "/steps_needed/sharp") < number(&json, "/steps_needed/corrected"));
}
