//! The outcomes of claims as a table, as JSON and as an exit code, for the suite and for a study.

use serde_json::{Value, json};
use tuplewise_report::{Page, Plot, number};
use tuplewise_verification::{Check, Outcome};

use crate::output::{Failure, row};

pub(super) const EVIDENCE: &str =
    "A simulation is evidence, not proof. The proofs are in the manual.";

/// A table's cell that has no value.
pub(super) const BLANK: &str = "-";

/// A header, then each claim's verdict and headline.
pub(super) fn verdict_rows(outcomes: &[Outcome]) -> Vec<Vec<String>> {
    let mut rows = vec![row![
        "claim",
        "verdict",
        "observed",
        "predicted",
        "ratio",
        "control",
        "what is shown"
    ]];
    rows.extend(outcomes.iter().map(verdict_row));
    rows
}

fn verdict_row(outcome: &Outcome) -> Vec<String> {
    let control = match outcome.control_caught() {
        Some(true) => "caught",
        Some(false) => "MISSED",
        None => BLANK,
    };
    let Some(check) = outcome.headline() else {
        return row![
            outcome.id,
            outcome.verdict,
            BLANK,
            BLANK,
            BLANK,
            control,
            ""
        ];
    };
    let relation = if check.is_bound { "≤ " } else { "" };
    let ratio = check.predicted / check.observed;
    let ratio = if ratio.is_normal() {
        number(ratio)
    } else {
        BLANK.into()
    };
    row![
        outcome.id,
        outcome.verdict,
        number(check.observed),
        format!("{relation}{}", number(check.predicted)),
        ratio,
        control,
        check.name
    ]
}

pub(super) fn outcome_json(outcome: &Outcome) -> Value {
    let headline = outcome.headline();
    json!({
        "id": outcome.id,
        "verdict": outcome.verdict.to_string(),
        "observed": headline.map(|check| check.observed),
        "predicted": headline.map(|check| check.predicted),
        "control_caught": outcome.control_caught(),
        "statement": outcome.text.first(),
        "checks": outcome.checks.iter().map(check_json).collect::<Value>(),
        "controls": outcome.controls.iter().map(check_json).collect::<Value>(),
    })
}

fn check_json(check: &Check) -> Value {
    json!({
        "name": check.name,
        "observed": check.observed,
        "predicted": check.predicted,
        "is_bound": check.is_bound,
        "allowance": check.allowance,
        "passes": check.passes(),
    })
}

/// The page, followed by a section for each outcome.
pub(super) fn with_sections(page: Page, outcomes: &[Outcome]) -> Page {
    outcomes.iter().map(Outcome::section).fold(page, Page::with)
}

/// Each outcome's plots, under the name that they are exported by.
pub(super) fn named_plots(outcomes: &[Outcome]) -> impl Iterator<Item = (&str, &[Plot])> {
    outcomes
        .iter()
        .map(|outcome| (outcome.id, outcome.plots.as_slice()))
}

pub(super) fn fail_if_any<'a>(ids: impl Iterator<Item = &'a str>) -> Result<(), Failure> {
    let ids: Vec<&str> = ids.collect();
    if ids.is_empty() {
        return Ok(());
    }
    Err(Failure::Failed(format!(
        "these did not hold: {}",
        ids.join(", ")
    )))
}
