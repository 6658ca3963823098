//! What can go wrong in the core.

/// An error from building a problem or running SGD on it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is outside its range.
    #[error("{name} must be {range}, but is {}", shown(*value))]
    OutOfRange {
        /// What the number is.
        name: &'static str,
        /// The values allowed.
        range: &'static str,
        /// The value given.
        value: f64,
    },
    /// Two sizes that must agree do not.
    #[error("{name} is {found}, where {expected} is needed")]
    SizeMismatch {
        /// What was measured.
        name: &'static str,
        /// The size needed.
        expected: usize,
        /// The size given.
        found: usize,
    },
    /// A sample cannot fill its places in a tuple.
    #[error("sample {sample} has {rows} rows, but each tuple takes {degree} from it")]
    SampleTooSmall {
        /// The sample's position, from 0.
        sample: usize,
        /// Its size n_k.
        rows: usize,
        /// Its degree d_k.
        degree: usize,
    },
    /// The rows form no tuple.
    #[error("the rows form no tuple")]
    NoTuples,
    /// The tuples cannot be counted in 128 bits.
    #[error("there are 2^128 tuples or more; lower the degrees or use fewer rows")]
    TooManyTuples,
    /// A tuple names a row that the data lack.
    #[error("the tuples use row {row}, but there are only {rows} rows")]
    RowOutOfRange {
        /// The row, from 0.
        row: usize,
        /// The number of rows.
        rows: usize,
    },
    /// A sampler that never repeats a tuple was asked for more than exist.
    #[error("a batch of {batch} distinct tuples cannot be drawn from {tuples}; lower the batch")]
    BatchTooLarge {
        /// The batch B.
        batch: usize,
        /// The number of tuples N.
        tuples: u128,
    },
    /// Even the smallest subsamples form more tuples than the batch allows.
    #[error("the smallest complete subsample has {least} tuples; raise the batch from {batch}")]
    BatchTooSmall {
        /// The batch B.
        batch: usize,
        /// The tuples in the smallest subsample.
        least: f64,
    },
    /// The complete sampler has no unbiased form on this space.
    #[error("the complete sampler does not apply: {reason}")]
    NoSubsampling {
        /// Why not.
        reason: &'static str,
    },
    /// A Euclidean projection after a preconditioned step converges to the wrong point.
    #[error("a preconditioner cannot be combined with a constraint")]
    PreconditionedConstraint,
    /// The memory for a table was refused.
    #[error("a table of {rows} rows and {features} features does not fit in memory")]
    OutOfMemory {
        /// The rows asked for.
        rows: usize,
        /// The features asked for.
        features: usize,
    },
    /// The iterate left the range of useful numbers.
    #[error("SGD diverged at step {step}, with step size {step_size:.3e}; lower the step size")]
    Diverged {
        /// The step t, from 1.
        step: u64,
        /// Its size γ_t.
        step_size: f64,
    },
    /// A sampler that chooses tuples uniformly was given a weighted space.
    #[error("only the incomplete sampler can draw tuples by their weights")]
    WeightedTuples,
}

/// In full, but with an exponent if it is very large or small.
fn shown(value: f64) -> String {
    if value == 0.0 || (1e-6..1e21).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// Passes `value` on if it is finite and `holds`, so NaN is always refused by name.
pub(crate) fn in_range(
    name: &'static str,
    value: f64,
    range: &'static str,
    holds: bool,
) -> Result<f64, Error> {
    if holds && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::OutOfRange { name, range, value })
    }
}

pub(crate) fn same_size(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::SizeMismatch {
            name,
            expected,
            found,
        })
    }
}
