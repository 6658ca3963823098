//! `tuplewise compare`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tuplewise::{Choice, Dataset, Error, FitOptions, Objective};
use tuplewise_report::{Page, Plot, Section, number};
use tuplewise_verification::{Comparison, Curve, compare_batches, plot_against_batch};

use crate::{
    flags::{Data, Steps, Testing, whole},
    output::{
        Failure, Output, figures::Figures, grouped, results, row, table, theory,
        under_a_blank_header,
    },
};

/// The share of the rows that is held out if no flag names the test data.
const DEFAULT_HOLDOUT: f64 = 0.2;
/// The default that the help of `--batch` states.
const DEFAULT_BATCH: usize = 16;

#[derive(clap::Args)]
#[command(mut_args(Steps::for_comparing))]
pub(crate) struct Compare {
    /// A data file or folder. A fifth is held out, unless --test or --holdout says otherwise
    #[arg(value_name = "DATA")]
    path: PathBuf,
    /// The runs of each sampler
    #[arg(long, value_name = "N", default_value = "50", value_parser = whole::<usize>)]
    runs: usize,
    #[command(flatten)]
    figures: Figures,
    #[command(flatten)]
    testing: Testing,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    steps: Steps,
}

impl Compare {
    pub(crate) fn run(mut self, output: Output) -> Result<(), Failure> {
        let options = self.fit_options()?;
        for &batch in self.batches() {
            options.clone().with_batch(batch).check()?;
        }
        self.figures
            .check(&[Some(&self.path), self.testing.test.as_ref()])?;

        let (train, test) = self.load(output)?;
        let mut setup = results::data_rows(&train);
        let train = Objective::new(train, &options.objective)?;
        let test = train.on_test_data(test)?;
        let comparisons = output.while_running(|| self.compare(&train, &test))?;
        let notes = notes(&comparisons);
        output.notes(train.notes().iter().chain(&notes));

        for comparison in &comparisons {
            setup.extend(self.method_rows(comparison, &train));
        }
        setup.extend(level_rows(&comparisons[0], &test));
        let risks = risk_rows(&comparisons);
        let plots = plots(&comparisons);
        let section = Section::new("Test risk")
            .with_text(notes.iter().map(|note| format!("Note: {note}.")))
            .with_plots(&plots)
            .with_table(risks.clone())
            .with_table(under_a_blank_header(&setup));
        self.figures
            .write(&self.page().with(section), [("compare", plots.as_slice())])?;
        output.result(
            || self.json(&comparisons, &notes),
            || format!("{}\n{}", table(&setup), table(&risks)),
        )
    }

    /// There is at least one.
    fn batches(&self) -> &[usize] {
        match self.steps.batches() {
            [] => &[DEFAULT_BATCH],
            given => given,
        }
    }

    /// The flags as the options of a fit, which knows their ranges.
    fn fit_options(&self) -> Result<FitOptions, Error> {
        let objective = self.data.objective()?.with_principal_components(true);
        Ok(self.steps.options().with_objective(objective))
    }

    /// The training data and the test data.
    fn load(&mut self, output: Output) -> Result<(Dataset, Dataset), Failure> {
        if self.testing.test.is_none() && self.testing.holdout.is_none() {
            self.testing.holdout = Some(DEFAULT_HOLDOUT);
        }
        let (train, test) = self.testing.load(
            &self.data,
            std::slice::from_ref(&self.path),
            self.steps.seed,
            output,
        )?;
        let test = test.ok_or(Failure::Usage("give --test or --holdout".into()))?;
        Ok((train, test))
    }

    fn compare(&self, train: &Objective, test: &Objective) -> Result<Vec<Comparison>, Error> {
        let polynomial = self.steps.polynomial();
        let seed = self.steps.seed;
        compare_batches(train, test, &polynomial, self.batches(), self.runs, seed)
    }

    /// How SGD ran.
    fn method_rows(&self, comparison: &Comparison, train: &Objective) -> Vec<Vec<String>> {
        let settings = theory::settings_flags(&comparison.settings);
        let mut rows = vec![row!["SGD", format!("{} runs of {settings}", self.runs)]];
        if let Some(size) = comparison.subsample {
            rows.push(row!["complete", subsample_text(size, train)]);
        }
        rows
    }

