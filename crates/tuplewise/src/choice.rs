//! The names of the options' values, shared by the command line, Python and the model file.

use serde::{Deserialize, Deserializer, Serializer};
use tuplewise_core::{Averaging, Loss, Sampler};
use tuplewise_io::{DateOrder, Decimal};

/// A setting with a few named values.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Each value and its name.
    const ALL: &[(Self, &str)];

    /// This value's name.
    fn name(self) -> &'static str {
        let listed = Self::ALL.iter().find(|&&(value, _)| value == self);
        listed.map_or("unknown", |&(_, name)| name)
    }

    /// The value of this name.
    fn named(name: &str) -> Option<Self> {
        let listed = Self::ALL.iter().find(|&&(_, known)| known == name);
        listed.map(|&(value, _)| value)
    }
}

/// Implements [`Choice`] for an enum, from its variants and their names.
macro_rules! choices {
    ($kind:ident { $($value:ident: $name:literal),+ $(,)? }) => {
        impl $crate::choice::Choice for $kind {
            const ALL: &[(Self, &str)] = &[$(($kind::$value, $name)),+];
        }
    };
}
pub(crate) use choices;

choices!(Loss {
    Logistic: "logistic",
    Squared: "squared",
    SquaredHinge: "squared-hinge",
});
choices!(Sampler {
    Incomplete: "incomplete",
    Complete: "complete",
    WithoutReplacement: "without-replacement",
    Bernoulli: "bernoulli",
});
choices!(Averaging {
    None: "none",
    Uniform: "uniform",
    Weighted: "weighted",
});
choices!(Decimal {
    Point: "point",
    Comma: "comma",
});
choices!(DateOrder {
    DayFirst: "day-first",
    MonthFirst: "month-first",
});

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

/// The same for a choice that may be absent.
pub(crate) mod optional {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::IntoDeserializer};

    use super::Choice;

    pub(crate) fn serialize<T: Choice, S: Serializer>(
        value: &Option<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        value.map(T::name).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, T: Choice, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<T>, D::Error> {
        let name = Option::<String>::deserialize(deserializer)?;
        name.map(|name| super::deserialize(name.into_deserializer()))
            .transpose()
    }
}
