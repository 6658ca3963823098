//! The figures of a comparison.

use tuplewise::Choice;
use tuplewise_report::{Axis, Mark, Plot};

use super::{Comparison, Curve};

/// A forecast is drawn where it is within this many times the height of the rest of the plot. Early
/// in a run it can be far off, and would flatten the curves.
const HEADROOM: f64 = 2.0;
/// The start is drawn if it is within this many times the height of the rest.
const START_HEADROOM: f64 = 4.0;

impl Comparison {
    /// The test risk against iterations, beside its forecast, and against seconds.
    pub fn plots(&self) -> [Plot; 2] {
        let iterations: Vec<f64> = self.checkpoints.iter().map(|&steps| steps as f64).collect();
        let mut by_iterations = self.empty_plot("iterations");
        let mut by_seconds = self.empty_plot("seconds");
        let mut most_seconds: f64 = 0.0;
        for curve in &self.curves {
            by_iterations = curve.draw(by_iterations, &iterations);
            by_iterations = self.with_forecast(by_iterations, curve, &iterations);
            by_seconds = curve.draw(by_seconds, &curve.seconds);
            most_seconds = curve.seconds.iter().copied().fold(most_seconds, f64::max);
        }
        [
            self.with_levels(by_iterations, iterations[iterations.len() - 1]),
            self.with_levels(by_seconds, most_seconds),
        ]
    }

    fn empty_plot(&self, unit: &str) -> Plot {
        Plot::new(
            format!("Test risk against {unit}, with B = {}", self.settings.batch),
            Axis::linear(unit),
            Axis::linear("test risk, mean ± standard deviation"),
        )
    }

    /// Whether `risk` is within `headroom` times the range of the observed bands and the optimum.
    fn is_in_view(&self, risk: f64, headroom: f64) -> bool {
        let mut risks = Vec::from_iter(self.optimum_risk);
        for curve in &self.curves {
            for (mean, deviation) in curve.means.iter().zip(&curve.deviations) {
                risks.extend([mean - deviation, mean + deviation]);
            }
        }
        let lowest = risks.iter().copied().fold(f64::INFINITY, f64::min);
        let highest = risks.iter().copied().fold(lowest, f64::max);
        risk - lowest <= headroom * (highest - lowest)
    }

    fn with_forecast(&self, plot: Plot, curve: &Curve, iterations: &[f64]) -> Plot {
        let points = iterations.iter().zip(curve.forecast.iter().flatten());
        let visible = points.filter(|&(_, &risk)| self.is_in_view(risk, HEADROOM));
        let name = format!("forecast, {}", curve.sampler.name());
        plot.with(name, Mark::Companion, visible.map(|(&x, &risk)| [x, risk]))
    }

    /// Adds the optimum's risk, up to `end`, and the start's. A start far above the curves is given
    /// in the legend alone.
    fn with_levels(&self, plot: Plot, end: f64) -> Plot {
        let level = |risk: f64| [[0.0, risk], [end, risk]];
        let start = tuplewise_report::number(self.start_risk);
        let optimum = self.optimum_risk.into_iter().flat_map(level);
        if self.is_in_view(self.start_risk, START_HEADROOM) {
            plot.with("the optimum", Mark::Guide, optimum).with(
                "the start",
                Mark::Guide,
                level(self.start_risk),
            )
        } else {
            plot.with(
                format!("the optimum; the start is at {start}"),
                Mark::Guide,
                optimum,
            )
        }
    }
}

/// Each sampler's last test risk against the batch, with its forecast.
pub fn plot_against_batch(comparisons: &[Comparison]) -> Plot {
    let mut plot = Plot::new(
        "The last test risk against the batch",
        Axis::log("tuples in a step, B"),
        Axis::linear("test risk, mean ± standard deviation"),
    );
    let samplers = comparisons.first().map_or(&[][..], |first| &first.curves);
    for (place, Curve { sampler, .. }) in samplers.iter().enumerate() {
        let mut observed = Vec::new();
        let mut forecast = Vec::new();
        for comparison in comparisons {
            let Some(curve) = comparison.curves.get(place) else {
                continue;
            };
            let batch = comparison.settings.batch as f64;
            let last = curve.means.len() - 1;
            observed.push(curve.band_at(last, batch));
            let risk = curve.forecast.as_ref().map(|risks| risks[last]);
            let visible = risk.filter(|&risk| comparison.is_in_view(risk, HEADROOM));
            forecast.extend(visible.map(|risk| [batch, risk]));
        }
        forecast.sort_by(|a, b| a[0].total_cmp(&b[0]));
        plot = plot
            .with_ranges(sampler.name(), Mark::Points, observed)
            .with(
                format!("forecast, {}", sampler.name()),
                Mark::Companion,
                forecast,
            );
    }
    plot
}

impl Curve {
    /// Adds the mean risk at these abscissae, in a band of one standard deviation.
    fn draw(&self, plot: Plot, abscissae: &[f64]) -> Plot {
        let points =
            (abscissae.iter().enumerate()).map(|(checkpoint, &x)| self.band_at(checkpoint, x));
        plot.with_ranges(self.sampler.name(), Mark::Line, points)
    }

    fn band_at(&self, checkpoint: usize, x: f64) -> [f64; 4] {
        let mean = self.means[checkpoint];
        let deviation = self.deviations[checkpoint];
        [x, mean, mean - deviation, mean + deviation]
    }
}
