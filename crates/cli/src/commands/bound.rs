//! `tuplewise bound`.

use serde_json::{Value, json};
use tuplewise::theory::{
    Constants, DMatrix, Error, Guarantee, Iterate, KernelClass, Linearization, MAX_STEPS,
    RiskBound, SampleShape, Schedule, Setting, corrected, independent_blocks, published, sharp,
};
use tuplewise_report::number;

use crate::{
    flags::whole,
    output::{Failure, Output, row, table},
};

#[derive(clap::Args)]
pub(crate) struct Bound {
    /// α: the risk's strong convexity
    #[arg(long, value_name = "α", help_heading = "Constants")]
    strong_convexity: f64,
    /// l: every kernel's smoothness
    #[arg(long, value_name = "l", help_heading = "Constants")]
    smoothness: f64,
    /// L: the risk's smoothness [default: l]
    #[arg(long, value_name = "L", help_heading = "Constants")]
    risk_smoothness: Option<f64>,
    /// μ: every kernel's strong convexity
    #[arg(
        long,
        value_name = "μ",
        default_value_t = 0.0,
        help_heading = "Constants"
    )]
    kernel_convexity: f64,
    /// v1: the variance of one tuple's gradient at θ*
    #[arg(long, value_name = "v1", help_heading = "Constants")]
    variance: Option<f64>,
    /// a_1: the squared distance from the start to θ*
    #[arg(long, value_name = "a_1", help_heading = "Constants")]
    initial_squared_error: Option<f64>,
    /// M: a bound on one tuple's centred gradient at θ*
    #[arg(long, value_name = "M", help_heading = "Constants")]
    noise_bound: Option<f64>,
    /// M1: a sure bound on the distance to θ*
    #[arg(long, value_name = "M1", help_heading = "Constants")]
    error_bound: Option<f64>,
    /// A bound on one tuple's gradient variance at any θ
    #[arg(long, value_name = "vmax", help_heading = "Constants")]
    uniform_variance: Option<f64>,
    /// A bound on one tuple's centred gradient at any θ
    #[arg(long, value_name = "bmax", help_heading = "Constants")]
    uniform_noise_bound: Option<f64>,
    /// The gradient's norm at θ*, if a constraint holds it back
    #[arg(
        long,
        value_name = "NORM",
        default_value_t = 0.0,
        help_heading = "Constants"
    )]
    boundary_gradient: f64,
    /// γ1, in the steps γ1/(t + t0)^β
    #[arg(long, value_name = "γ1", help_heading = "Run")]
    step_size: f64,
    /// β
    #[arg(long, value_name = "β", default_value_t = 1.0, help_heading = "Run")]
    decay: f64,
    /// t0
    #[arg(long, value_name = "t0", default_value_t = 0.0, help_heading = "Run")]
    offset: f64,
    /// The tuples in a step
    #[arg(long, value_name = "B", default_value = "16", value_parser = whole::<u64>, help_heading = "Run")]
    batch: u64,
    /// The bounds are on the error after this many steps
    #[arg(long, value_name = "T", default_value = "1000", value_parser = whole::<u64>, help_heading = "Run")]
    steps: u64,
    /// The chance that a bound in probability fails
    #[arg(long, value_name = "δ", default_value_t = 0.05, help_heading = "Run")]
    delta: f64,
    /// Also bound the chance that each of the martingales S₁, S₂, S₃ reaches this
    #[arg(long, value_name = "ε", help_heading = "Run")]
    epsilon: Option<f64>,
    /// Also find the steps, and the batch, that bring the mean squared error to this
    #[arg(long, value_name = "ERROR", help_heading = "Run")]
    target: Option<f64>,
    /// Γ, the Hessian at θ*, as in "2,0.5;0.5,1"
    #[arg(long, value_name = "MATRIX", value_parser = matrix, requires = "covariance", help_heading = "Theorem 1")]
    hessian: Option<DMatrix<f64>>,
    /// The covariance of one tuple's gradient at θ*; its trace is the default v1
    #[arg(long, value_name = "MATRIX", value_parser = matrix, requires = "hessian", help_heading = "Theorem 1")]
    covariance: Option<DMatrix<f64>>,
    /// V: the VC dimension of the kernels
    #[arg(long, value_name = "V", requires_all = ["kernel_range", "sample_sizes"], help_heading = "Theorem 2")]
    vc_dimension: Option<u64>,
    /// The least and the greatest value of a kernel
    #[arg(long, value_name = "LOW,HIGH", value_parser = matrix, allow_hyphen_values = true, requires = "vc_dimension", help_heading = "Theorem 2")]
    kernel_range: Option<DMatrix<f64>>,
    /// The rows in each sample
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = whole::<usize>, requires = "vc_dimension", help_heading = "Theorem 2")]
    sample_sizes: Vec<usize>,
    /// The rows that a tuple takes from each [default: 1]
    #[arg(
        long,
        value_name = "D,…",
        value_delimiter = ',',
        requires = "vc_dimension",
        help_heading = "Theorem 2"
    )]
    degrees: Vec<usize>,
}

