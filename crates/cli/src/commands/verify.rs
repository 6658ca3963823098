//! `tuplewise verify`.

use std::path::PathBuf;

use clap::{
    ArgGroup,
    builder::{PossibleValue, PossibleValuesParser},
};
use serde_json::{Value, json};
use tuplewise::{FitOptions, Objective, theory::Constants};
use tuplewise_report::{Page, Section, number};
use tuplewise_verification::{
    BuiltIn, CLAIMS, Effort, FALSE_ALARM_RATE, Findings, Outcome, Study, Verdict, errata,
};

use crate::{
    flags::{Data, Steps, whole},
    output::{Failure, Output, figures::Figures, grouped, results, row, table},
};

const EVIDENCE: &str = "A simulation is evidence, not proof. The proofs are in the manual.";

#[derive(clap::Args)]
#[command(group = ArgGroup::new("subject").args(["path", "problem"]))]
pub(crate) struct Verify {
    /// Check the theory on this file, with its loss and schedule. Without it, test every claim on built-in problems
    #[arg(value_name = "DATA")]
    path: Option<PathBuf>,
    /// Check the theory on one built-in problem, with the SGD flags
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(BuiltIn::ALL.map(|(name, help)| PossibleValue::new(name).help(help))))]
    problem: Option<String>,
    /// Test only these claims, and print each of their checks
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = PossibleValuesParser::new(CLAIMS.map(|claim| claim.id)), conflicts_with = "subject")]
    claim: Vec<String>,
    /// `full` takes ten times as many runs
    #[arg(long, value_parser = ["quick", "full"], default_value = "quick")]
    effort: String,
    /// The independent runs on DATA or a --problem [default: 200]
    #[arg(long, value_name = "N", value_parser = whole::<usize>, requires = "subject")]
    runs: Option<usize>,
    /// The chance with which a bound in probability may fail [default: 0.05]
    #[arg(long, value_name = "δ", requires = "subject")]
    delta: Option<f64>,
    #[command(flatten)]
    figures: Figures,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    steps: Steps,
}

