//! A report as one HTML file.

use minijinja::{Environment, context, value::Serde};
use serde::Serialize;

use crate::Plot;

/// A title, an introduction and sections.
#[derive(Clone, Debug, Serialize)]
pub struct Page {
    title: String,
    introduction: String,
    sections: Vec<Section>,
}

/// A heading over paragraphs, tables and plots.
#[derive(Clone, Debug, Serialize)]
pub struct Section {
    heading: String,
    /// A word beside the heading, and whether it is good news.
    badge: Option<(String, bool)>,
    paragraphs: Vec<String>,
    tables: Vec<Vec<Vec<String>>>,
    plots: Vec<String>,
}

impl Page {
    /// A page with no sections yet.
    pub fn new(title: impl Into<String>, introduction: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            introduction: introduction.into(),
            sections: Vec::new(),
        }
    }

    /// Adds a section.
    #[must_use]
    pub fn with(mut self, section: Section) -> Self {
        self.sections.push(section);
        self
    }

    /// The page, with its style and plots inside it.
    pub fn to_html(&self) -> String {
        let values = context! {
            page => Serde(self),
            plot_style => include_str!("plot.css"),
        };
        // The name turns on escaping. The template is fixed and tested, so it always renders.
        Environment::new()
            .render_named_str("page.html", include_str!("page.html"), values)
            .unwrap_or_default()
    }
}

impl Section {
    /// An empty section.
    pub fn new(heading: impl Into<String>) -> Self {
        Self {
            heading: heading.into(),
            badge: None,
            paragraphs: Vec::new(),
            tables: Vec::new(),
            plots: Vec::new(),
        }
    }

    /// Puts a word beside the heading, marked as `good` news or not.
    #[must_use]
    pub fn with_badge(self, word: impl Into<String>, good: bool) -> Self {
        Self {
            badge: Some((word.into(), good)),
            ..self
        }
    }

    /// Adds paragraphs.
    #[must_use]
    pub fn with_text(mut self, paragraphs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.paragraphs
            .extend(paragraphs.into_iter().map(Into::into));
        self
    }

    /// Adds a table, whose first row is its header. One with no other row is left out.
    #[must_use]
    pub fn with_table(mut self, rows: Vec<Vec<String>>) -> Self {
        self.tables.extend(Some(rows).filter(|rows| rows.len() > 1));
        self
    }

    /// Adds plots.
    #[must_use]
    pub fn with_plots<'a>(mut self, plots: impl IntoIterator<Item = &'a Plot>) -> Self {
        self.plots.extend(plots.into_iter().map(Plot::to_html));
        self
    }
}
