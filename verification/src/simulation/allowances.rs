//! What a comparison with a forecast allows for, besides chance.

use tuplewise_theory::FORECAST_ACCURACY;

use crate::evidence::Check;

/// The source of the allowance where tuples differ in their Hessians.
pub(crate) const NONLINEARITY: &str = "estimated nonlinearity";

/// Allows for the merged steps in a forecast of this size.
pub(crate) fn allow_for_merging(check: Check, forecast: f64) -> Check {
    check.allowing("the forecast's merged steps", FORECAST_ACCURACY * forecast)
}
