//! `tuplewise fit`.

mod report;

use std::{
    ops::ControlFlow,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

use serde_json::json;
use tuplewise::{Choice, FitOptions, Model, Penalty, Progress, Task};
use tuplewise_report::number;

use crate::{
    flags::{Data, Steps, Testing, check_cutoff, whole},
    output::{Failure, Output, destination, grouped, results, row, table, warn},
};

/// The coefficients that are printed. JSON and the model file have them all.
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Fit {
    /// A CSV, LIBSVM or .npy file, perhaps compressed; `-` is standard input
    #[arg(value_name = "DATA")]
    path: PathBuf,
    /// Save the model here
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    model: Option<PathBuf>,
    /// Write a page with the learning curve, the ROC curve and the coefficients
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Keep a metric's k leading directions
    #[arg(long, value_name = "K", help_heading = "Output")]
    components: Option<usize>,
    /// The k of NDCG@k, with groups [default: 10]
    #[arg(long, value_name = "K", help_heading = "Output")]
    cutoff: Option<usize>,
    #[command(flatten)]
    testing: Testing,
    #[command(flatten)]
    data: Data,
    /// The folds of `--l2 auto` [default: 5]
    #[arg(long, value_name = "K", help_heading = "Objective")]
    folds: Option<usize>,
    /// Stop once the objective is proven to be this close to its minimum
    #[arg(
        long,
        value_name = "ε",
        default_value = "1e-4",
        help_heading = "Stopping"
    )]
    tolerance: f64,
    /// Stop after this many tuples in any case
    #[arg(long, value_name = "N", value_parser = whole::<u64>, help_heading = "Stopping")]
    max_tuples: Option<u64>,
    /// The chance that a certificate is wrong, where it has to be sampled
    #[arg(
        long,
        value_name = "δ",
        default_value_t = 0.05,
        help_heading = "Stopping"
    )]
    delta: f64,
    /// `auto` needs no tuning; `polynomial` is the paper's, and any SGD flag but --batch and --seed selects it
    #[arg(long, value_parser = ["auto", "polynomial"], help_heading = "SGD, with steps γ1/(t + t0)^β")]
    schedule: Option<String>,
    #[command(flatten)]
    steps: Steps,
}

impl Fit {
    fn options(&self) -> Result<FitOptions, Failure> {
        let mut options = FitOptions::default();
        options.objective = self.data.objective()?;
        match (&mut options.objective.l2, self.folds) {
            (Penalty::CrossValidated(folds), Some(given)) => *folds = given,
            (_, Some(_)) => {
                return Err(Failure::Usage("--folds applies only with --l2 auto".into()));
            }
            (_, None) => {}
        }
        options.polynomial = match (self.schedule.as_deref(), self.steps.polynomial_flag()) {
            (Some("auto"), Some(flag)) => {
                return Err(Failure::Usage(format!(
                    "--{flag} contradicts --schedule auto"
                )));
            }
            (Some("auto") | None, None) => None,
            _ => Some(self.steps.polynomial()),
        };
        (options.batch, options.seed, options.delta) =
            (self.steps.batch, self.steps.seed, self.delta);
        (options.tolerance, options.max_tuples) = (self.tolerance, self.max_tuples);
        (options.components, options.cutoff) =
            (self.components, self.cutoff.unwrap_or(options.cutoff));
        options.check()?;
        Ok(options)
    }

    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        let options = self.options()?;
        let (path, test_path) = (Some(&self.path), self.testing.test.as_ref());
        let model_file = destination("model", self.model.as_ref(), &[path, test_path])?;
        let report_file = destination(
            "report",
            self.report.as_ref(),
            &[path, test_path, self.model.as_ref()],
        )?;

        let started = Instant::now();
        let (train, test) = self
            .testing
            .load(&self.data, &self.path, options.seed, output)?;
        check_cutoff(self.cutoff.is_some(), &train)?;
        let load_seconds = started.elapsed().as_secs_f64();
        let (mut rows, mut notes) = (results::data_rows(&train), train.notes().to_vec());
        let fit = tuplewise::fit_observed(train, &options, observer(output))?;
        let (model, summary) = (&fit.model, fit.model.summary());
        output.notes(&fit.notes);
        fit.warning
            .iter()
            .for_each(|warning| warn("warning", warning));
        model_file
            .map(|file| file.write(model.to_json().as_bytes()))
            .transpose()?;

        let evaluation = test.as_ref().map(|test| fit.evaluate(test)).transpose()?;
        notes.extend(
            test.iter()
                .flat_map(|test| test.notes())
                .chain(&fit.notes)
                .chain(&fit.warning)
                .cloned(),
        );
        rows.extend(fit_rows(&fit, &options));
        rows.extend(results::evaluation_rows(
            "train",
            model.task(),
            &summary.train,
        ));
        rows.extend(
            evaluation
                .iter()
                .flat_map(|test| results::evaluation_rows("test", model.task(), test)),
        );
        if let Some(file) = report_file {
            let page = report::page(
                &self.path,
                &fit,
                &options,
                evaluation.as_ref(),
                &rows,
                &notes,
            );
            file.write(page.to_html().as_bytes())?;
        }
        rows.push(row![
            "seconds",
            format!(
                "load {load_seconds:.3}, fit {:.3}, certify {:.3}",
                fit.fit_seconds, fit.certify_seconds
            )
        ]);
        let json = || {
            let mut json = results::model_json(model);
            json["test"] = json!(evaluation);
            json["schedule"] = json!(if fit.settings.is_some() {
                "polynomial"
            } else {
                "auto"
            });
            json["settings"] = json!(fit.settings.as_ref().map(results::settings_json));
            json["cross_validation"] = json!(fit.trials);
            json["seconds"] = json!({"load": load_seconds, "fit": fit.fit_seconds, "certify": fit.certify_seconds});
            json["notes"] = json!(notes);
            json
        };
        output.result(json, || table(&rows) + &coefficients(&fit))
    }
}