impl Verify {
    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        let mut options = FitOptions::default();
        (options.objective, options.polynomial) =
            (self.data.objective()?, Some(self.steps.polynomial()));
        (options.batch, options.delta) = (self.steps.batch, self.delta.unwrap_or(options.delta));
        options.check()?;
        if self.path.is_none() && !self.data.is_default() {
            return Err(Failure::Usage(
                "the flags of the data and the objective need a DATA file".into(),
            ));
        }
        let sgd_flag = self
            .steps
            .polynomial_flag()
            .or(self.steps.batch.map(|_| "batch"));
        if let (None, None, Some(flag)) = (&self.path, &self.problem, sgd_flag) {
            return Err(Failure::Usage(format!(
                "--{flag} needs a DATA file or --problem; each claim has its own schedule"
            )));
        }
        self.figures.check(&[self.path.as_ref()])?;
        match (&self.path, &self.problem) {
            (Some(path), _) => {
                let data = self.data.load(path, output)?;
                let rows = results::data_rows(&data);
                let objective = Objective::new(data, &options.objective)?;
                output.notes(objective.notes());
                let (analysis, kernel, start) =
                    (objective.analyze()?, objective.kernel(), objective.start());
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                self.study(
                    &name,
                    rows,
                    Study::new(objective.problem(&*kernel)?, &analysis, &start),
                    output,
                )
            }
            (_, Some(name)) => {
                let rows = BuiltIn::ALL
                    .iter()
                    .filter(|known| known.0 == name)
                    .map(|known| row!["problem", known.1])
                    .collect();
                self.study(name, rows, BuiltIn::named(name)?.study()?, output)
            }
            _ => self.suite(output),
        }
    }

    fn suite(&self, output: Output) -> Result<(), Failure> {
        let effort = if self.effort == "full" {
            Effort::Full
        } else {
            Effort::Quick
        };
        let claims: Vec<_> = CLAIMS
            .iter()
            .filter(|claim| self.claim.is_empty() || self.claim.iter().any(|id| id == claim.id))
            .collect();
        let (bar, mut outcomes) = (
            output.progress("{bar:20} {pos} of {len} claims, {elapsed}: {msg}"),
            Vec::new(),
        );
        bar.set_length(claims.len() as u64);
        for claim in claims {
            bar.set_message(claim.id);
            outcomes.push(claim.run(effort, self.steps.seed)?);
            bar.inc(1);
        }
        drop(bar);
        let errata = if self.claim.is_empty() {
            errata()?
        } else {
            Vec::new()
        };
        let mut slips = vec![row![
            "erratum",
            "truth",
            "printed",
            "confirmed",
            "what is wrong"
        ]];
        slips.extend(errata.iter().map(|e| {
            row![
                e.id,
                number(e.truth),
                number(e.printed),
                if e.confirmed { "yes" } else { "NO" },
                e.description
            ]
        }));

        let introduction = format!(
            "Each claim is tested on the SGD that users run, and so is a control that the same test must reject. Every allowance follows \
             from one false-alarm rate of {} for the whole page. The seed is {}. {EVIDENCE}",
            number(FALSE_ALARM_RATE),
            self.steps.seed
        );
        let page = Page::new("The theorems, tested", introduction)
            .with(Section::new("summary").with_table(verdicts(&outcomes)));
        let last = (!errata.is_empty()).then(|| {
            Section::new("errata")
                .with_text(["The paper's rates stand. These printed steps do not."])
                .with_table(slips.clone())
        });
        self.write(page, &outcomes, last)?;
        let json = || {
            let slip = |e: &tuplewise_verification::Erratum| json!({"id": e.id, "truth": e.truth, "printed": e.printed, "corrected": e.corrected, "confirmed": e.confirmed, "description": e.description});
            json!({"claims": claims_json(&outcomes), "errata": errata.iter().map(slip).collect::<Vec<_>>()})
        };
        let text = || {
            let details = |outcome: &Outcome| {
                format!(
                    "\n{}\n\n{}",
                    outcome.text.join("\n"),
                    table(&outcome.table())
                )
            };
            let rest = if errata.is_empty() {
                outcomes.iter().map(details).collect()
            } else {
                format!("\n{}", table(&slips))
            };
            format!("{}{rest}\n{EVIDENCE}\n", table(&verdicts(&outcomes)))
        };
        output.result(json, text)?;
        let failed = outcomes
            .iter()
            .filter(|outcome| outcome.verdict != Verdict::Holds)
            .map(|outcome| outcome.id);
        fail_if_any(failed.chain(errata.iter().filter(|e| !e.confirmed).map(|e| e.id)))
    }

    fn study(
        &self,
        name: &str,
        mut rows: Vec<Vec<String>>,
        mut study: Study<'_>,
        output: Output,
    ) -> Result<(), Failure> {
        (study.polynomial, study.seed) = (self.steps.polynomial(), self.steps.seed);
        (study.batch, study.delta) = (
            self.steps.batch.unwrap_or(study.batch),
            self.delta.unwrap_or(study.delta),
        );
        study.runs = self
            .runs
            .unwrap_or(study.runs * if self.effort == "full" { 10 } else { 1 });
        let spinner = output.progress("{spinner} running SGD, {elapsed}");
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
        let (findings, constants) = (study.run()?, study.analysis().constants);
        drop(spinner);

        let Findings {
            settings,
            hypotheses,
            measurements,
            outcomes,
            ..
        } = &findings;
        let rate = study
            .analysis()
            .setting(settings)
            .and_then(|setting| Ok(tuplewise::theory::published::rate_constant(&setting)?));
        rows.extend([
            row!["constants", results::constants_text(&constants)],
            row![
                if settings.schedule.decay() < 1.0 {
                    "C₁"
                } else {
                    "C₂"
                },
                rate.as_ref()
                    .map_or_else(|error| format!("no value: {error}"), |rate| number(*rate))
            ],
            row![
                "SGD",
                format!(
                    "{} runs of {}",
                    study.runs,
                    results::settings_flags(settings)
                )
            ],
        ]);
        let mut assumed = vec![row!["hypothesis", "holds", "because"]];
        assumed.extend(
            hypotheses
                .iter()
                .map(|h| row![h.statement, if h.holds { "yes" } else { "no" }, h.detail]),
        );
        let mut errors = vec![row![
            "steps",
            "observed ‖θ − θ*‖²",
            "± s.e.",
            "forecast",
            "sharp bound",
            "recursion (4)",
            "corrected",
            "sharp/observed"
        ]];
        errors.extend(measurements.iter().map(|at| {
            let cells = [
                Some(at.observed),
                Some(at.standard_error),
                at.forecast,
                at.sharp,
                at.recursion,
                at.corrected,
                at.sharp.map(|bound| bound / at.observed),
            ];
            [grouped(at.steps as f64)]
                .into_iter()
                .chain(cells.map(|cell| cell.map_or("-".into(), number)))
                .collect()
        }));

        let setup = Section::new("the problem")
            .with_table([vec![row!["", ""]], rows.clone()].concat())
            .with_table(assumed.clone())
            .with_table(errors.clone());
        self.write(
            Page::new(format!("The theory on {name}"), EVIDENCE).with(setup),
            outcomes,
            None,
        )?;
        let remarks: Vec<String> = outcomes
            .iter()
            .flat_map(|outcome| {
                outcome.text[1..]
                    .iter()
                    .map(|remark| format!("{}: {remark}", outcome.id))
            })
            .collect();
        let text = || {
            let tables = [&rows, &assumed, &errors, &verdicts(outcomes)]
                .map(|rows| table(rows))
                .join("\n");
            remarks
                .iter()
                .fold(tables + "\n", |text, remark| text + remark + "\n")
        };
        output.result(
            || study_json(&findings, &constants, rate.ok(), &remarks),
            text,
        )?;
        fail_if_any(
            outcomes
                .iter()
                .filter(|outcome| outcome.verdict == Verdict::Violated)
                .map(|outcome| outcome.id),
        )
    }

    fn write(
        &self,
        page: Page,
        outcomes: &[Outcome],
        last: Option<Section>,
    ) -> Result<(), Failure> {
        let page = outcomes
            .iter()
            .map(Outcome::section)
            .chain(last)
            .fold(page, Page::with);
        self.figures.write(
            &page,
            outcomes
                .iter()
                .map(|outcome| (outcome.id, &outcome.plots[..])),
        )
    }
}