    fn page(&self) -> Page {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        Page::new(
            format!("Samplers compared on {name}"),
            "Each sampler uses the same number of tuples in a step. A forecast is that of Theorem 1 \
             at a finite step, and is no bound.",
        )
    }

    fn json(&self, comparisons: &[Comparison], notes: &[String]) -> Value {
        let mut samplers = Vec::new();
        for comparison in comparisons {
            let of_curve = |curve| curve_json(curve, comparison);
            samplers.extend(comparison.curves.iter().map(of_curve));
        }
        let first = &comparisons[0];
        json!({
            "samplers": samplers,
            "steps": first.checkpoints,
            "runs": self.runs,
            "settings": theory::settings_json(&first.settings),
            "start_risk": first.start_risk,
            "optimum_risk": first.optimum_risk,
            "notes": notes,
        })
    }
}

/// Each note once, however many batches give it.
fn notes(comparisons: &[Comparison]) -> Vec<String> {
    let mut notes = Vec::new();
    for note in comparisons.iter().flat_map(|comparison| &comparison.notes) {
        if !notes.contains(note) {
            notes.push(note.clone());
        }
    }
    notes
}

fn plots(comparisons: &[Comparison]) -> Vec<Plot> {
    let mut plots: Vec<Plot> = comparisons.iter().flat_map(Comparison::plots).collect();
    if comparisons.len() > 1 {
        plots.push(plot_against_batch(comparisons));
    }
    plots
}

/// How the risk was measured, and its values at the start and at the optimum.
fn level_rows(comparison: &Comparison, test: &Objective) -> Vec<Vec<String>> {
    let risk = if test.is_exact() {
        "the mean loss over all test tuples"
    } else {
        "the mean loss over 100,000 sampled test tuples"
    };
    let mut rows = vec![
        row!["test risk", risk],
        row!["at the start", number(comparison.start_risk)],
    ];
    rows.extend((comparison.optimum_risk).map(|risk| row!["at the optimum", number(risk)]));
    rows
}

fn subsample_text(size: usize, train: &Objective) -> String {
    let subsampling = train.space().subsampling();
    let has_classes = subsampling.is_ok_and(|of| of.sample_sizes().len() > 1);
    let from = if has_classes { " of each class" } else { "" };
    format!("all tuples among {size} random rows{from}")
}

/// A header, then each sampler's risk early in the run, half-way and at the end.
fn risk_rows(comparisons: &[Comparison]) -> Vec<Vec<String>> {
    let mut rows = vec![row![
        "sampler",
        "batch",
        "steps",
        "seconds",
        "test risk",
        "± standard deviation",
        "forecast"
    ]];
    for comparison in comparisons {
        let last = comparison.checkpoints.len() - 1;
        let mut shown = vec![last / 5, last / 2, last];
        shown.dedup();
        for curve in &comparison.curves {
            rows.extend(shown.iter().map(|&at| risk_row(comparison, curve, at)));
        }
    }
    rows
}

fn risk_row(comparison: &Comparison, curve: &Curve, checkpoint: usize) -> Vec<String> {
    let forecast = curve.forecast.as_ref();
    row![
        curve.sampler.name(),
        grouped(comparison.settings.batch as f64),
        grouped(comparison.checkpoints[checkpoint] as f64),
        number(curve.seconds[checkpoint]),
        number(curve.means[checkpoint]),
        number(curve.deviations[checkpoint]),
        forecast.map_or("-".into(), |risks| number(risks[checkpoint]))
    ]
}

fn curve_json(curve: &Curve, comparison: &Comparison) -> Value {
    json!({
        "name": curve.sampler.name(),
        "batch": comparison.settings.batch,
        "step_size": comparison.settings.schedule.step_size(),
        "final_risk_mean": curve.means.last(),
        "final_risk_sd": curve.deviations.last(),
        "risk_mean": curve.means,
        "risk_sd": curve.deviations,
        "risk_forecast": curve.forecast,
        "seconds": curve.seconds,
    })
}
