//! Format 1 of the model file.
//!
//! Its models must read tables for ever as they do now. So when a type that this file names has to
//! change, its present form moves here, with the migration to the new one. That holds for its
//! rules too: a level of format 1 matches the same number in any spelling, and the same text in any
//! case and spacing.

use serde::{Deserialize, Serialize};

use super::{fitted::Model, predictor::Predictor, summary::Summary};
use crate::{preprocess::Encoder, task::Target};

pub(super) const VERSION: u64 = 1;

/// All of the file but its heading.
#[derive(Serialize, Deserialize)]
pub(super) struct Content {
    target: Target,
    encoder: Encoder,
    predictor: Predictor,
    cutoff: usize,
    summary: Summary,
}

impl From<Content> for Model {
    fn from(content: Content) -> Self {
        Self {
            target: content.target,
            encoder: content.encoder,
            predictor: content.predictor,
            cutoff: content.cutoff,
            summary: content.summary,
        }
    }
}

impl From<Model> for Content {
    fn from(model: Model) -> Self {
        Self {
            target: model.target,
            encoder: model.encoder,
            predictor: model.predictor,
            cutoff: model.cutoff,
            summary: model.summary,
        }
    }
}
