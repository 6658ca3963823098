//! `verify`, `compare` and `plan`.

use serde_json::Value;

use crate::{CANCER, Folder, number};

#[test]
fn verify_finds_the_bounds_true_on_a_file_and_says_when_they_are_vacuous() {
    let folder = Folder::new();
    let json = folder.json(&format!("verify {CANCER} --l2 1 --runs 100"));
    assert!(
        json["claims"]
            .as_array()
            .unwrap()
            .iter()
            .all(|claim| claim["verdict"] == "holds")
            && json["vacuous"] == false,
        "{json:#}"
    );
    let text = folder.text(&format!("verify {CANCER} --steps 1000 --runs 10"));
    assert!(
        text.contains("The bounds are vacuous") && text.contains("l/α = 1.807e6"),
        "{text}"
    );
}

#[test]
fn verify_shows_the_rate_change_and_exports_its_plots() {
    let folder = Folder::new();
    let rate = |step_size| {
        folder.json(&format!(
            "verify --problem quadratic --step-size {step_size} --steps 4000 --export plots"
        ))["claims"][3]
            .clone()
    };
    assert_eq!(
        (&rate(0.25)["verdict"], &rate(1.5)["verdict"]),
        (&"not-applicable".into(), &"holds".into())
    );
    assert!(
        folder
            .read("plots/mean-bounds-1.csv")
            .starts_with("series,steps,mean squared error,low,high\nobserved")
    );
    let json = folder.json("verify --claim unbiased --seed 5 --report r.html");
    assert_eq!(
        (
            &json["claims"][0]["id"],
            &json["claims"][0]["control_caught"]
        ),
        (&"unbiased".into(), &true.into())
    );
    assert!(folder.read("r.html").contains("<svg") && !folder.read("r.html").contains("src="));
}

#[test]
fn compare_gives_the_samplers_equal_cost_or_says_why_it_cannot() {
    let folder = Folder::new();
    let json = folder.json(&format!(
        "compare {CANCER} --batch 30 --steps 200 --step-size 1 --runs 200"
    ));
    assert_eq!(
        (&json["settings"]["batch"], &json["samplers"][1]["name"]),
        (&25.into(), &"complete".into())
    );
    assert!(
        number(&json, "/samplers/0/final_risk_sd") < number(&json, "/samplers/1/final_risk_sd")
    );
    let metric = "compare wine.csv --task metric --label cultivar --runs 2 --steps 20";
    assert!(
        folder
            .run(metric)
            .stderr
            .contains("to compare it, use --triplets all")
    );
    let all = folder.json(&format!("{metric} --triplets all --batch 120"));
    assert_eq!(list(&all["samplers"]).len(), 2);
    assert!(number(&all, "/optimum_risk") < 0.1 * number(&all, "/start_risk"));
}

