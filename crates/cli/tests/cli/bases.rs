//! `--basis`: what a fit says, saves and draws.

use crate::{Folder, number};

const WINE: &str = "fit wine.csv --label cultivar --positive 2";

#[test]
fn auto_prints_each_basis_that_it_compared() {
    let folder = Folder::new();
    let text = folder.text(&format!("{WINE} --basis auto"));
    let json = folder.json(&format!("{WINE} --basis auto"));
    let candidates = json["candidates"].as_array().unwrap();
    assert_eq!(candidates.len(), 3);
    for candidate in candidates {
        let basis = candidate["basis"].as_str().unwrap();
        let concordance = number(candidate, "/concordance");
        assert!(
            text.contains(&format!(
                "{basis}: AUC {concordance:.4} on 178 held-out rows"
            )),
            "{text}"
        );
    }
    assert!(text.contains(&format!(
        "basis        {},",
        json["basis"].as_str().unwrap()
    )));
}

#[test]
fn a_basis_chooses_its_penalty_unless_one_is_given() {
    let folder = Folder::new();
    let trials = |flags: &str| {
        let json = folder.json(&format!("{WINE} --basis additive{flags}"));
        json["cross_validation"].as_array().map_or(0, Vec::len)
    };
    assert!(trials("") > 2 && trials(" --folds 3") > 2);
    assert_eq!(trials(" --l2 1e-4"), 0);
}

#[test]
fn saving_a_radial_model_warns_of_its_rows_and_the_file_scores_as_the_fit_did() {
    let folder = Folder::new();
    for (basis, holds_rows) in [("additive", false), ("radial", true)] {
        let fit = format!("{WINE} --basis {basis} --l2 0.1");
        let saving = folder.run(&format!("{fit} --model m.json"));
        assert_eq!(
            saving.stderr.contains("holds 178 training rows"),
            holds_rows
        );
        assert_eq!(
            number(&folder.json("eval m.json wine.csv"), "/test/concordance"),
            number(&folder.json(&fit), "/train/concordance")
        );
        assert_eq!(
            folder
                .text("predict m.json wine.csv --explain 2")
                .lines()
                .count(),
            179
        );
    }
}

#[test]
fn the_report_draws_a_curve_for_each_column_and_keeps_its_name_as_text() {
    let folder = Folder::new();
    let row = |k: usize| {
        format!(
            "{},{},{}\n",
            k % 13,
            ["<i>", "b"][k % 2],
            u8::from(k % 13 + k % 3 > 7)
        )
    };
    folder.write(
        "d.csv",
        format!("<x>,g,y\n{}", (0..200).map(row).collect::<String>()),
    );
    folder.text("fit d.csv --label y --basis additive --report r.html");
    let page = folder.read("r.html");
    assert!(page.contains("<title>&lt;x&gt;</title>") && page.contains("<title>g</title>"));
    assert!(!page.contains("<x>") && !page.contains("<i>"));
}
