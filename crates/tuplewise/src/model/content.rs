//! What a model file holds, in formats 1 and 2.
//!
//! Format 2 only adds keys. Each has a default, which is what format 1 means without it, so a file of
//! format 1 is migrated by being read. Its models must read tables for ever as they do now. So when
//! a type that this file names has to change in any other way, its present form moves to a file of
//! its own, with the migration to the new one.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{curves::Curve, fitted::Model, predictor::Predictor, summary::Summary};
use crate::{preprocess::Encoder, task::Target};

/// The formats that have this content. The last is the one that is written.
pub(super) const VERSIONS: RangeInclusive<u64> = 1..=2;

/// All of the file but its heading.
#[derive(Serialize, Deserialize)]
pub(super) struct Content {
    target: Target,
    encoder: Encoder,
    predictor: Predictor,
    cutoff: usize,
    summary: Summary,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    curves: Vec<Curve>,
}

impl From<Content> for Model {
    fn from(content: Content) -> Self {
        Self {
            target: content.target,
            encoder: content.encoder,
            predictor: content.predictor,
            cutoff: content.cutoff,
            summary: content.summary,
            curves: content.curves,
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
            curves: model.curves,
        }
    }
}
