//! `tuplewise plan`.

use std::path::PathBuf;

use serde_json::json;
use tuplewise::{FitOptions, Objective};
use tuplewise_report::number;

use crate::{
    flags::{Data, Steps},
    output::{Failure, Output, grouped, results, row, table},
};

#[derive(clap::Args)]
pub(crate) struct Plan {
    /// A CSV, LIBSVM or .npy file, perhaps compressed; `-` is standard input
    #[arg(value_name = "DATA")]
    path: PathBuf,
    /// The distance from the minimum that the objective should reach
    #[arg(long, value_name = "ε", default_value = "1e-4")]
    tolerance: f64,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    steps: Steps,
}

impl Plan {
    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        if self.steps.steps.is_some() {
            return Err(Failure::Usage(
                "--steps is what plan works out; give --tolerance".into(),
            ));
        }
        let mut options = FitOptions::default();
        (options.objective, options.polynomial) =
            (self.data.objective()?, Some(self.steps.polynomial()));
        (options.batch, options.seed, options.tolerance) =
            (self.steps.batch, self.steps.seed, self.tolerance);
        options.check()?;
        let data = self.data.load(&self.path, output)?;
        let mut rows = results::data_rows(&data);
        let objective = Objective::new(data, &options.objective)?;
        let plan = tuplewise::plan(&objective, &options)?;
        output.notes(objective.notes().iter().chain(&plan.notes));

        let seconds = |steps: u64| steps as f64 * plan.seconds_per_step;
        let cost = |steps: Option<u64>, meaning: &str| {
            steps.map_or("none".into(), |steps| {
                format!(
                    "{} steps, about {} s, {meaning}",
                    grouped(steps as f64),
                    number(seconds(steps))
                )
            })
        };
        let steps_flag = plan
            .forecast_steps
            .map_or_else(String::new, |steps| format!(" --steps {steps}"));
        let saved = |ratio| {
            format!(
                "complete subsampling has about {} times the gradient variance, at equal cost",
                number(ratio)
            )
        };
        rows.extend([
            row![
                "constants",
                results::constants_text(&plan.analysis.constants)
            ],
            row!["minimum", format!("{:.7}", plan.analysis.minimum)],
            row![
                "recommended",
                results::settings_flags(&plan.settings) + &steps_flag
            ],
            row![
                "forecast",
                cost(
                    plan.forecast_steps,
                    &format!(
                        "to a mean gap of {}; this is no bound",
                        number(self.tolerance)
                    )
                )
            ],
            row![
                "guarantee",
                cost(
                    plan.guaranteed_steps,
                    "proven in mean for the steps 2/(α(t + 2l/α))"
                )
            ],
            row![
                "sampling",
                plan.variance_ratio.map_or("not compared".into(), saved)
            ],
        ]);
        let json = || {
            json!({
                "tolerance": self.tolerance,
                "constants": results::constants_json(&plan.analysis.constants),
                "minimum": plan.analysis.minimum,
                "recommended": results::settings_json(&plan.settings),
                "forecast": {"steps": plan.forecast_steps, "seconds": plan.forecast_steps.map(seconds)},
                "guaranteed": {"steps": plan.guaranteed_steps, "seconds": plan.guaranteed_steps.map(seconds)},
                "variance_ratio": plan.variance_ratio,
                "notes": plan.notes,
            })
        };
        output.result(json, || table(&rows))
    }
}
