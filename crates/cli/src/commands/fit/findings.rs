//! What a fit found, as text and as JSON.

use serde_json::{Value, json};
use tuplewise::{Basis, Choice, Evaluation, Fit, FitOptions, Precision, Scale};
use tuplewise_report::number;

use super::{
    bases,
    coefficients::{self, Ranking},
};
use crate::output::{grouped, results, row, table, theory};

/// The coefficients that are printed by default, which leave the summary on the screen.
const SHOWN: usize = 10;
/// A bound is printed to four digits. It is first raised by the most that this can take off, so
/// that the printed one is true as well.
const ROUNDING_UP: f64 = 1.0 + 5e-4;

/// A smaller optimism is within most tests' own error, and is left to JSON.
const NOTABLE_OPTIMISM: f64 = 0.01;

pub(super) struct Findings {
    pub(super) fit: Fit,
    pub(super) options: FitOptions,
    pub(super) test: Option<Evaluation>,
    /// What was understood of the training data.
    pub(super) data_rows: Vec<Vec<String>>,
    /// Those of the data and of the fit, and its warning.
    pub(super) notes: Vec<String>,
    pub(super) load_seconds: f64,
    /// How many coefficients a table lists, if that was said.
    pub(super) listed: Option<usize>,
}

impl Findings {
    pub(super) fn json(&self) -> Value {
        let fit = &self.fit;
        let mut json = results::model_json(&fit.model);
        json["test"] = json!(self.test);
        json["schedule"] = json!(if fit.settings.is_some() {
            "polynomial"
        } else {
            "auto"
        });
        json["settings"] = json!(fit.settings.as_ref().map(theory::settings_json));
        json["ending"] = json!(fit.ending.name());
        json["cross_validation"] = json!(fit.trials);
        json["candidates"] = json!(fit.candidates);
        json["seconds"] = json!({
            "load": self.load_seconds,
            "fit": fit.fit_seconds,
            "certify": fit.certify_seconds,
            "to_certificate": fit.seconds_to_certificate,
        });
        json["notes"] = json!(self.notes);
        json
    }

    pub(super) fn text(&self) -> String {
        let seconds = format!(
            "load {:.3}, fit {:.3}, certify {:.3}",
            self.load_seconds, self.fit.fit_seconds, self.fit.certify_seconds
        );
        let mut rows = self.summary_rows();
        rows.push(row!["seconds", seconds]);
        let has_curves = !self.fit.model.curves().is_empty();
        let of_the_model = if has_curves && self.listed.is_none() {
            self.curves_text()
        } else {
            self.coefficients_text()
        };
        table(&rows) + &of_the_model
    }

    pub(super) fn summary_rows(&self) -> Vec<Vec<String>> {
        let model = &self.fit.model;
        let mut rows = self.data_rows.clone();
        rows.extend(bases::rows(&self.fit));
        rows.push(self.steps_row());
        rows.push(row!["objective", self.objective_text()]);
        rows.extend(self.certificate_rows());
        rows.extend(results::evaluation_rows(
            "train",
            model.task(),
            &model.summary().train,
        ));
        rows.extend(self.optimism_row());
        if let Some(test) = &self.test {
            rows.extend(results::evaluation_rows("test", model.task(), test));
        }
        rows
    }

    fn optimism_row(&self) -> Option<Vec<String>> {
        let optimism = self.fit.model.summary().optimism?;
        let text = format!("expect about {optimism:.3} less on new rows (an estimate)");
        (optimism >= NOTABLE_OPTIMISM).then(|| row!["", text])
    }

    fn steps_row(&self) -> Vec<String> {
        let summary = self.fit.model.summary();
        let steps = grouped(summary.steps as f64);
        if self.fit.took_whole_steps {
            return row!["steps", format!("{steps}, each along the exact gradient")];
        }
        let tuples = grouped(summary.tuples_drawn as f64);
        let schedule = self
            .fit
            .settings
            .as_ref()
            .map_or("auto schedule".into(), theory::settings_flags);
        row![
            "SGD",
            format!("{steps} steps on {tuples} sampled tuples, {schedule}")
        ]
    }

    fn objective_text(&self) -> String {
        let summary = self.fit.model.summary();
        let estimate = if summary.objective_is_exact {
            ""
        } else {
            " (an estimate)"
        };
        let tuples = if self.fit.objective.space().arity() == 2 {
            "pairs"
        } else {
            "triplets"
        };
        let chosen = if self.fit.trials.is_empty() {
            ""
        } else {
            " by cross-validation"
        };
        let scale = match summary.scale {
            _ if self.fit.model.basis() != Basis::Linear => String::new(),
            Scale::None => ", no scaling".into(),
            scale => format!(", {} scaling", scale.name()),
        };
        format!(
            "{:.7}{estimate}: {} loss on {} {tuples}, λ = {}{chosen}{scale}",
            summary.objective,
            summary.loss.name(),
            grouped(summary.tuples),
            number(summary.l2),
        )
    }

    fn certificate_rows(&self) -> Vec<Vec<String>> {
        let certificate = self.fit.model.summary().certificate;
        let Some(gap) = certificate.gap_bound else {
            return vec![row!["certificate", "none"]];
        };
        let bound = format!(
            "at most {} above the minimum ({}, confidence {}); tolerance {} {}",
            number(gap * ROUNDING_UP),
            certificate.method.name(),
            certificate.confidence,
            number(self.options.tolerance),
            if certificate.reached {
                "reached"
            } else {
                "NOT reached"
            },
        );
        let caveat = "this bounds the optimisation error only, not the error on new data";
        let mut rows = vec![row!["certificate", bound], row!["", caveat]];
        let summary = self.fit.model.summary();
        if summary.precision == Some(Precision::Single) {
            rows.extend(
                summary
                    .certified_objective()
                    .map(|objective| row!["", format!("it is about {objective}")]),
            );
        }
        rows
    }

    fn curves_text(&self) -> String {
        let mut rows = bases::curve_rows(self.fit.model.curves());
        let rest = rows.split_off(rows.len().min(1 + SHOWN)).len();
        let more = match rest {
            0 => String::new(),
            _ => format!("… and {rest} more; "),
        };
        format!("\n{}{more}--report draws the curves\n", table(&rows))
    }

    fn coefficients_text(&self) -> String {
        let Some(ranking) = Ranking::of(&self.fit) else {
            return String::new();
        };
        let features = [ranking.identified.as_slice(), &ranking.unidentified].concat();
        let shown = self.listed.unwrap_or(SHOWN);
        let mut text = format!(
            "\n{}",
            table(&coefficients::rows(&self.fit.model, &features, shown))
        );
        if features.len() > shown {
            let rest = features.len() - shown;
            let kind = if ranking.unidentified.is_empty() {
                "with smaller effects"
            } else {
                "smaller or not identified"
            };
            text += &format!("… and {rest} {kind}; --coefficients all lists them\n");
        }
        text
    }
}
