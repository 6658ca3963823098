//! `tuplewise compare`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tuplewise::{Choice, Dataset, Error, FitOptions, Objective};
use tuplewise_report::{Page, Plot, Section, number};
use tuplewise_verification::{Comparison, Curve, compare};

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
pub(crate) struct Compare {
    /// A CSV, LIBSVM or .npy file. A fifth is held out, unless --test or --holdout says otherwise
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
        options.check()?;
        self.figures
            .check(&[Some(&self.path), self.testing.test.as_ref()])?;

        let (train, test) = self.load(output)?;
        let mut setup = results::data_rows(&train);
        let train = Objective::new(train, &options.objective)?;
        let test = train.on_test_data(test)?;
        let comparison = output.while_running(|| self.compare(&train, &test))?;
        output.notes(train.notes().iter().chain(&comparison.notes));

        setup.extend(self.method_rows(&comparison, &train, &test));
        let plots = comparison.plots();
        let page = self.page(&comparison, &setup, &plots);
        self.figures.write(&page, [("compare", plots.as_slice())])?;
        output.result(
            || self.json(&comparison),
            || format!("{}\n{}", table(&setup), table(&risk_rows(&comparison))),
        )
    }

    /// The flags as the options of a fit, which knows their ranges.
    fn fit_options(&self) -> Result<FitOptions, Error> {
        Ok(self.steps.options().with_objective(self.data.objective()?))
    }

    /// The training data and the test data.
    fn load(&mut self, output: Output) -> Result<(Dataset, Dataset), Failure> {
        if self.testing.test.is_none() && self.testing.holdout.is_none() {
            self.testing.holdout = Some(DEFAULT_HOLDOUT);
        }
        let (train, test) = self
            .testing
            .load(&self.data, &self.path, self.steps.seed, output)?;
        let test = test.ok_or(Failure::Usage("give --test or --holdout".into()))?;
        Ok((train, test))
    }

    fn compare(&self, train: &Objective, test: &Objective) -> Result<Comparison, Error> {
        let polynomial = self.steps.polynomial();
        let batch = self.steps.batch.unwrap_or(DEFAULT_BATCH);
        compare(train, test, &polynomial, batch, self.runs, self.steps.seed)
    }

    /// How SGD ran, and how its result was measured.
    fn method_rows(
        &self,
        comparison: &Comparison,
        train: &Objective,
        test: &Objective,
    ) -> Vec<Vec<String>> {
        let settings = theory::settings_flags(&comparison.settings);
        let mut rows = vec![row!["SGD", format!("{} runs of {settings}", self.runs)]];
        if let Some(size) = comparison.subsample {
            rows.push(row!["complete", subsample_text(size, train)]);
        }
        let risk = if test.is_exact() {
            "the mean loss over all test tuples"
        } else {
            "the mean loss over 100,000 sampled test tuples"
        };
        rows.push(row!["test risk", risk]);
        rows
    }

    fn page(&self, comparison: &Comparison, setup: &[Vec<String>], plots: &[Plot]) -> Page {
        let section = Section::new("Test risk")
            .with_text(comparison.notes.iter().map(|note| format!("Note: {note}.")))
            .with_plots(plots)
            .with_table(risk_rows(comparison))
            .with_table(under_a_blank_header(setup));
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let title = format!("Samplers compared on {name}");
        Page::new(
            title,
            "Each sampler uses the same number of tuples in a step.",
        )
        .with(section)
    }

    fn json(&self, comparison: &Comparison) -> Value {
        json!({
            "samplers": comparison.curves.iter().map(curve_json).collect::<Value>(),
            "steps": comparison.checkpoints,
            "runs": self.runs,
            "settings": theory::settings_json(&comparison.settings),
            "notes": comparison.notes,
        })
    }
}

fn subsample_text(size: usize, train: &Objective) -> String {
    let subsampling = train.space().subsampling();
    let has_classes = subsampling.is_ok_and(|of| of.sample_sizes().len() > 1);
    let from = if has_classes { " of each class" } else { "" };
    format!("all tuples among {size} random rows{from}")
}

/// A header, then each sampler's risk early in the run, half-way and at the end.
fn risk_rows(comparison: &Comparison) -> Vec<Vec<String>> {
    let last = comparison.checkpoints.len() - 1;
    let mut shown = vec![last / 5, last / 2, last];
    shown.dedup();
    let mut rows = vec![row![
        "sampler",
        "steps",
        "seconds",
        "test risk",
        "± standard deviation"
    ]];
    for curve in &comparison.curves {
        for &checkpoint in &shown {
            rows.push(row![
                curve.sampler.name(),
                grouped(comparison.checkpoints[checkpoint] as f64),
                number(curve.seconds[checkpoint]),
                number(curve.means[checkpoint]),
                number(curve.deviations[checkpoint])
            ]);
        }
    }
    rows
}

fn curve_json(curve: &Curve) -> Value {
    json!({
        "name": curve.sampler.name(),
        "final_risk_mean": curve.means.last(),
        "final_risk_sd": curve.deviations.last(),
        "risk_mean": curve.means,
        "risk_sd": curve.deviations,
        "seconds": curve.seconds,
    })
}
