//! What a reader can set.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use tuplewise_report::number;

use crate::Error;

/// The text of each control, by its name.
pub(crate) type Values = BTreeMap<String, String>;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Control {
    Slider(Slider),
    Switch(Switch),
    Field(Field),
}

impl Control {
    /// Its name, and its text when the page opens.
    pub(crate) fn at_first(&self) -> (String, String) {
        match self {
            Self::Slider(slider) => (slider.name.into(), slider.first.to_string()),
            Self::Switch(switch) => (switch.name.into(), switch.options[0].into()),
            Self::Field(field) => (field.name.clone(), field.first.clone()),
        }
    }
}

/// One of a few numbers. Its text is a place among them, so they need not be evenly spaced.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Slider {
    name: &'static str,
    label: &'static str,
    #[serde(serialize_with = "as_texts")]
    stops: &'static [f64],
    first: usize,
}

fn as_texts<S: Serializer>(stops: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(stops.iter().copied().map(number))
}

impl Slider {
    /// It opens on `first`, which must be one of the stops.
    pub(crate) const fn new(
        name: &'static str,
        label: &'static str,
        stops: &'static [f64],
        first: f64,
    ) -> Self {
        let mut place = 0;
        while stops[place] != first {
            place += 1;
        }
        Self {
            name,
            label,
            stops,
            first: place,
        }
    }

    pub(crate) fn read(&self, values: &Values) -> Result<f64, Error> {
        let stop = || {
            self.stops
                .get(values.get(self.name)?.parse::<usize>().ok()?)
        };
        stop().copied().ok_or(Error::Unknown(self.name.into()))
    }
}

/// One of a few words. It opens on the first.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Switch {
    pub(crate) name: &'static str,
    pub(crate) label: &'static str,
    pub(crate) options: &'static [&'static str],
}

impl Switch {
    pub(crate) fn read(&self, values: &Values) -> Result<&'static str, Error> {
        let text = values.get(self.name).map(String::as_str);
        let chosen = self.options.iter().find(|&&option| Some(option) == text);
        chosen.copied().ok_or(Error::Unknown(self.name.into()))
    }
}

/// Any text.
#[derive(Serialize)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) label: String,
    /// The heading that it is listed under.
    pub(crate) group: String,
    pub(crate) first: String,
    /// What an empty field stands for.
    pub(crate) default: String,
}