fn matrix(text: &str) -> Result<DMatrix<f64>, String> {
    let row = |row: &str| {
        row.split(',')
            .map(|entry| entry.trim().parse::<f64>())
            .collect::<Result<Vec<_>, _>>()
    };
    let rows = text.split(';').map(row).collect::<Result<Vec<_>, _>>().ok();
    let rows = rows.filter(|rows| rows.iter().all(|row| row.len() == rows[0].len()));
    let rows = rows.ok_or(
        "it must be rows of numbers of one length, with `,` within a row and `;` between rows",
    )?;
    Ok(DMatrix::from_fn(rows.len(), rows[0].len(), |i, j| {
        rows[i][j]
    }))
}

/// The flag whose name is in the theory's name for a number.
fn usage(error: Error) -> Failure {
    let (text, command) = (error.to_string(), crate::command());
    let flags = command
        .find_subcommand("bound")
        .into_iter()
        .flat_map(clap::Command::get_arguments)
        .filter_map(clap::Arg::get_long);
    let named = |flag: &&str| {
        text.to_lowercase()
            .split(" must")
            .next()
            .is_some_and(|name| name.contains(&flag.replace('-', " ")))
    };
    Failure::Usage(
        flags
            .filter(named)
            .max_by_key(|flag| flag.len())
            .map_or(text.clone(), |flag| format!("--{flag}: {text}")),
    )
}

/// The results so far, in both forms.
#[derive(Default)]
struct Sheet {
    json: Value,
    rows: Vec<Vec<String>>,
    notes: Vec<String>,
}

impl Sheet {
    fn heading(&mut self, text: &str) {
        self.rows.extend([row![""], row![text]]);
    }

    /// `key` is a path with dots. A failure is null, with its reason.
    fn add<T: Into<Value>>(&mut self, key: &str, name: &str, result: Result<T, Error>) {
        let (value, text) = match result.map(Into::into) {
            Ok(value) => (value.clone(), show(&value)),
            Err(error) => {
                self.notes.push(format!("{key}: {error}"));
                (Value::Null, format!("no value: {error}"))
            }
        };
        *key.split('.')
            .fold(&mut self.json, |json, part| &mut json[part]) = value;
        self.rows.push(row![format!("  {name}"), text]);
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Array(items) => items
            .iter()
            .map(show)
            .collect::<Vec<_>>()
            .join(if items[0].is_array() { "; " } else { ", " }),
        Value::Object(parts) => parts
            .iter()
            .map(|(name, part)| format!("{name} {}", show(part)))
            .collect::<Vec<_>>()
            .join(", "),
        _ if value.is_u64() => value.to_string(),
        _ => number(value.as_f64().unwrap_or(f64::NAN)),
    }
}

fn nested(matrix: DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix
        .row_iter()
        .map(|row| row.iter().copied().collect())
        .collect()
}

const PRINTED: &str = "published (not reliable)";

impl Bound {
    fn variance(&self) -> Option<f64> {
        self.variance.or(self
            .covariance
            .as_ref()
            .filter(|matrix| matrix.is_square())
            .map(DMatrix::trace))
    }

