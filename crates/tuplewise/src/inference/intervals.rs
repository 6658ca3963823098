//! Intervals at 95%, and the tests that go with them.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The level of an interval's upper end, and the standard normal law's quantile there.
const UPPER_LEVEL: f64 = 0.975;
const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
/// With more degrees of freedom Student's law is the normal one to five digits, and computing its
/// quantile loses more than that.
const MANY_DEGREES: f64 = 1e5;

/// The half-width of an interval, in standard errors: Student's, or else the normal law's.
pub(crate) fn half_width(degrees_of_freedom: Option<f64>) -> f64 {
    student(degrees_of_freedom).map_or(NORMAL_QUANTILE, |law| law.inverse_cdf(UPPER_LEVEL))
}

/// The chance, under the same law, of an error of at least this many `standard_errors` either way.
pub(crate) fn two_sided_p_value(standard_errors: f64, degrees_of_freedom: Option<f64>) -> f64 {
    let size = standard_errors.abs();
    2.0 * student(degrees_of_freedom)
        .map_or_else(|| Normal::standard().sf(size), |law| law.sf(size))
}

fn student(degrees_of_freedom: Option<f64>) -> Option<StudentsT> {
    let few = degrees_of_freedom.filter(|&freedom| freedom < MANY_DEGREES)?;
    StudentsT::new(0.0, 1.0, few).ok()
}

/// Wilson's interval for a share of `trials`.
pub(crate) fn wilson_interval(share: f64, trials: f64) -> [f64; 2] {
    let pull = NORMAL_QUANTILE * NORMAL_QUANTILE / trials;
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [-reach, reach].map(|side| ((share + pull / 2.0 + side) / (1.0 + pull)).clamp(0.0, 1.0))
}
