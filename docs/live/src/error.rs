//! Why a figure has no picture.

use minijinja::HtmlEscape;

/// A refusal by one of the libraries, or a request that the page should not have made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// From SGD.
    #[error(transparent)]
    Core(#[from] tuplewise_core::Error),
    /// From a formula.
    #[error(transparent)]
    Theory(#[from] tuplewise_theory::Error),
    /// The calculator's flags cannot be read, or are out of range.
    #[error("{0}")]
    Flags(String),
    /// The values are not a JSON object of texts.
    #[error(transparent)]
    Request(#[from] serde_json::Error),
    /// From one of this crate's templates.
    #[error(transparent)]
    Template(#[from] minijinja::Error),
    /// No figure has this name, or this control has no such value.
    #[error("`{0}` is not known")]
    Unknown(String),
}

impl Error {
    pub(crate) fn to_html(&self) -> String {
        let message = self.to_string();
        format!(
            r#"<p class="refusal" role="alert">{}</p>"#,
            HtmlEscape(&message)
        )
    }
}
