//! Many runs on the example, against the ellipses of the limit and of the forecast.

use std::f64::consts::TAU;

use tuplewise_core::Sampler;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{DVector, Ellipsoid, Iterate, Linearization};

use crate::{
    Error, Example, Figure, Rule,
    control::{Control, Slider, Switch, Values},
    example::FEATURES,
    figure::captioned,
};

pub(super) const FIGURE: Figure = Figure {
    name: "cloud",
    controls: || {
        let sliders = [STEPS, BATCH, DECAY, STEP_SIZE].map(Control::Slider);
        Ok(sliders
            .into_iter()
            .chain([Control::Switch(SAMPLER)])
            .collect())
    },
    draw,
};

const STEPS: Slider = Slider::new(
    "steps",
    "steps t",
    &[
        1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0, 2000.0,
    ],
    50.0,
);
/// Squares, which the complete sampler can meet exactly.
const BATCH: Slider = Slider::new("batch", "batch B", &[1.0, 4.0, 9.0, 16.0], 4.0);
const DECAY: Slider = Slider::new(
    "decay",
    "decay β",
    &[0.55, 0.65, 0.75, 0.85, 0.95, 1.0],
    0.75,
);
const STEP_SIZE: Slider = Slider::new("step-size", "step size γ₁", &[0.2, 0.4, 0.8, 1.6], 0.4);
const SAMPLER: Switch = Switch {
    name: "sampler",
    label: "sampler",
    options: &["incomplete", COMPLETE],
};
const COMPLETE: &str = "complete";

const RUNS: usize = 400;
const LEVEL: f64 = 0.95;
/// Both axes reach this far while that holds the ellipses, so that a smaller one looks smaller.
const LEAST_REACH: f64 = 1.2;
/// The straight pieces that stand for an ellipse.
const ARCS: u32 = 72;

/// The runs and the theory after some steps, with every error divided by √γ_t.
struct Cloud {
    errors: Vec<DVector<f64>>,
    /// It does not exist if the steps are too short.
    limit: Option<Ellipsoid>,
    forecast: Ellipsoid,
    forecast_centre: DVector<f64>,
}

impl Cloud {
    fn new(rule: Rule, steps: u64) -> Result<Self, Error> {
        let example = Example::new()?;
        let schedule = rule.schedule()?;
        let step_size = schedule.at(steps + 1);
        let runs = example.errors(rule, RUNS, &[steps])?;

        let linear =
            Linearization::new(&example.hessian, &example.noise(rule.sampler, rule.batch)?)?;
        let start = -&example.minimizer;
        let forecast = linear.forecast(schedule, Iterate::Last, start.as_slice(), steps)?;
        let limit = linear.limit_covariance(schedule.eta()?).ok();
        Ok(Self {
            errors: runs.iter().map(|run| &run[0] / step_size.sqrt()).collect(),
            limit: limit
                .map(|covariance| Ellipsoid::new(&covariance, LEVEL))
                .transpose()?,
            forecast: Ellipsoid::new(&(forecast.covariance / step_size), LEVEL)?,
            forecast_centre: forecast.mean / step_size.sqrt(),
        })
    }

    fn share_inside(&self, ellipse: &Ellipsoid, centre: &DVector<f64>) -> Result<f64, Error> {
        let mut inside = 0;
        for error in &self.errors {
            inside += usize::from(ellipse.contains((error - centre).as_slice())?);
        }
        Ok(inside as f64 / RUNS as f64)
    }

    /// The outlines of the forecast and of the limit, if there is one.
    fn outlines(&self) -> [Vec<[f64; 2]>; 2] {
        let origin = DVector::zeros(FEATURES);
        let limit = self.limit.iter().flat_map(|limit| outline(limit, &origin));
        [
            outline(&self.forecast, &self.forecast_centre),
            limit.collect(),
        ]
    }