fn fail_if_any<'a>(ids: impl Iterator<Item = &'a str>) -> Result<(), Failure> {
    let ids: Vec<&str> = ids.collect();
    if ids.is_empty() {
        Ok(())
    } else {
        Err(Failure::Failed(format!(
            "these did not hold: {}",
            ids.join(", ")
        )))
    }
}

fn verdicts(outcomes: &[Outcome]) -> Vec<Vec<String>> {
    let line = |outcome: &Outcome| {
        let control = outcome
            .control_caught()
            .map_or("-", |caught| if caught { "caught" } else { "MISSED" });
        let Some(check) = outcome.headline() else {
            return row![outcome.id, outcome.verdict, "-", "-", "-", control, ""];
        };
        let predicted = format!(
            "{}{}",
            if check.is_bound { "≤ " } else { "" },
            number(check.predicted)
        );
        let ratio = Some(check.predicted / check.observed)
            .filter(|ratio| ratio.is_normal())
            .map_or("-".into(), number);
        row![
            outcome.id,
            outcome.verdict,
            number(check.observed),
            predicted,
            ratio,
            control,
            check.name
        ]
    };
    [row![
        "claim",
        "verdict",
        "observed",
        "predicted",
        "ratio",
        "control",
        "what is shown"
    ]]
    .into_iter()
    .chain(outcomes.iter().map(line))
    .collect()
}

fn claims_json(outcomes: &[Outcome]) -> Value {
    let checks = |checks: &[tuplewise_verification::Check]| -> Value {
        let one = |c: &tuplewise_verification::Check| json!({"name": c.name, "observed": c.observed, "predicted": c.predicted, "is_bound": c.is_bound, "allowance": c.allowance, "passes": c.passes()});
        checks.iter().map(one).collect()
    };
    let claim = |outcome: &Outcome| {
        json!({
            "id": outcome.id,
            "verdict": outcome.verdict.to_string(),
            "observed": outcome.headline().map(|check| check.observed),
            "predicted": outcome.headline().map(|check| check.predicted),
            "control_caught": outcome.control_caught(),
            "statement": outcome.text[0],
            "checks": checks(&outcome.checks),
            "controls": checks(&outcome.controls),
        })
    };
    outcomes.iter().map(claim).collect()
}

fn study_json(
    findings: &Findings,
    constants: &Constants,
    rate: Option<f64>,
    notes: &[String],
) -> Value {
    let hypotheses = findings
        .hypotheses
        .iter()
        .map(|h| json!({"statement": h.statement, "holds": h.holds, "detail": h.detail}));
    let checkpoints = findings.measurements.iter().map(|at| {
        json!({
            "steps": at.steps, "observed": at.observed, "standard_error": at.standard_error, "forecast": at.forecast,
            "sharp": at.sharp, "recursion": at.recursion, "corrected": at.corrected,
        })
    });
    json!({
        "claims": claims_json(&findings.outcomes),
        "errata": [],
        "constants": results::constants_json(constants),
        "rate_constant": rate,
        "settings": results::settings_json(&findings.settings),
        "hypotheses": hypotheses.collect::<Value>(),
        "checkpoints": checkpoints.collect::<Value>(),
        "vacuous": findings.vacuous,
        "notes": notes,
    })
}
