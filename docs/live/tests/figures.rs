//! The figures, as the page calls them.

use tuplewise_live::{FIGURES, draw};

const CONSTANTS: &str = r#""strong-convexity": "1", "smoothness": "2", "step-size": "0.25""#;

#[test]
fn every_figure_opens_on_a_picture_that_markdown_leaves_whole() {
    for figure in FIGURES {
        let still = figure.still().unwrap();
        assert!(still.contains(r#"class="caption""#), "{}", figure.name);
        assert!(!still.contains("NaN") && !still.contains("\n\n"), "{still}");
    }
}

#[test]
fn the_calculator_gives_the_reference_values() {
    let run = r#""decay": "0.75", "batch": " 4 ", "variance": "1", "initial-squared-error": "1", "offset": """#;
    let sheet = draw("calculator", &format!("{{{CONSTANTS}, {run}}}"));
    for line in [
        "C₁</td><td>0.3153",
        "recursion (4)</td><td>6.389e-4",
        "sharp</td><td>3.518e-4",
    ] {
        assert!(sheet.contains(line), "{sheet}");
    }
}

#[test]
fn a_bad_field_is_named_and_stays_text() {
    let refusal = draw("calculator", &format!(r#"{{{CONSTANTS}, "decay": "<b>"}}"#));
    assert!(
        refusal.contains("--decay") && refusal.contains("&lt;b&gt;"),
        "{refusal}"
    );
    let refusal = draw("calculator", &format!(r#"{{{CONSTANTS}, "delta": "2"}}"#));
    assert!(
        refusal.contains("--delta must be between 0 and 1"),
        "{refusal}"
    );
}

#[test]
fn a_request_that_no_page_makes_is_refused() {
    for (name, values) in [
        ("none", "{}"),
        ("rate", "{}"),
        ("rate", r#"{"step-size": "99"}"#),
        ("rate", "["),
    ] {
        assert!(draw(name, values).contains("refusal"), "{name} {values}");
    }
}
