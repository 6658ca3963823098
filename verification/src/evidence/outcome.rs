//! The result of testing one claim.

use std::fmt;

use tuplewise_report::{Plot, Section, number};

use super::check::Check;

/// What the evidence says of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Every check passes, and every control is caught.
    Holds,
    /// A check fails.
    Violated,
    /// The runs are too few to catch a control or to test a bound, or too short for a limit.
    Inconclusive,
    /// A hypothesis fails.
    NotApplicable,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Holds => "holds",
            Self::Violated => "violated",
            Self::Inconclusive => "inconclusive",
            Self::NotApplicable => "not-applicable",
        })
    }
}

/// A claim, its verdict and its evidence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The claim's name.
    pub id: &'static str,
    /// What it says, and any remark on this run.
    pub text: Vec<String>,
    /// The verdict.
    pub verdict: Verdict,
    /// The comparisons, the headline first.
    pub checks: Vec<Check>,
    /// The same tests on wrong formulas or algorithms, which must fail.
    pub controls: Vec<Check>,
    /// The figures.
    pub plots: Vec<Plot>,
}

impl Outcome {
    /// The first check that fails, or else the first.
    pub fn headline(&self) -> Option<&Check> {
        self.checks
            .iter()
            .find(|check| !check.passes())
            .or(self.checks.first())
    }

    /// Whether every control was rejected, if there is any.
    pub fn control_caught(&self) -> Option<bool> {
        (!self.controls.is_empty()).then(|| !self.controls.iter().any(Check::passes))
    }

    /// A header, then a row for each check and each control.
    pub fn table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![HEADER.map(String::from).to_vec()];
        for check in &self.checks {
            let result = if check.passes() { "passes" } else { "FAILS" };
            rows.push(row(check.name.clone(), check, result));
        }
        for control in &self.controls {
            let result = if control.passes() { "MISSED" } else { "caught" };
            rows.push(row(format!("control: {}", control.name), control, result));
        }
        rows
    }

    /// The claim as part of a report.
    pub fn section(&self) -> Section {
        Section::new(self.id)
            .with_badge(self.verdict.to_string(), self.verdict == Verdict::Holds)
            .with_text(&self.text)
            .with_plots(&self.plots)
            .with_table(self.table())
    }
}

const HEADER: [&str; 6] = [
    "check",
    "observed",
    "predicted",
    "predicted/observed",
    "allowance",
    "result",
];

fn row(name: String, check: &Check, result: &str) -> Vec<String> {
    let relation = if check.is_bound { "≤ " } else { "" };
    let ratio = check.predicted / check.observed;
    let ratio = if ratio.is_normal() {
        number(ratio)
    } else {
        String::new()
    };
    vec![
        name,
        number(check.observed),
        format!("{relation}{}", number(check.predicted)),
        ratio,
        number(check.allowance),
        result.into(),
    ]
}
