//! The model, and its file in each format.

mod assess;
mod attribution;
mod content;
mod contributions;
mod curves;
mod evaluate;
mod file;
mod fitted;
mod output_file;
mod predictor;
mod scorer;
mod summary;

pub(crate) use attribution::Attribution;
pub use contributions::{Contribution, Importance};
pub use curves::{Curve, CurvePoint};
pub(crate) use evaluate::LabelledRows;
pub use fitted::Model;
pub use output_file::OutputFile;
pub(crate) use predictor::{Expansion, Predictor};
pub(crate) use scorer::NO_PROBABILITY;
pub use scorer::{Prediction, Scorer};
pub use summary::Summary;
