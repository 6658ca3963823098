//! A figure: its controls, and the picture that their values give.

use minijinja::{Environment, context, value::Serde};
use serde::Serialize;
use tuplewise_report::Plot;

use crate::{
    Error, FIGURES,
    control::{Control, Values},
};

/// One of the manual's figures.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    /// What a page calls it.
    pub name: &'static str,
    pub(crate) controls: fn() -> Result<Vec<Control>, Error>,
    pub(crate) draw: fn(&Values) -> Result<String, Error>,
}

impl Figure {
    pub(crate) fn named(name: &str) -> Result<&'static Self, Error> {
        let found = FIGURES.iter().find(|figure| figure.name == name);
        found.ok_or(Error::Unknown(name.into()))
    }

    pub(crate) fn picture(&self, values: &Values) -> Result<String, Error> {
        (self.draw)(values)
    }

    /// The controls and the picture as the page opens, as HTML.
    ///
    /// # Errors
    /// None, unless this crate is broken.
    pub fn still(&self) -> Result<String, Error> {
        let controls = (self.controls)()?;
        let picture = self.picture(&controls.iter().map(Control::at_first).collect())?;
        let figure = context! { name => self.name, controls => Serde(&controls), picture };
        render(include_str!("figure.html"), figure)
    }
}

/// Fills a template. Its name turns on the escaping of HTML.
fn render(template: &str, values: minijinja::Value) -> Result<String, Error> {
    Ok(Environment::new().render_named_str("figure.html", template, values)?)
}

/// Fills a template with the fields of `content`.
pub(crate) fn fill(template: &str, content: impl Serialize) -> Result<String, Error> {
    render(template, Serde(content).into())
}

/// A plot over a paragraph that reads it.
pub(crate) fn captioned(plot: &Plot, caption: &str) -> Result<String, Error> {
    let template = r#"{{ plot|safe }}<p class="caption">{{ caption }}</p>"#;
    render(template, context! { plot => plot.to_html(), caption })
}
