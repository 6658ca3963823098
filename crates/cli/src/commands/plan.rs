//! `tuplewise plan`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tuplewise::{Objective, Rehearsal};
use tuplewise_report::number;

use crate::{
    flags::{Data, Steps},
    output::{Failure, Output, grouped, results, row, table, theory},
};

#[derive(clap::Args)]
#[command(mut_arg("steps", |flag| flag.hide(true)))]
pub(crate) struct Plan {
    /// A data file or folder, perhaps compressed; `-` is standard input
    #[arg(value_name = "DATA")]
    path: PathBuf,
    /// The distance from the minimum that the objective should reach
    #[arg(long, value_name = "ε", default_value = "1e-4")]
    tolerance: f64,
    /// Plan for this share of runs to reach it, such as 0.95 [default: plan for the mean]
    #[arg(long, value_name = "P")]
    confidence: Option<f64>,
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
        if (self.confidence).is_some_and(|level| !(0.0 < level && level < 1.0)) {
            return Err(Failure::Usage(
                "--confidence must be between 0 and 1".into(),
            ));
        }

        let data = self.data.load(&self.path, output)?;
        let mut rows = results::data_rows(&data);
        let objective = Objective::new(data, &options.objective)?;
        let plan = match self.confidence {
            Some(level) => tuplewise::plan_with_confidence(&objective, &options, level)?,
            None => tuplewise::plan(&objective, &options)?,
        };
        output.notes(objective.notes().iter().chain(&plan.notes));

        rows.extend(self.rows(&plan));
        output.result(|| self.json(&plan), || table(&rows))
    }

    /// Whether the schedule is the product's own.
    fn is_recommended(&self) -> bool {
        self.steps.polynomial_flag().is_none()
    }

    fn rows(&self, plan: &tuplewise::Plan) -> Vec<Vec<String>> {
        let tolerance = number(self.tolerance);
        let whose = if self.is_recommended() {
            "recommended"
        } else {
            "your schedule"
        };
        let caveat = if plan.forecast_is_refuted {
            "trial runs refute this"
        } else {
            "this is no bound"
        };
        let in_mean = format!("to a mean gap of {tolerance}; {caveat}");
        let mut rows = vec![
            row![
                "constants",
                theory::constants_text(&plan.analysis.constants)
            ],
            row!["minimum", format!("{:.7}", plan.analysis.minimum)],
            row![whose, self.flags(plan)],
            row!["forecast", cost_text(plan, plan.forecast_steps, &in_mean)],
        ];
        if let Some(level) = self.confidence {
            let level = tuplewise::io::Value::Number(level);
            let meaning =
                format!("until {level} of the runs are within {tolerance}; this is no bound");
            rows.push(row![
                "confidence",
                cost_text(plan, plan.confident_steps, &meaning)
            ]);
        }
        rows.extend(
            plan.rehearsal
                .map(|rehearsal| row!["", rehearsal_text(rehearsal)]),
        );
        let proven = "proven in mean for the steps 2/(α(t + 2l/α))";
        rows.push(row![
            "guarantee",
            cost_text(plan, plan.guaranteed_steps, proven)
        ]);
        rows.push(row!["sampling", sampling_text(plan)]);
        rows
    }

    /// The flags with which `fit` carries out the plan.
    fn flags(&self, plan: &tuplewise::Plan) -> String {
        let flags = theory::settings_flags(&plan.settings);
        let steps = match self.confidence {
            Some(_) => plan.confident_steps,
            None => plan.forecast_steps.filter(|_| !plan.forecast_is_refuted),
        };
        match steps {
            Some(steps) => format!("{flags} --steps {steps}"),
            None => flags,
        }
    }

    fn json(&self, plan: &tuplewise::Plan) -> Value {
        let confident = self.confidence.map(|level| {
            let mut cost = cost_json(plan, plan.confident_steps);
            cost["confidence"] = json!(level);
            cost["trial_runs"] = json!(plan.rehearsal.map_or(0, |rehearsal| rehearsal.runs));
            cost["trial_runs_within"] = json!(plan.rehearsal.map(|rehearsal| rehearsal.within));
            cost["inflation"] = json!(plan.rehearsal.map(|rehearsal| rehearsal.inflation));
            cost
        });
        json!({
            "tolerance": self.tolerance,
            "constants": theory::constants_json(&plan.analysis.constants),
            "matrices": theory::matrices_json(&plan.analysis, &plan.noise),
            "minimum": plan.analysis.minimum,
            "recommended": theory::settings_json(&plan.settings),
            "is_recommended": self.is_recommended(),
            "forecast": cost_json(plan, plan.forecast_steps),
            "forecast_is_refuted": plan.forecast_is_refuted,
            "confident": confident,
            "guaranteed": cost_json(plan, plan.guaranteed_steps),
            "variance_ratio": plan.variance_ratio,
            "variance_ratio_is_exact": plan.variance_ratio_is_exact,
            "notes": plan.notes,
        })
    }
}

fn seconds(plan: &tuplewise::Plan, steps: u64) -> f64 {
    steps as f64 * plan.seconds_per_step
}

fn cost_text(plan: &tuplewise::Plan, steps: Option<u64>, meaning: &str) -> String {
    let Some(steps) = steps else {
        return "none".into();
    };
    let seconds = number(seconds(plan, steps));
    let unit = if steps == 1 { "step" } else { "steps" };
    format!(
        "{} {unit}, about {seconds} s, {meaning}",
        grouped(steps as f64)
    )
}

fn cost_json(plan: &tuplewise::Plan, steps: Option<u64>) -> Value {
    json!({"steps": steps, "seconds": steps.map(|steps| seconds(plan, steps))})
}

fn rehearsal_text(rehearsal: Rehearsal) -> String {
    format!(
        "by the limit law times {}; {} of {} trial runs were within it",
        number(rehearsal.inflation),
        rehearsal.within,
        rehearsal.runs
    )
}

fn sampling_text(plan: &tuplewise::Plan) -> String {
    let Some(ratio) = plan.variance_ratio.map(number) else {
        return "not compared".into();
    };
    let estimated = if plan.variance_ratio_is_exact {
        ""
    } else {
        "an estimated "
    };
    format!(
        "complete subsampling has {estimated}{ratio} times the gradient variance, at equal cost"
    )
}