    fn setting(&self) -> Result<Setting, Error> {
        let mut constants = Constants::new(self.strong_convexity, self.smoothness);
        constants.risk_smoothness = self.risk_smoothness.unwrap_or(self.smoothness);
        (constants.kernel_convexity, constants.boundary_gradient) =
            (self.kernel_convexity, self.boundary_gradient);
        constants.variance = self.variance().unwrap_or(0.0);
        constants.initial_squared_error = self.initial_squared_error.unwrap_or(0.0);
        (constants.noise_bound, constants.error_bound) = (self.noise_bound, self.error_bound);
        (constants.uniform_variance, constants.uniform_noise_bound) =
            (self.uniform_variance, self.uniform_noise_bound);
        Setting::new(
            constants,
            Schedule::polynomial(self.step_size, self.decay, self.offset)?,
            self.batch,
        )
    }

    fn class(&self) -> Result<Option<KernelClass>, Failure> {
        let Some((dimension, range)) = self.vc_dimension.zip(self.kernel_range.as_ref()) else {
            return Ok(None);
        };
        let &[low, high] = range.as_slice() else {
            return Err(Failure::Usage("--kernel-range takes two numbers".into()));
        };
        if !self.degrees.is_empty() && self.degrees.len() != self.sample_sizes.len() {
            return Err(Failure::Usage(
                "--degrees needs one number for each of --sample-sizes".into(),
            ));
        }
        let shape = |(k, &size): (usize, &usize)| {
            SampleShape::new(size, self.degrees.get(k).copied().unwrap_or(1))
        };
        let shapes = self
            .sample_sizes
            .iter()
            .enumerate()
            .map(shape)
            .collect::<Result<Vec<_>, _>>();
        shapes
            .and_then(|shapes| {
                KernelClass::new(dimension, low..=high, independent_blocks(&shapes)?)
            })
            .map(Some)
            .map_err(usage)
    }

    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        let positive =
            |value: Option<f64>| value.is_none_or(|value| value > 0.0 && value.is_finite());
        for (holds, problem) in [
            (self.steps > 0, "--steps must be at least 1"),
            (
                0.0 < self.delta && self.delta < 1.0,
                "--delta must be between 0 and 1",
            ),
            (positive(self.target), "--target must be positive"),
            (positive(self.epsilon), "--epsilon must be positive"),
        ] {
            holds.then_some(()).ok_or(Failure::Usage(problem.into()))?;
        }
        let (setting, class) = (self.setting().map_err(usage)?, self.class()?);
        let linear = self.hessian.as_ref().zip(self.covariance.as_ref());
        let linear = linear
            .map(|(hessian, noise)| Linearization::new(hessian, &(noise / self.batch as f64)))
            .transpose()
            .map_err(usage)?;
        // A bound that lacks v1 or a_1 is not computed with a zero in its place.
        let whole = match (self.variance(), self.initial_squared_error) {
            (None, _) => Err(Error::Missing { name: "--variance" }),
            (_, None) => Err(Error::Missing {
                name: "--initial-squared-error",
            }),
            _ => Ok(&setting),
        };

