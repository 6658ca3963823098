//! The result of testing one claim.

use std::fmt;

use tuplewise_report::{Plot, Section, number};

use crate::{Check, lab::Lab};

/// What the evidence says of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Every check passes, and every control is caught.
    Holds,
    /// A check fails.
    Violated,
    /// The runs are too few to catch a control, or too short for a limit.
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
    pub(crate) fn new(id: &'static str, text: Vec<String>, lab: Lab) -> Self {
        let verdict = match () {
            () if lab.checks.is_empty() => Verdict::NotApplicable,
            () if !lab.checks.iter().all(Check::passes) => Verdict::Violated,
            () if lab.too_early || lab.controls.iter().any(Check::passes) => Verdict::Inconclusive,
            () => Verdict::Holds,
        };
        Self {
            id,
            text,
            verdict,
            checks: lab.checks,
            controls: lab.controls,
            plots: lab.plots,
        }
    }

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
        let row = |check: &Check, prefix: &str, results: [&str; 2]| {
            let ratio = check.predicted / check.observed;
            vec![
                format!("{prefix}{}", check.name),
                number(check.observed),
                format!(
                    "{}{}",
                    if check.is_bound { "≤ " } else { "" },
                    number(check.predicted)
                ),
                if ratio.is_normal() {
                    number(ratio)
                } else {
                    String::new()
                },
                number(check.allowance),
                results[usize::from(check.passes())].into(),
            ]
        };
        let header = [
            "check",
            "observed",
            "predicted",
            "predicted/observed",
            "allowance",
            "result",
        ]
        .map(String::from)
        .to_vec();
        let checks = self
            .checks
            .iter()
            .map(|check| row(check, "", ["FAILS", "passes"]));
        let controls = self
            .controls
            .iter()
            .map(|check| row(check, "control: ", ["caught", "MISSED"]));
        [header].into_iter().chain(checks).chain(controls).collect()
    }

    /// The claim as part of a report.
    pub fn section(&self) -> Section {
        let section = Section::new(self.id)
            .with_badge(self.verdict.to_string(), self.verdict == Verdict::Holds);
        section
            .with_text(&self.text)
            .with_plots(&self.plots)
            .with_table(self.table())
    }
}
