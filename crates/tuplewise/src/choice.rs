//! The names of the options' values, shared by the command line, Python and the model file.

use serde::{Deserialize, Deserializer, Serializer};
use tuplewise_io::Decimal;

use crate::{Averaging, Loss, Method, Missing, Precision, Sampler, Scale, Task, Triplets};

/// A setting with a few named values.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Each value and its name.
    const ALL: &[(Self, &str)];

    /// This value's name.
    fn name(self) -> &'static str {
        Self::ALL
            .iter()
            .find(|choice| choice.0 == self)
            .map_or("unknown", |choice| choice.1)
    }

    /// The value of this name.
    fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .find(|choice| choice.1 == name)
            .map(|choice| choice.0)
    }
}

macro_rules! choices {
    ($($kind:ident { $($value:ident: $name:literal),+ })+) => {
        $(impl Choice for $kind {
            const ALL: &[(Self, &str)] = &[$(($kind::$value, $name)),+];
        })+
    };
}

choices! {
    Task { Auc: "auc", Rank: "rank", Survival: "survival", Metric: "metric" }
    Loss { Logistic: "logistic", Squared: "squared", SquaredHinge: "squared-hinge" }
    Sampler {
        Incomplete: "incomplete", Complete: "complete",
        WithoutReplacement: "without-replacement", Bernoulli: "bernoulli"
    }
    Averaging { None: "none", Uniform: "uniform", Weighted: "weighted" }
    Missing { Error: "error", Mean: "mean", Drop: "drop" }
    Scale { Standard: "standard", MaxAbs: "max-abs", None: "none" }
    Precision { Double: "f64", Single: "f32" }
    Triplets { Neighbours: "neighbours", All: "all" }
    Decimal { Point: "point", Comma: "comma" }
    Method {
        None: "none", StrongConvexity: "strong-convexity", SelfConcordance: "self-concordance",
        RowByRow: "row-by-row", Quadratic: "quadratic", SampledGradient: "sampled-gradient"
    }
}

pub(crate) fn serialize<T: Choice, S: Serializer>(
    value: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(value.name())
}

pub(crate) fn deserialize<'de, T: Choice, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let name = String::deserialize(deserializer)?;
    T::named(&name)
        .ok_or_else(|| serde::de::Error::custom(format!("`{name}` is not a known value")))
}