#[test]
fn plan_recommends_flags_that_fit_accepts() {
    let (folder, data) = (
        Folder::new(),
        "wine.csv --task rank --label cultivar --l2 0.01",
    );
    let text = folder.text(&format!("plan {data} --tolerance 1e-3"));
    let flags = text
        .lines()
        .find_map(|line| line.strip_prefix("recommended"))
        .unwrap()
        .trim();
    assert!(
        number(
            &folder.json(&format!("fit {data} {flags}")),
            "/certificate/gap_bound"
        ) < 0.02
    );
    assert!(folder.text("completions bash").contains("--max-tuples"));
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn a_claim_prints_its_power_and_the_sources_of_each_allowance() {
    let folder = Folder::new();
    let claim = &folder.json("verify --claim fast-rate")["claims"][0];
    let detects = number(claim, "/detects");
    assert!(1.0 < detects && detects <= 1.05);
    let by_just_that = format!("too small by {detects}");
    let names = list(&claim["controls"])
        .iter()
        .map(|control| control["name"].as_str().unwrap());
    assert!(names.into_iter().any(|name| name.ends_with(&by_just_that)));
    for check in list(&claim["checks"]) {
        let parts = list(&check["allowances"])
            .iter()
            .map(|part| number(part, "/amount"));
        assert_eq!(parts.sum::<f64>(), number(check, "/allowance"));
    }
    assert!(
        folder
            .text("verify --claim fast-rate")
            .contains(&format!("{detects}    caught"))
    );
}

#[test]
fn verify_forecasts_every_sampler_and_bounds_those_of_a_fixed_size() {
    let folder = Folder::new();
    for (sampler, bounds) in [
        ("complete", "holds"),
        ("without-replacement", "holds"),
        ("bernoulli", "not-applicable"),
    ] {
        let json = folder.json(&format!(
            "verify wine.csv --label cultivar --positive 2 --l2 1 --steps 8000 --sampler {sampler}"
        ));
        let verdicts: Vec<&Value> = list(&json["claims"])
            .iter()
            .map(|claim| &claim["verdict"])
            .collect();
        assert_eq!(verdicts, [bounds, bounds, "holds", "holds"], "{sampler}");
    }
}

#[test]
fn at_the_border_the_rate_has_a_logarithm() {
    let text = Folder::new().text("verify --problem quadratic --step-size 0.5 --steps 64");
    assert!(
        text.contains("log(t)/t") && !text.contains("t^−1"),
        "{text}"
    );
}

#[test]
fn the_matrices_of_a_plan_are_those_of_verify_and_give_its_forecast_in_bound() {
    let folder = Folder::new();
    let data = "wine.csv --label cultivar --positive 2 --l2 1";
    let run = "--step-size 0.5 --decay 0.75 --batch 4 --steps 32";
    let study = folder.json(&format!("verify {data} {run} --runs 10"));
    let matrices = &study["matrices"];
    assert_eq!(
        matrices,
        &folder.json(&format!("plan {data} --batch 4"))["matrices"]
    );

    let joined = |row: &Value| Vec::from_iter(list(row).iter().map(Value::to_string)).join(",");
    let matrix = |key: &str| Vec::from_iter(list(&matrices[key]).iter().map(joined)).join(";");
    let bound = folder.json(&format!(
        "bound --strong-convexity 1 --smoothness 100 {run} --hessian {} --covariance {} --initial-error={}",
        matrix("hessian"),
        matrix("covariance"),
        joined(&matrices["minimizer"])
    ));
    let mut forecast = 0.0;
    for (k, mean) in list(&bound["forecast_mean"]).iter().enumerate() {
        forecast += mean.as_f64().unwrap().powi(2)
            + number(&bound, &format!("/forecast_covariance/{k}/{k}"));
    }
    assert!((forecast / number(&study, "/checkpoints/5/forecast") - 1.0).abs() < 1e-9);
}

#[test]
fn bound_gives_the_fast_rate_without_a_vc_dimension() {
    let json = Folder::new().json(
        "bound --strong-convexity 2 --smoothness 6 --variance 1 --initial-squared-error 1 \
         --step-size 0.1 --population-variance 32 --sample-sizes 9,4 --degrees 1,2",
    );
    assert_eq!(number(&json, "/population_risk/mean/fast/estimation"), 12.0);
}

/// The squared loss makes the risk quadratic, so the forecast lacks only the Hessians' own noise.
#[test]
fn compare_forecasts_each_sampler_at_each_batch_of_a_list() {
    let folder = Folder::new();
    let json = folder.json(&format!(
        "compare {CANCER} --loss squared --l2 5 --step-size 0.2 --offset 100 --steps 1000 \
         --batch 4,25 --runs 400 --export plots"
    ));
    let optimum = number(&json, "/optimum_risk");
    assert!(optimum < 1.0 && (number(&json, "/start_risk") - 1.0).abs() < 1e-12);
    let curves = list(&json["samplers"]);
    assert_eq!(
        Vec::from_iter(curves.iter().map(|curve| &curve["batch"])),
        [4, 4, 25, 25]
    );
    for curve in curves {
        let miss = number(curve, "/risk_forecast/19") - number(curve, "/final_risk_mean");
        let standard_error = number(curve, "/final_risk_sd") / 20.0;
        assert!(miss.abs() < 5.0 * standard_error, "{curve}");
    }
    let plot = folder.read("plots/compare-1.csv");
    assert!(plot.contains("forecast, complete") && plot.contains("the optimum"));
    assert!(
        folder
            .read("plots/compare-5.csv")
            .contains("tuples in a step")
    );
    assert_eq!(
        folder.run(&format!("plan {CANCER} --batch 4,25")).code,
        Some(2)
    );
}

#[test]
fn a_plan_recommends_only_its_own_schedule_and_calls_no_forecast_a_bound() {
    let folder = Folder::new();
    let hopeless = folder.run(&format!("plan {CANCER} --step-size 1e-3 --decay 1"));
    assert!(hopeless.stdout.contains("your schedule") && !hopeless.stdout.contains("recommended"));
    assert!(hopeless.stderr.contains("stays above") && !hopeless.stderr.contains("bound"));
    let thrown = folder.run(&format!("plan {CANCER} --l2 0.01 --step-size 300"));
    assert!(thrown.stdout.contains("refute this") && !thrown.stdout.contains("--steps"));

    let data = "wine.csv --task rank --label cultivar --l2 0.1";
    let json = folder.json(&format!("plan {data} --confidence 0.99"));
    let steps = number(&json, "/confident/steps");
    assert!(steps > number(&json, "/forecast/steps"));
    assert!(
        folder
            .text(&format!("plan {data} --confidence 0.99"))
            .contains(&format!("--steps {steps}"))
    );
    assert_eq!(folder.run("plan absent.csv --confidence 95").code, Some(2));
}

#[test]
fn the_help_states_the_decay_and_the_average_that_each_command_takes() {
    let folder = Folder::new();
    let data = "wine.csv --task rank --label cultivar --l2 1";
    for (command, flags, key) in [
        ("fit", "--steps 5", "settings"),
        ("plan", "", "recommended"),
        ("compare", "--steps 5 --runs 2", "settings"),
        ("verify", "--steps 5 --runs 10", "settings"),
    ] {
        let settings = &folder.json(format!("{command} {data} {flags}").trim())[key];
        let help = folder.text(&format!("{command} -h"));
        let help = Vec::from_iter(help.split_whitespace()).join(" ");
        let decay = number(settings, "/decay");
        let average = settings["average"].as_str().unwrap();
        assert!(
            help.contains(&format!("from 0 to 1 [default: {decay}]")),
            "{command}"
        );
        assert!(
            help.contains(&format!("iterates [default: {average}]")),
            "{command}"
        );
    }
}

#[test]
fn two_starts_that_disagree_get_a_note() {
    let bound = "bound --strong-convexity 1 --smoothness 2 --step-size 1 --hessian 1 --covariance 1 \
                 --initial-error 2 --initial-squared-error";
    let notes = |squared| Folder::new().run(&format!("{bound} {squared}")).stderr;
    assert!(notes(1).contains("a nearer start"));
    assert_eq!(notes(4), "");
}