    /// How far the axes go. They double until they hold both ellipses.
    fn reach(&self) -> f64 {
        let corners = self.outlines().concat();
        let sizes = corners.as_flattened().iter().map(|x| x.abs());
        let furthest = sizes.fold(LEAST_REACH, f64::max);
        LEAST_REACH * (furthest / LEAST_REACH).log2().ceil().exp2()
    }

    fn plot(&self) -> Plot {
        let reach = self.reach();
        let axis = |label: &str| Axis::linear(label).between(-reach, reach);
        let [forecast, limit] = self.outlines();
        let runs = self.errors.iter().map(point);
        Plot::new(
            "The error over √γₜ",
            axis("first coordinate"),
            axis("second coordinate"),
        )
        .with(format!("{RUNS} runs"), Mark::Cloud, runs)
        .with("the forecast at this step", Mark::Line, forecast)
        .with("the limit, Σ*", Mark::Line, limit)
    }

    fn caption(&self) -> Result<String, Error> {
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let of_limit = match &self.limit {
            Some(limit) => {
                let share = self.share_inside(limit, &DVector::zeros(FEATURES))?;
                format!("The limit’s holds {} of the runs.", percent(share))
            }
            None => {
                "There is no limit, since the lag 1/γ₁ is over twice the least eigenvalue of Γ."
                    .into()
            }
        };
        let of_forecast = self.share_inside(&self.forecast, &self.forecast_centre)?;
        Ok(format!(
            "An ellipse holds {} of its normal law. {of_limit} The forecast’s holds {} of the runs.",
            percent(LEVEL),
            percent(of_forecast)
        ))
    }
}

fn point(vector: &DVector<f64>) -> [f64; 2] {
    [vector[0], vector[1]]
}

fn outline(ellipse: &Ellipsoid, centre: &DVector<f64>) -> Vec<[f64; 2]> {
    let axes = ellipse.semi_axes();
    let corner = |arc: u32| {
        let (sine, cosine) = (TAU * f64::from(arc) / f64::from(ARCS)).sin_cos();
        point(&(centre + axes.column(0) * cosine + axes.column(1) * sine))
    };
    (0..=ARCS).map(corner).collect()
}

fn draw(values: &Values) -> Result<String, Error> {
    let mut rule = Rule::new(
        STEP_SIZE.read(values)?,
        DECAY.read(values)?,
        BATCH.read(values)? as usize,
    );
    if SAMPLER.read(values)? == COMPLETE {
        rule.sampler = Sampler::Complete;
    }
    let cloud = Cloud::new(rule, STEPS.read(values)? as u64)?;
    captioned(&cloud.plot(), &cloud.caption()?)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn late_runs_fill_the_limit_of_their_own_sampler() {
        let four_deviations = 4.0 * (LEVEL * (1.0 - LEVEL) / RUNS as f64).sqrt();
        for sampler in [Sampler::Incomplete, Sampler::Complete] {
            let rule = Rule {
                sampler,
                ..Rule::new(0.8, 0.55, 9)
            };
            let cloud = Cloud::new(rule, 2_000).unwrap();
            let limit = cloud.limit.as_ref().unwrap();
            let share = cloud
                .share_inside(limit, &DVector::zeros(FEATURES))
                .unwrap();
            assert_relative_eq!(share, LEVEL, epsilon = four_deviations);
        }
    }

    #[test]
    fn the_axes_follow_runs_that_stay_far_from_the_minimum() {
        let cloud = Cloud::new(Rule::new(0.2, 1.0, 4), 2_000).unwrap();
        let reach = cloud.reach();
        let in_sight = cloud.errors.iter().filter(|error| error.amax() < reach);
        assert!(reach > LEAST_REACH);
        assert!(in_sight.count() as f64 >= LEVEL * RUNS as f64);
    }

    #[test]
    fn steps_that_are_too_short_have_no_limit() {
        assert!(
            Cloud::new(Rule::new(0.4, 1.0, 4), 10)
                .unwrap()
                .limit
                .is_none()
        );
        assert!(
            Cloud::new(Rule::new(1.6, 1.0, 4), 10)
                .unwrap()
                .limit
                .is_some()
        );
    }
}
