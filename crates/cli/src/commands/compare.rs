//! `tuplewise compare`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tuplewise::{Choice, FitOptions, Objective};
use tuplewise_report::{Page, Section, number};
use tuplewise_verification::{Curve, compare};

use crate::{
    flags::{Data, Steps, Testing, whole},
    output::{Failure, Output, figures::Figures, grouped, results, row, table},
};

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
        let (mut options, polynomial) = (FitOptions::default(), self.steps.polynomial());
        (options.objective, options.polynomial, options.batch) = (
            self.data.objective()?,
            Some(polynomial.clone()),
            self.steps.batch,
        );
        options.check()?;
        self.figures
            .check(&[Some(&self.path), self.testing.test.as_ref()])?;
        self.testing.holdout = self
            .testing
            .holdout
            .or(self.testing.test.is_none().then_some(0.2));
        let (train, test) = self
            .testing
            .load(&self.data, &self.path, self.steps.seed, output)?;
        let (mut rows, test) = (
            results::data_rows(&train),
            test.ok_or(Failure::Usage("give --test or --holdout".into()))?,
        );
        let train = Objective::new(train, &options.objective)?;
        let test = train.on_test_data(test)?;
        let spinner = output.progress("{spinner} running SGD, {elapsed}");
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
        let comparison = compare(
            &train,
            &test,
            &polynomial,
            self.steps.batch.unwrap_or(16),
            self.runs,
            self.steps.seed,
        )?;
        drop(spinner);
        output.notes(train.notes().iter().chain(&comparison.notes));

        let last = comparison.checkpoints.len() - 1;
        rows.push(row![
            "SGD",
            format!(
                "{} runs of {}",
                self.runs,
                results::settings_flags(&comparison.settings)
            )
        ]);
        rows.extend(comparison.subsample.map(|size| {
            let samples = train
                .space()
                .subsampling()
                .map_or(1, |of| of.sample_sizes().len());
            let from = if samples > 1 { " of each class" } else { "" };
            row![
                "complete",
                format!("all tuples among {size} random rows{from}")
            ]
        }));
        rows.push(row![
            "test risk",
            if test.is_exact() {
                "the mean loss over all test tuples"
            } else {
                "the mean loss over 100,000 sampled test tuples"
            }
        ]);
        let mut risks = vec![row![
            "sampler",
            "steps",
            "seconds",
            "test risk",
            "± standard deviation"
        ]];
        for curve in &comparison.curves {
            let mut shown = vec![last / 5, last / 2, last];
            shown.dedup();
            let line = |k: usize| {
                row![
                    curve.sampler.name(),
                    grouped(comparison.checkpoints[k] as f64),
                    number(curve.seconds[k]),
                    number(curve.means[k]),
                    number(curve.deviations[k])
                ]
            };
            risks.extend(shown.into_iter().map(line));
        }
        let (plots, name) = (
            comparison.plots(),
            self.path.file_name().unwrap_or_default().to_string_lossy(),
        );
        let section = Section::new("Test risk")
            .with_text(comparison.notes.iter().map(|note| format!("Note: {note}.")))
            .with_plots(&plots)
            .with_table(risks.clone())
            .with_table([vec![row!["", ""]], rows.clone()].concat());
        let page = Page::new(
            format!("Samplers compared on {name}"),
            "Each sampler uses the same number of tuples in a step.",
        )
        .with(section);
        self.figures.write(&page, [("compare", &plots[..])])?;

        let sampler = |curve: &Curve| {
            json!({
                "name": curve.sampler.name(), "final_risk_mean": curve.means[last], "final_risk_sd": curve.deviations[last],
                "risk_mean": curve.means, "risk_sd": curve.deviations, "seconds": curve.seconds,
            })
        };
        let json = || {
            json!({
                "samplers": comparison.curves.iter().map(sampler).collect::<Value>(),
                "steps": comparison.checkpoints,
                "runs": self.runs,
                "settings": results::settings_json(&comparison.settings),
                "notes": comparison.notes,
            })
        };
        output.result(json, || format!("{}\n{}", table(&rows), table(&risks)))
    }
}
