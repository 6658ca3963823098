//! Estimates from independent runs.

use super::level::{most_hits, most_standard_errors};

/// A mean over independent runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mean {
    pub(crate) value: f64,
    pub(crate) standard_error: f64,
    /// The half-width of its interval at the suite's level.
    pub(super) reach: f64,
}

/// Each run's value at one abscissa.
#[derive(Clone, Debug)]
pub(crate) struct Readings {
    pub(crate) at: f64,
    pub(crate) values: Vec<f64>,
}

impl Mean {
    pub(crate) fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let value = average(values);
        let squares: f64 = values.iter().map(|x| (x - value).powi(2)).sum();
        let deviation = (squares / (count - 1.0)).sqrt();
        // Equal values have no skewness, and must not give 0/0.
        let unit = deviation.max(f64::MIN_POSITIVE);
        let cubes: f64 = values.iter().map(|x| ((x - value) / unit).powi(3)).sum();
        let standard_error = deviation / count.sqrt();
        Self {
            value,
            standard_error,
            reach: most_standard_errors(count, cubes / count) * standard_error,
        }
    }

    /// The ratio of two means, from runs that are independent or come in pairs.
    pub(crate) fn ratio(numerators: &[f64], denominators: &[f64]) -> Self {
        let value = average(numerators) / average(denominators);
        Self::of_log_ratio(numerators, denominators, value, value)
    }

    /// The slope of the mean on logarithmic axes, from the same runs at both abscissae.
    pub(crate) fn log_slope(first: &Readings, last: &Readings) -> Self {
        let width = (last.at / first.at).ln();
        let value = (average(&last.values) / average(&first.values)).ln() / width;
        Self::of_log_ratio(&last.values, &first.values, value, width.recip())
    }

    /// A `value` that has this `derivative` in the logarithm of a ratio of means. By the delta
    /// method, its error is to first order the mean of each run's influence.
    fn of_log_ratio(numerators: &[f64], denominators: &[f64], value: f64, derivative: f64) -> Self {
        let upper_mean = average(numerators);
        let lower_mean = average(denominators);
        let influences: Vec<f64> = (numerators.iter().zip(denominators))
            .map(|(upper, lower)| derivative * (upper / upper_mean - lower / lower_mean))
            .collect();
        Self {
            value,
            ..Self::of(&influences)
        }
    }
}

/// The largest of `values`, or NaN if any is.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    let larger = |a: f64, b: f64| if a >= b || a.is_nan() { a } else { b };
    values.into_iter().fold(f64::NEG_INFINITY, larger)
}

fn average(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The value that a share `level` of `values` do not pass.
pub(crate) fn quantile(values: &[f64], level: f64) -> f64 {
    let rank = (level * values.len() as f64) as usize;
    order_statistic(values, rank.min(values.len() - 1))
}

/// The order statistic that is under the true 1 − δ quantile, except with the suite's level.
///
/// The count of values over that quantile is binomial with chance δ, so it is at most some k. Then
/// the value with k others above it is not over the quantile. There is none if k is all of them.
pub(crate) fn quantile_lower_limit(values: &[f64], delta: f64) -> Option<f64> {
    let most_over = most_hits(values.len(), delta);
    let rank = values.len().checked_sub(most_over + 1)?;
    Some(order_statistic(values, rank))
}

/// The value with `rank` others below it.
fn order_statistic(values: &[f64], rank: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[rank]
}

/// Kolmogorov and Smirnov's distance: the largest gap between `cdf` and that of `values`.
pub(crate) fn distance_from_law(values: &[f64], cdf: impl Fn(f64) -> f64) -> f64 {
    let count = values.len() as f64;
    let mut levels: Vec<f64> = values.iter().map(|&value| cdf(value)).collect();
    levels.sort_by(f64::total_cmp);
    let mut distance: f64 = 0.0;
    for (rank, level) in levels.into_iter().enumerate() {
        let before_jump = level - rank as f64 / count;
        let after_jump = (rank + 1) as f64 / count - level;
        distance = largest([distance, before_jump, after_jump]);
    }
    distance
}