        let mut sheet = Sheet::default();
        self.errors(&mut sheet, &setting, &whole);
        if let Some(linear) = linear {
            self.limit(&mut sheet, &setting, &linear);
        }
        if let Some(class) = class {
            self.population(&mut sheet, &whole, &class);
        }
        if let Some(target) = self.target {
            sheet.heading(&format!(
                "To bring the mean squared error to {}",
                number(target)
            ));
            for (key, guarantee) in [
                ("corrected", Guarantee::CorrectedMean),
                ("sharp", Guarantee::SharpMean),
            ] {
                let limit = if key == "sharp" {
                    MAX_STEPS / 10
                } else {
                    1 << 62
                };
                sheet.add(
                    &format!("steps_needed.{key}"),
                    &format!("steps, {key}"),
                    whole
                        .clone()
                        .and_then(|s| guarantee.steps_needed(s, target, limit)),
                );
                let within = if key == "sharp" && self.steps > MAX_STEPS / 100 {
                    Err(Error::TooManySteps {
                        steps: self.steps,
                        limit: MAX_STEPS / 100,
                    })
                } else {
                    whole.clone()
                };
                sheet.add(
                    &format!("batch_needed.{key}"),
                    &format!("or batch, {key}"),
                    within.and_then(|s| guarantee.batch_needed(s, self.steps, target)),
                );
            }
        }
        sheet.json["notes"] = json!(sheet.notes);
        output.result(|| sheet.json, || table(&sheet.rows[1..]))
    }

    fn errors(&self, sheet: &mut Sheet, setting: &Setting, whole: &Result<&Setting, Error>) {
        let (steps, delta) = (self.steps, self.delta);
        type Formula<'a> = &'a (dyn Fn(&Setting) -> Result<f64, Error> + Sync);
        let add = |sheet: &mut Sheet, group: &str, forms: &[(&str, &str, Formula<'_>)]| {
            use rayon::prelude::*;
            let values: Vec<_> = forms
                .par_iter()
                .map(|form| whole.clone().and_then(form.2))
                .collect();
            forms
                .iter()
                .zip(values)
                .for_each(|((key, name, _), value)| {
                    sheet.add(&format!("{group}.{key}"), name, value)
                });
        };
        sheet.heading("Proposition 2, as t → ∞");
        sheet.add(
            "rate_constant",
            if self.decay < 1.0 { "C₁" } else { "C₂" },
            published::rate_constant(setting),
        );
        sheet.add("eta", "η, for Theorem 1", setting.schedule().eta());
        sheet.heading(&format!("Mean squared error after {steps} steps"));
        add(
            sheet,
            "mean_squared_error",
            &[
                ("published", PRINTED, &|s| {
                    published::mean_squared_error(s, steps)
                }),
                ("corrected", "corrected", &|s| {
                    corrected::mean_squared_error(s, steps)
                }),
                ("recursion", "recursion (4)", &|s| {
                    corrected::recursion(s, steps)
                }),
                ("sharp", "sharp", &|s| sharp::mean_squared_error(s, steps)),
            ],
        );
        sheet.heading("Mean excess risk");
        let squared_error = ["sharp", "corrected"]
            .into_iter()
            .find_map(|form| sheet.json["mean_squared_error"][form].as_f64());
        add(
            sheet,
            "excess_risk",
            &[
                ("rate", "σ²C/t^β (asymptotic)", &|s| {
                    published::excess_risk_rate(s, steps)
                }),
                ("bound", "bound", &|s| {
                    s.excess_risk(squared_error.ok_or(Error::Missing {
                        name: "a bound on the mean squared error",
                    })?)
                }),
            ],
        );
        sheet.heading(&format!(
            "Squared error with probability {}",
            number(1.0 - delta)
        ));
        add(
            sheet,
            "deviation",
            &[
                ("published", PRINTED, &|s| {
                    published::deviation(s, steps, delta)
                }),
                ("corrected", "corrected", &|s| {
                    corrected::deviation(s, steps, delta)
                }),
                ("sharp", "sharp", &|s| sharp::deviation(s, steps, delta)),
                ("envelope", "sharp, at all steps at once", &|s| {
                    sharp::envelope(s, steps, delta)
                }),
            ],
        );
        sheet.heading("Azuma's inequality");
        sheet.add(
            "deviation_constant",
            "D_β",
            whole.clone().and_then(corrected::deviation_constant),
        );
        for (key, name, sums) in [
            ("exact", "exact", corrected::weight_sums(setting, steps)),
            (
                "corrected",
                "corrected",
                corrected::closed_weight_sums(setting, steps),
            ),
            (
                "published",
                "published",
                published::weight_sums(setting, steps),
            ),
        ] {
            sheet.add(
                &format!("weight_sums.{key}"),
                &format!("Σγ⁴P², Σγ̃²P², {name}"),
                sums.map(|sums| [sums.fourth, sums.second]),
            );
        }
        if let Some(epsilon) = self.epsilon {
            sheet.add(
                "azuma_tails.published",
                "tails of S₁, S₂, S₃, published",
                published::azuma_tails(setting, steps, epsilon),
            );
            sheet.add(
                "azuma_tails.corrected",
                "tails of S₁, S₂, S₃, corrected",
                corrected::azuma_tails(setting, steps, epsilon),
            );
        }
    }

    fn limit(&self, sheet: &mut Sheet, setting: &Setting, linear: &Linearization) {
        let schedule = setting.schedule();
        let interior = if self.boundary_gradient > 0.0 {
            Err(Error::Boundary {
                gradient_norm: self.boundary_gradient,
            })
        } else {
            Ok(())
        };
        let limit = interior
            .clone()
            .and(schedule.eta())
            .and_then(|eta| linear.limit_covariance(eta));
        let law = limit.clone().and_then(|limit| linear.risk_law(&limit));
        let origin = vec![0.0; self.hessian.as_ref().map_or(0, DMatrix::nrows)];
        let forecast =
            interior
                .clone()
                .and(linear.forecast(schedule, Iterate::Last, &origin, self.steps));
        sheet.heading("Theorem 1 (limits and forecasts, not bounds)");
        sheet.add("limit.covariance", "Σ*", limit.map(nested));
        sheet.add(
            "limit.averaged_covariance",
            "T × covariance of the average",
            interior
                .and(linear.averaged_covariance(schedule))
                .map(nested),
        );
        sheet.add(
            "limit.risk_mean",
            "excess risk/γ_t, mean",
            law.clone().map(|law| law.mean()),
        );
        sheet.add(
            "limit.risk_quantile",
            &format!("excess risk/γ_t, {} quantile", number(1.0 - self.delta)),
            law.and_then(|law| law.quantile(1.0 - self.delta)),
        );
        sheet.add(
            "forecast_covariance",
            &format!("covariance after {} steps", self.steps),
            forecast.map(|forecast| nested(forecast.covariance)),
        );
    }

    fn population(&self, sheet: &mut Sheet, whole: &Result<&Setting, Error>, class: &KernelClass) {
        let (steps, delta) = (self.steps, self.delta);
        sheet.heading("Uniform deviation of the risk");
        sheet.add(
            "uniform_deviation.mean.published",
            "mean, published",
            Ok(published::mean_uniform_deviation(class)),
        );
        sheet.add(
            "uniform_deviation.mean.corrected",
            "mean, corrected",
            Ok(corrected::mean_uniform_deviation(class)),
        );
        sheet.add(
            "uniform_deviation.probability.published",
            "with 1 − δ, published",
            published::uniform_deviation(class, delta),
        );
        sheet.add(
            "uniform_deviation.probability.corrected",
            "with 1 − δ, corrected",
            corrected::uniform_deviation(class, delta),
        );
        sheet.heading("Theorem 2: population excess risk");
        let mut add =
            |key: &str, name: &str, formula: &dyn Fn(&Setting) -> Result<RiskBound, Error>| {
                let parts = |risk: RiskBound| json!({"total": risk.total(), "optimization": risk.optimization, "estimation": risk.estimation});
                sheet.add(
                    &format!("population_risk.{key}"),
                    name,
                    whole.clone().and_then(formula).map(parts),
                );
            };
        add("mean.published", "mean, published (not reliable)", &|s| {
            published::mean_population_risk(s, class, steps)
        });
        add("mean.corrected", "mean, corrected", &|s| {
            corrected::mean_population_risk(s, class, steps)
        });
        add("mean.sharp", "mean, sharp", &|s| {
            sharp::mean_population_risk(s, class, steps)
        });
        add("probability.published", "with 1 − δ, published", &|s| {
            published::population_risk(s, class, steps, delta, corrected::deviation_constant(s)?)
        });
        add("probability.corrected", "with 1 − δ, corrected", &|s| {
            corrected::population_risk(s, class, steps, delta)
        });
        add("probability.sharp", "with 1 − δ, sharp", &|s| {
            sharp::population_risk(s, class, steps, delta)
        });
    }
}
