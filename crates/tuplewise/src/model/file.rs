//! Saving a model, and opening a file of any format that a release has written.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{
    content::{Content, VERSIONS},
    fitted::Model,
    output_file::OutputFile,
};
use crate::error::Error;

const FORMAT: &str = "tuplewise-model";
/// The format that is written, and the newest that can be opened.
const NEWEST: u64 = *VERSIONS.end();
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What every format begins with.
#[derive(Serialize, Deserialize)]
struct Heading {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct File<T> {
    #[serde(flatten)]
    heading: Heading,
    #[serde(flatten)]
    content: T,
}

impl Model {
    /// The text of the model file.
    pub fn to_json(&self) -> String {
        let file = File {
            heading: Heading {
                format: FORMAT.into(),
                version: NEWEST,
            },
            content: Content::from(self.clone()),
        };
        // Serialising fails only on map keys that are not strings, and there is no map.
        serde_json::to_string_pretty(&file).unwrap_or_default() + "\n"
    }

    /// Opens the text of a model file. Messages call it `name`.
    ///
    /// # Errors
    /// If it is not a whole model, or comes from a later version.
    pub fn from_json(name: &str, text: &[u8]) -> Result<Self, Error> {
        let damaged = |problem: String| Error::DamagedModel {
            file: name.into(),
            problem,
        };
        let unreadable = |error: serde_json::Error| damaged(error.to_string());
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);

        let Heading { format, version } = serde_json::from_slice(text).map_err(unreadable)?;
        if format != FORMAT {
            return Err(damaged(format!("its format is `{format}`")));
        }
        // Each format is opened here for good.
        let model: Self = match version {
            known if VERSIONS.contains(&known) => serde_json::from_slice::<Content>(text)
                .map_err(unreadable)?
                .into(),
            found if found > NEWEST => {
                return Err(Error::NewerModel {
                    file: name.into(),
                    found,
                    known: NEWEST,
                });
            }
            unknown => return Err(damaged(format!("there is no format {unknown}"))),
        };
        if !model.is_sound() {
            return Err(damaged("its parts do not fit together".into()));
        }
        Ok(model)
    }

    /// Whether a model read from a file can be used without a panic.
    fn is_sound(&self) -> bool {
        let summary = &self.summary;
        let features = self.weights().first().map_or(0, Vec::len);
        let by_feature = [&summary.standard_errors, &summary.scale_degrees_of_freedom];
        let of_scales = summary.scale_degrees_of_freedom.iter().flatten();
        self.cutoff > 0
            && self.encoder.is_sound()
            && self.target.is_sound(&self.encoder.layout)
            && self.predictor.is_sound(self.task().output(), &self.encoder)
            && of_scales
                .chain(&summary.degrees_of_freedom)
                .all(|&freedom| freedom >= 1.0)
            && by_feature
                .into_iter()
                .flatten()
                .all(|values| values.len() == features)
    }

    /// Writes the model file, whole or not at all.
    ///
    /// # Errors
    /// The system's refusal.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        OutputFile::new(path)?.write(self.to_json().as_bytes())
    }

    /// Opens a model file.
    ///
    /// # Errors
    /// The system's refusal, or as [`from_json`](Self::from_json).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = path.as_ref().display().to_string();
        let text = std::fs::read(path).map_err(|source| Error::File {
            action: "read",
            file: file.clone(),
            source,
        })?;
        Self::from_json(&file, &text)
    }
}
