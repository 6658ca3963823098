//! A report as one HTML file.

use std::collections::BTreeSet;

use minijinja::{Environment, Value, context, value::Serde};
use serde::Serialize;

use crate::{
    Plot,
    table::{COLUMN_GAP, Table, WRAPPING_WIDTH},
};

/// A page with fewer sections is quicker to scroll through than to jump about in.
const LONG_PAGE: usize = 6;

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
    /// Empty until it is given one, or is numbered by its page.
    id: String,
    heading: String,
    aside: Option<String>,
    /// A word beside the heading, and whether it is good news.
    badge: Option<(String, bool)>,
    paragraphs: Vec<String>,
    tables: Vec<Table>,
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
    pub fn with(mut self, mut section: Section) -> Self {
        if section.id.is_empty() {
            section.id = format!("section-{}", self.sections.len() + 1);
        }
        self.sections.push(section);
        self
    }

    /// The page, with its style and plots inside it.
    pub fn to_html(&self) -> String {
        let values = context! {
            page => Serde(self),
            navigation => Serde(self.navigation()),
            style => self.style(),
        };
        render("page.html", include_str!("page.html"), values)
    }

    fn style(&self) -> String {
        let table_widths: BTreeSet<u32> = self.tables().map(|table| table.least_width).collect();
        let values = context! {
            table_widths => Serde(table_widths),
            wrapping_width => WRAPPING_WIDTH,
            column_gap => COLUMN_GAP,
        };
        render("page.css", include_str!("page.css"), values) + include_str!("plot.css")
    }

    /// The sections that are listed at the top: in a long page, those to which no table links.
    fn navigation(&self) -> Vec<&Section> {
        if self.sections.len() < LONG_PAGE {
            return Vec::new();
        }
        let is_linked = |id: &String| self.tables().any(|table| table.links.contains(id));
        let sections = self.sections.iter();
        sections.filter(|section| !is_linked(&section.id)).collect()
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.sections.iter().flat_map(|section| &section.tables)
    }
}

/// A name that ends in `.html` turns on escaping.
fn render(name: &str, template: &str, values: Value) -> String {
    // The templates are fixed and tested, so they always render.
    Environment::new()
        .render_named_str(name, template, values)
        .unwrap_or_default()
}

impl Section {
    /// An empty section.
    pub fn new(heading: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            heading: heading.into(),
            aside: None,
            badge: None,
            paragraphs: Vec::new(),
            tables: Vec::new(),
            plots: Vec::new(),
        }
    }

    /// Sets the HTML id, by which a link finds the section. It is otherwise `section-1`, and so on.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            ..self
        }
    }

    /// Puts small text beside the heading.
    #[must_use]
    pub fn with_aside(self, text: impl Into<String>) -> Self {
        Self {
            aside: Some(text.into()),
            ..self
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
    ///
    /// In a window that is too narrow for it, each row is a block with the header as its labels.
    #[must_use]
    pub fn with_table(mut self, rows: Vec<Vec<String>>) -> Self {
        self.tables.extend(Table::new(rows));
        self
    }

    /// Adds a [table](Self::with_table) under a title.
    #[must_use]
    pub fn with_titled_table(mut self, title: impl Into<String>, rows: Vec<Vec<String>>) -> Self {
        if let Some(mut table) = Table::new(rows) {
            table.title = Some(title.into());
            self.tables.push(table);
        }
        self
    }

    /// Adds a [table](Self::with_table) whose rows link, by their first cells, to the sections
    /// with these [`ids`](Self::with_id), one for each row under the header.
    #[must_use]
    pub fn with_linked_table(
        mut self,
        rows: Vec<Vec<String>>,
        ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        if let Some(mut table) = Table::new(rows) {
            table.links = ids.into_iter().map(Into::into).collect();
            self.tables.push(table);
        }
        self
    }

    /// Adds plots.
    #[must_use]
    pub fn with_plots<'a>(mut self, plots: impl IntoIterator<Item = &'a Plot>) -> Self {
        self.plots.extend(plots.into_iter().map(Plot::to_html));
        self
    }
}
