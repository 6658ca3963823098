//! What a user can choose of the pipeline.

use crate::choice::choices;

/// The features on which a score is linear. Each leaves the problem convex, and so certified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// The columns themselves.
    #[default]
    Linear,
    /// A curve for each column of numbers, and a value for each level. They add up to the score.
    Additive,
    /// Those, and bumps around some training rows, through which columns can act together.
    /// The model [holds those rows](crate::Model::note_on_saving).
    Radial,
    /// The simplest of the three that is within one standard error of the best, on held-out
    /// training rows.
    Auto,
}

choices!(Basis {
    Linear: "linear",
    Additive: "additive",
    Radial: "radial",
    Auto: "auto",
});

/// What to do with a missing value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// Refuse the table.
    #[default]
    Error,
    /// Use the column's mean, and add a feature that marks the row.
    Mean,
    /// Leave the row out of training. A prediction uses the column's mean.
    Drop,
}

choices!(Missing {
    Error: "error",
    Mean: "mean",
    Drop: "drop",
});

/// How each feature is scaled before the penalty applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// By its standard deviation, with divisor n.
    Standard,
    /// By its largest absolute value.
    MaxAbs,
    /// Not at all.
    None,
}

choices!(Scale {
    Standard: "standard",
    MaxAbs: "max-abs",
    None: "none",
});

/// How the scaled features are stored. Arithmetic is always in `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `f64`.
    #[default]
    Double,
    /// `f32`, for half the memory. The certificate is then about the rounded features.
    Single,
}

choices!(Precision {
    Double: "f64",
    Single: "f32",
});
