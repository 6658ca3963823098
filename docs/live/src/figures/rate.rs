//! The error on the parabola under steps γ1/t, on either side of γ1 = 1/(2α).

use tuplewise_core::Problem;
use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::{DMatrix, DVector, Iterate, Linearization};

use crate::{
    Error, Example, Figure, Rule,
    control::{Control, Slider, Values},
    example::FEATURES,
    figure::captioned,
    parabola::Parabola,
    runs::{along, checkpoints, mean, summarise},
};

pub(super) const FIGURE: Figure = Figure {
    name: "rate",
    controls: || Ok(vec![Control::Slider(STEP_SIZE)]),
    draw,
};

const STEP_SIZE: Slider = Slider::new(
    "step-size",
    "step size γ₁",
    &[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0, 1.5, 2.0, 3.0],
    0.3,
);

const RUNS: usize = 100;
const STEPS: u64 = 10_000;
/// The same for every step size, so that the curve moves and the axes do not.
const ERRORS_SHOWN: [f64; 2] = [3e-5, 30.0];

/// The parabola with one pair in a batch.
struct Experiment {
    example: Example,
    rule: Rule,
    minimizer: DVector<f64>,
    noise: DMatrix<f64>,
}

impl Experiment {
    fn new(step_size: f64) -> Result<Self, Error> {
        let differences = Example::differences();
        let minimizer = differences.column_mean();
        let squares = &differences * differences.transpose() / differences.ncols() as f64;
        Ok(Self {
            example: Example::new()?,
            rule: Rule::new(step_size, 1.0, 1),
            noise: squares - &minimizer * minimizer.transpose(),
            minimizer,
        })
    }

    fn errors(&self, runs: usize, checkpoints: &[u64]) -> Result<Vec<Vec<DVector<f64>>>, Error> {
        let kernel = Parabola(&self.example.rows);
        let problem = Problem::new(&self.example.pairs, &kernel)?;
        self.rule
            .errors(problem, &self.minimizer, runs, checkpoints)
    }

    /// The mean squared error. On the parabola the forecast is exact.
    fn exact(&self, steps: u64) -> Result<f64, Error> {
        let linear = Linearization::new(&DMatrix::identity(FEATURES, FEATURES), &self.noise)?;
        let start = -&self.minimizer;
        let forecast = linear.forecast_error(
            self.rule.schedule()?,
            Iterate::Last,
            start.as_slice(),
            steps,
        )?;
        Ok(forecast.mean_squared_error)
    }

    /// That of the exact error, on logarithmic axes, over the last decade.
    fn late_slope(&self) -> Result<f64, Error> {
        Ok((self.exact(STEPS)? / self.exact(STEPS / 10)?).log10())
    }
}

fn draw(values: &Values) -> Result<String, Error> {
    let experiment = Experiment::new(STEP_SIZE.read(values)?)?;
    let steps = checkpoints(STEPS);
    let observed = summarise(&experiment.errors(RUNS, &steps)?, mean);
    let exact: Result<Vec<f64>, Error> = steps.iter().map(|&at| experiment.exact(at)).collect();
    let best = steps.iter().map(|&at| experiment.noise.trace() / at as f64);

    let [least, most] = ERRORS_SHOWN;
    let errors = Axis::log("mean squared error").between(least, most);
    let plot = Plot::new(
        "The parabola, with steps γ₁/t",
        Axis::log("steps t"),
        errors,
    )
    .with(
        format!("mean of {RUNS} runs"),
        Mark::Points,
        along(&steps, observed),
    )
    .with("exact", Mark::Line, along(&steps, exact?))
    .with("σ²/t", Mark::Guide, along(&steps, best));
    captioned(&plot, &caption(&experiment)?)
}

fn caption(experiment: &Experiment) -> Result<String, Error> {
    // The parabola has α = 1.
    let product = 2.0 * experiment.rule.step_size;
    let verdict = match product.total_cmp(&1.0) {
        std::cmp::Ordering::Less => "under 1, so the error falls more slowly than 1/t",
        std::cmp::Ordering::Equal => "on the edge, where the error falls like (log t)/t",
        std::cmp::Ordering::Greater => "over 1, so in the end the error falls like 1/t",
    };
    Ok(format!(
        "2αγ₁ = {} is {verdict}. Over the last decade, the exact curve has the slope −{:.2}.",
        number(product),
        -experiment.late_slope()?
    ))
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_slope_is_twice_the_step_size_until_it_stops_at_one() {
        for (step_size, slope) in [(0.1, -0.2), (0.2, -0.4), (1.0, -1.0), (3.0, -1.0)] {
            let found = Experiment::new(step_size).unwrap().late_slope().unwrap();
            // What the slower of two powers still adds at step 1,000 is under this.
            assert_relative_eq!(found, slope, epsilon = 0.005);
        }
    }

    #[test]
    fn the_runs_follow_the_exact_curve() {
        let experiment = Experiment::new(0.7).unwrap();
        // Enough to notice an error that is off by a tenth.
        let runs = 20_000;
        let observed = summarise(&experiment.errors(runs, &[100]).unwrap(), mean)[0];
        // A normal vector's squared length has a deviation of at most √2 times its mean.
        let five_deviations = 5.0 * (2.0 / runs as f64).sqrt();
        let ratio = observed / experiment.exact(100).unwrap();
        assert_relative_eq!(ratio, 1.0, epsilon = five_deviations);
    }
}
