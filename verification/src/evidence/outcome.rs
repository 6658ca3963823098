//! The result of testing one claim.

use std::fmt;

use tuplewise_report::{Plot, Section, number};

use super::{check::Check, power::Power};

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
    /// Its name in words.
    pub title: &'static str,
    /// What it says, and any remark on this run.
    pub text: Vec<String>,
    /// The verdict.
    pub verdict: Verdict,
    /// The comparisons, the headline first.
    pub checks: Vec<Check>,
    /// The same tests on wrong formulas or algorithms, which must fail.
    pub controls: Vec<Check>,
    /// How wrong each formula must be for the checks to notice. Its controls are among `controls`.
    pub powers: Vec<Power>,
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
        (!self.controls.is_empty()).then(|| self.controls.iter().all(Check::is_rejected))
    }

    /// The factor by which any of the claim's principal formulas must be wrong for it to be
    /// rejected, at least 99 times in 100: either way for an equality, and too small for a bound.
    pub fn detects(&self) -> Option<f64> {
        let principal = self.powers.iter().filter(|power| power.is_principal);
        principal.map(|power| power.detects).reduce(f64::max)
    }

    /// A header, then a row for each formula's power.
    pub fn power_table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![["formula", "detects", ""].map(String::from).to_vec()];
        for power in &self.powers {
            let remark = if power.is_principal {
                ""
            } else {
                "not counted in the claim's factor"
            };
            rows.push(vec![
                power.formula.clone(),
                number(power.detects),
                remark.into(),
            ]);
        }
        rows
    }

    /// A header, then a row for each check and each control.
    pub fn table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![HEADER.map(String::from).to_vec()];
        for check in &self.checks {
            let result = if check.passes() { "passes" } else { "FAILS" };
            rows.push(row(check.name.clone(), check, result));
        }
        for control in &self.controls {
            let result = if control.is_rejected() {
                "caught"
            } else {
                "MISSED"
            };
            rows.push(row(format!("control: {}", control.name), control, result));
        }
        rows
    }

    /// The claim as part of a report, whose HTML id is the claim's.
    pub fn section(&self) -> Section {
        let section = Section::new(self.title)
            .with_id(self.id)
            .with_aside(self.id)
            .with_badge(self.verdict.to_string(), self.verdict == Verdict::Holds)
            .with_text(&self.text)
            .with_plots(&self.plots)
            .with_table(self.table());
        if self.powers.is_empty() {
            return section;
        }
        section.with_table(self.power_table())
    }
}

const HEADER: [&str; 7] = [
    "check",
    "observed",
    "predicted",
    "predicted/observed",
    "allowance",
    "result",
    "the allowance is for",
];

fn row(name: String, check: &Check, result: &str) -> Vec<String> {
    let ratio = check.predicted / check.observed;
    let ratio = if ratio.is_normal() {
        number(ratio)
    } else {
        String::new()
    };
    vec![
        name,
        number(check.observed),
        format!("{} {}", check.relation(), number(check.predicted)),
        ratio,
        number(check.allowance),
        result.into(),
        sources(check),
    ]
}

/// The parts of an allowance. One under this share of it does not show in four digits.
fn sources(check: &Check) -> String {
    const VISIBLE: f64 = 1e-4;
    let mut parts = check.allowances();
    parts.retain(|part| !(part.amount < VISIBLE * check.allowance));
    if let [only] = parts[..] {
        return only.source.into();
    }
    let shown = parts
        .iter()
        .map(|part| format!("{} {}", part.source, number(part.amount)));
    shown.collect::<Vec<_>>().join(" + ")
}
