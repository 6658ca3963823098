//! Refusals that many layers make.

use std::fmt::Display;

use tuplewise_io::Value;

use super::kinds::Error;

/// Refuses a number unless it is finite and `holds`.
pub(crate) fn require(
    option: &'static str,
    value: f64,
    range: &str,
    holds: bool,
) -> Result<(), Error> {
    if holds && value.is_finite() {
        Ok(())
    } else {
        let problem = format!("must be {range}, but is {}", shown(value));
        Err(Error::option(option, problem))
    }
}

/// A caller's number for a message: in full, but with an exponent if it is very large or small.
pub(crate) fn shown(number: f64) -> impl Display {
    Value::Number(number)
}

/// Refuses a count of zero.
pub(crate) fn require_some(option: &'static str, count: u64) -> Result<(), Error> {
    require(option, count as f64, "at least 1", count > 0)
}

/// Refuses work whose many small allocations, about `bytes` in all, would abort the program.
pub(crate) fn require_memory(bytes: usize, rows: usize, features: usize) -> Result<(), Error> {
    if has_room(bytes) {
        Ok(())
    } else {
        Err(tuplewise_core::Error::OutOfMemory { rows, features }.into())
    }
}

/// Whether the system would give this many more `bytes`.
pub(crate) fn has_room(bytes: usize) -> bool {
    Vec::<u8>::new().try_reserve_exact(bytes).is_ok()
}
