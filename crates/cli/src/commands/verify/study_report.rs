//! What a study found, as text, as JSON and as a page.

use serde_json::{Value, json};
use tuplewise::{Analysis, theory::published};
use tuplewise_report::{Page, Section, number};
use tuplewise_verification::{Findings, Hypothesis, Measurement, Study};

use super::outcomes::{BLANK, EVIDENCE, outcome_json, summary, verdict_rows, with_sections};
use crate::output::{grouped, row, table, theory, under_a_blank_header};

/// What was studied.
pub(super) struct Subject {
    pub(super) name: String,
    /// The lines that describe it.
    pub(super) rows: Vec<Vec<String>>,
}

pub(super) struct Report<'a> {
    subject: &'a Subject,
    findings: &'a Findings,
    runs: usize,
    analysis: &'a Analysis,
    /// C₁ or C₂, or why it has no value.
    rate_constant: Result<f64, String>,
}

impl<'a> Report<'a> {
    pub(super) fn new(subject: &'a Subject, study: &Study<'a>, findings: &'a Findings) -> Self {
        Self {
            subject,
            findings,
            runs: study.runs,
            analysis: study.analysis(),
            rate_constant: rate_constant(findings),
        }
    }

    pub(super) fn page(&self) -> Page {
        let problem = Section::new("The problem")
            .with_table(under_a_blank_header(&self.setup_rows()))
            .with_table(self.hypothesis_rows())
            .with_table(self.measurement_rows());
        let title = format!("The theory on {}", self.subject.name);
        let outcomes = &self.findings.outcomes;
        let page = Page::new(title, EVIDENCE)
            .with(summary(outcomes))
            .with(problem);
        with_sections(page, outcomes)
    }

    pub(super) fn text(&self) -> String {
        let remarks: String = self
            .remarks()
            .into_iter()
            .map(|remark| remark + "\n")
            .collect();
        let parts = [
            table(&self.setup_rows()),
            table(&self.hypothesis_rows()),
            table(&self.measurement_rows()),
            table(&verdict_rows(&self.findings.outcomes)),
            remarks,
        ];
        parts.join("\n")
    }

    pub(super) fn json(&self) -> Value {
        let findings = self.findings;
        json!({
            "claims": findings.outcomes.iter().map(outcome_json).collect::<Value>(),
            "errata": [],
            "constants": theory::constants_json(&self.analysis.constants),
            "matrices": theory::matrices_json(self.analysis, &findings.noise),
            "rate_constant": self.rate_constant.as_ref().ok(),
            "settings": theory::settings_json(&findings.settings),
            "hypotheses": findings.hypotheses.iter().map(hypothesis_json).collect::<Value>(),
            "checkpoints": findings.measurements.iter().map(measurement_json).collect::<Value>(),
            "vacuous": findings.vacuous,
            "notes": self.remarks(),
        })
    }

    fn setup_rows(&self) -> Vec<Vec<String>> {
        let settings = &self.findings.settings;
        let symbol = theory::rate_symbol(settings.schedule.decay());
        let rate_constant = match &self.rate_constant {
            Ok(value) => number(*value),
            Err(error) => format!("no value: {error}"),
        };
        let sgd = format!("{} runs of {}", self.runs, theory::settings_flags(settings));
        let mut rows = self.subject.rows.clone();
        rows.push(row![
            "constants",
            theory::constants_text(&self.analysis.constants)
        ]);
        rows.push(row![symbol, rate_constant]);
        rows.push(row!["SGD", sgd]);
        rows
    }

    fn hypothesis_rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![row!["hypothesis", "holds", "because"]];
        for hypothesis in &self.findings.hypotheses {
            rows.push(row![
                hypothesis.statement,
                hypothesis.answer(),
                hypothesis.detail
            ]);
        }
        rows
    }

    fn measurement_rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![row![
            "steps",
            "observed ‖θ − θ*‖²",
            "± s.e.",
            "forecast",
            "sharp bound",
            "recursion (4)",
            "corrected",
            "sharp/observed"
        ]];
        rows.extend(self.findings.measurements.iter().map(measurement_row));
        rows
    }

    /// What each outcome says after its statement.
    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for outcome in &self.findings.outcomes {
            for remark in outcome.text.iter().skip(1) {
                remarks.push(format!("{}: {remark}", outcome.id));
            }
        }
        remarks
    }
}

fn rate_constant(findings: &Findings) -> Result<f64, String> {
    let setting = findings.setting.as_ref().ok_or("no bound applies")?;
    published::rate_constant(setting).map_err(|error| error.to_string())
}

fn measurement_row(measurement: &Measurement) -> Vec<String> {
    let cell = |value: Option<f64>| value.map_or(BLANK.into(), number);
    let looseness = measurement.sharp.map(|bound| bound / measurement.observed);
    row![
        grouped(measurement.steps as f64),
        number(measurement.observed),
        number(measurement.standard_error),
        cell(measurement.forecast),
        cell(measurement.sharp),
        cell(measurement.recursion),
        cell(measurement.corrected),
        cell(looseness)
    ]
}

fn hypothesis_json(hypothesis: &Hypothesis) -> Value {
    json!({
        "statement": hypothesis.statement,
        "holds": hypothesis.holds,
        "detail": hypothesis.detail,
    })
}

fn measurement_json(measurement: &Measurement) -> Value {
    json!({
        "steps": measurement.steps,
        "observed": measurement.observed,
        "standard_error": measurement.standard_error,
        "forecast": measurement.forecast,
        "sharp": measurement.sharp,
        "recursion": measurement.recursion,
        "corrected": measurement.corrected,
    })
}
