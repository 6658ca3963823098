//! `tuplewise plan`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tuplewise::Objective;
use tuplewise_report::number;

use crate::{
    flags::{Data, Steps},
    output::{Failure, Output, grouped, results, row, table, theory},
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
        let objective = self.data.objective()?;
        let options = self
            .steps
            .options()
            .with_objective(objective)
            .with_tolerance(self.tolerance);
        options.check()?;

        let data = self.data.load(&self.path, output)?;
        let mut rows = results::data_rows(&data);
        let objective = Objective::new(data, &options.objective)?;
        let plan = tuplewise::plan(&objective, &options)?;
        output.notes(objective.notes().iter().chain(&plan.notes));

        rows.extend(plan_rows(&plan, self.tolerance));
        output.result(|| plan_json(&plan, self.tolerance), || table(&rows))
    }
}

fn seconds(plan: &tuplewise::Plan, steps: u64) -> f64 {
    steps as f64 * plan.seconds_per_step
}

fn plan_rows(plan: &tuplewise::Plan, tolerance: f64) -> Vec<Vec<String>> {
    let cost = |steps: Option<u64>, meaning: &str| match steps {
        Some(steps) => {
            let seconds = number(seconds(plan, steps));
            format!(
                "{} steps, about {seconds} s, {meaning}",
                grouped(steps as f64)
            )
        }
        None => "none".into(),
    };
    let forecast = format!("to a mean gap of {}; this is no bound", number(tolerance));
    let guarantee = "proven in mean for the steps 2/(α(t + 2l/α))";

    let mut recommended = theory::settings_flags(&plan.settings);
    if let Some(steps) = plan.forecast_steps {
        recommended += &format!(" --steps {steps}");
    }
    let sampling = match plan.variance_ratio.map(number) {
        Some(ratio) => {
            format!(
                "complete subsampling has about {ratio} times the gradient variance, at equal cost"
            )
        }
        None => "not compared".into(),
    };
    vec![
        row![
            "constants",
            theory::constants_text(&plan.analysis.constants)
        ],
        row!["minimum", format!("{:.7}", plan.analysis.minimum)],
        row!["recommended", recommended],
        row!["forecast", cost(plan.forecast_steps, &forecast)],
        row!["guarantee", cost(plan.guaranteed_steps, guarantee)],
        row!["sampling", sampling],
    ]
}

fn plan_json(plan: &tuplewise::Plan, tolerance: f64) -> Value {
    let cost = |steps: Option<u64>| json!({"steps": steps, "seconds": steps.map(|steps| seconds(plan, steps))});
    json!({
        "tolerance": tolerance,
        "constants": theory::constants_json(&plan.analysis.constants),
        "minimum": plan.analysis.minimum,
        "recommended": theory::settings_json(&plan.settings),
        "forecast": cost(plan.forecast_steps),
        "guaranteed": cost(plan.guaranteed_steps),
        "variance_ratio": plan.variance_ratio,
        "notes": plan.notes,
    })
}
