//! Intervals at 95%.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The level of an interval's upper end, and the standard normal law's quantile there.
const UPPER_LEVEL: f64 = 0.975;
const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
/// With more degrees of freedom Student's law is the normal one to five digits, and computing its
/// quantile loses more than that.
const MANY_DEGREES: f64 = 1e5;

/// The half-width of an interval, in standard errors: Student's, or else the normal law's.
pub(crate) fn half_width(degrees_of_freedom: Option<f64>) -> f64 {
    let few = degrees_of_freedom.filter(|&freedom| freedom < MANY_DEGREES);
    let law = few.and_then(|freedom| StudentsT::new(0.0, 1.0, freedom).ok());
    law.map_or(NORMAL_QUANTILE, |law| law.inverse_cdf(UPPER_LEVEL))
}

/// Wilson's interval for a share of `trials`.
pub(crate) fn wilson_interval(share: f64, trials: usize) -> [f64; 2] {
    let pull = NORMAL_QUANTILE * NORMAL_QUANTILE / trials as f64;
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [-reach, reach].map(|side| ((share + pull / 2.0 + side) / (1.0 + pull)).clamp(0.0, 1.0))
}
