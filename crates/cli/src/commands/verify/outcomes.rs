//! The outcomes of claims as a table, as JSON and as an exit code, for the suite and for a study.

use serde_json::{Value, json};
use tuplewise_report::{Page, Plot, Section, number};
use tuplewise_verification::{Check, Outcome, Power};

use crate::output::{Failure, row};

pub(super) const EVIDENCE: &str =
    "A simulation is evidence, not proof. The proofs are in the manual.";

/// A table's cell that has no value.
pub(super) const BLANK: &str = "-";

/// Each claim's verdict under its title, which links to its section.
pub(super) fn summary(outcomes: &[Outcome]) -> Section {
    let rows = rows_named_by(outcomes, |outcome| outcome.title);
    let ids = outcomes.iter().map(|outcome| outcome.id);
    Section::new("Summary").with_linked_table(rows, ids)
}

/// A header, then each claim's id, verdict and headline.
pub(super) fn verdict_rows(outcomes: &[Outcome]) -> Vec<Vec<String>> {
    rows_named_by(outcomes, |outcome| outcome.id)
}

fn rows_named_by(outcomes: &[Outcome], name: fn(&Outcome) -> &str) -> Vec<Vec<String>> {
    let mut rows = vec![row![
        "claim",
        "verdict",
        "observed",
        "predicted",
        "allowance",
        "ratio",
        "detects",
        "control",
        "what is shown"
    ]];
    rows.extend(
        outcomes
            .iter()
            .map(|outcome| verdict_row(name(outcome), outcome)),
    );
    rows
}

fn verdict_row(name: &str, outcome: &Outcome) -> Vec<String> {
    let control = match outcome.control_caught() {
        Some(true) => "caught",
        Some(false) => "MISSED",
        None => BLANK,
    };
    let mut row = row![name, outcome.verdict];
    row.extend(
        outcome
            .headline()
            .map_or(row![BLANK, BLANK, BLANK, BLANK], check_cells),
    );
    row.push(outcome.detects().map_or(BLANK.into(), number));
    row.push(control.into());
    row.push(outcome.headline().map_or("", |check| &check.name).into());
    row
}

fn check_cells(check: &Check) -> Vec<String> {
    let ratio = check.predicted / check.observed;
    let ratio = if ratio.is_normal() {
        number(ratio)
    } else {
        BLANK.into()
    };
    row![
        number(check.observed),
        format!("{} {}", check.relation(), number(check.predicted)),
        number(check.allowance),
        ratio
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
        "detects": outcome.detects(),
        "powers": outcome.powers.iter().map(power_json).collect::<Value>(),
        "statement": outcome.text.first(),
        "checks": outcome.checks.iter().map(check_json).collect::<Value>(),
        "controls": outcome.controls.iter().map(check_json).collect::<Value>(),
    })
}

fn power_json(power: &Power) -> Value {
    json!({
        "formula": power.formula,
        "detects": power.detects,
        "is_principal": power.is_principal,
    })
}

fn check_json(check: &Check) -> Value {
    let allowances = check.allowances().into_iter();
    json!({
        "name": check.name,
        "observed": check.observed,
        "predicted": check.predicted,
        "is_bound": check.is_bound,
        "allowance": check.allowance,
        "allowances": allowances.map(|part| json!({"source": part.source, "amount": part.amount})).collect::<Value>(),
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