/// Shows progress, and ends the fit at the first Ctrl-C. A second ends the program.
fn observer(output: Output) -> impl FnMut(&Progress) -> ControlFlow<()> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    // Without the handler Ctrl-C still ends the program, so a failure to set it is no error.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(130);
        }
    });
    let bar = output.progress("{bar:20} {human_pos} of at most {human_len} tuples, {elapsed}{msg}");
    move |progress| {
        bar.set_length(progress.budget);
        bar.set_position(progress.tuples);
        bar.set_message(
            progress
                .objective
                .map_or_else(String::new, |value| format!(", objective {value:.6}")),
        );
        if INTERRUPTED.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

fn fit_rows(fit: &tuplewise::Fit, options: &FitOptions) -> Vec<Vec<String>> {
    let (summary, certificate) = (fit.model.summary(), fit.model.summary().certificate);
    let objective = format!(
        "{:.7}{}: {} loss on {} {}, λ = {}{}, {} scaling",
        summary.objective,
        if summary.objective_is_exact {
            ""
        } else {
            " (an estimate)"
        },
        summary.loss.name(),
        grouped(summary.tuples),
        if fit.model.task() == Task::Metric {
            "triplets"
        } else {
            "pairs"
        },
        number(summary.l2),
        if fit.trials.is_empty() {
            ""
        } else {
            " by cross-validation"
        },
        summary.scale.name().replace("none", "no"),
    );
    let schedule = fit
        .settings
        .as_ref()
        .map_or("auto schedule".into(), results::settings_flags);
    let mut rows = vec![
        row![
            "SGD",
            format!(
                "{} steps on {} sampled tuples, {schedule}",
                grouped(summary.steps as f64),
                grouped(summary.tuples_drawn as f64)
            )
        ],
        row!["objective", objective],
    ];
    let Some(gap) = certificate.gap_bound else {
        return [rows, vec![row!["certificate", "none"]]].concat();
    };
    let (outcome, method) = (
        if certificate.reached {
            "reached"
        } else {
            "NOT reached"
        },
        certificate.method.name(),
    );
    // A bound is rounded up, so that the printed one is true as well.
    let (gap, tolerance) = (number(gap * (1.0 + 5e-4)), number(options.tolerance));
    rows.push(row!["certificate", format!("at most {gap} above the minimum ({method}, confidence {}); tolerance {tolerance} {outcome}", certificate.confidence)]);
    rows.push(row![
        "",
        "this bounds the optimisation error only, not the error on new data"
    ]);
    rows
}

/// The features by the size of their scaled coefficients, the largest first.
pub(crate) fn by_importance(fit: &tuplewise::Fit) -> Vec<usize> {
    let mut order: Vec<usize> = (0..fit.theta.len())
        .filter(|_| fit.model.task() != Task::Metric)
        .collect();
    order.sort_by(|&a, &b| fit.theta[b].abs().total_cmp(&fit.theta[a].abs()));
    order
}

/// A header, then a row for each of the `features`.
pub(crate) fn coefficient_rows(model: &Model, features: &[usize]) -> Vec<Vec<String>> {
    let (names, summary, intervals) = (model.feature_names(), model.summary(), model.intervals());
    let mut rows = vec![row!["feature", "coefficient"]];
    rows[0].extend(
        intervals
            .iter()
            .flat_map(|_| row!["standard error", "95% interval"]),
    );
    for &k in features {
        let mut cells = row![names[k], number(model.weights()[0][k])];
        if let Some((errors, intervals)) = summary.standard_errors.as_ref().zip(intervals.as_ref())
        {
            let flag = if summary.unidentified.contains(&names[k]) {
                " (not identified)"
            } else {
                ""
            };
            cells.extend(row![
                number(errors[k]),
                format!(
                    "{} to {}{flag}",
                    number(intervals[k][0]),
                    number(intervals[k][1])
                )
            ]);
        }
        rows.push(cells);
    }
    rows
}

fn coefficients(fit: &tuplewise::Fit) -> String {
    let order = by_importance(fit);
    let rest = match order.len() {
        0 => return String::new(),
        count if count > SHOWN => {
            format!(
                "… and {} with smaller effects; --json lists them all\n",
                count - SHOWN
            )
        }
        _ => String::new(),
    };
    format!(
        "\n{}{rest}",
        table(&coefficient_rows(
            &fit.model,
            &order[..SHOWN.min(order.len())]
        ))
    )
}
