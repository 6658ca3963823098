//! The manual's running example, and its live figures.
//!
//! A figure turns the values of its controls into HTML. The site runs that once for the still
//! picture, and then in the reader's browser, as WebAssembly. So a figure's numbers always come from
//! `tuplewise_core` and `tuplewise_theory`, and the page's script only passes text along.

mod control;
mod error;
mod example;
mod figure;
mod figures;
mod parabola;
mod runs;

pub use error::Error;
pub use example::Example;
pub use figure::Figure;
pub use figures::FIGURES;
pub use runs::{Rule, quantile};

/// The picture of the figure `name`, or why there is none, as HTML. `values` is a JSON object with
/// the text of each control.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn draw(name: &str, values: &str) -> String {
    let picture = || Figure::named(name)?.picture(&serde_json::from_str(values)?);
    picture().unwrap_or_else(|error| error.to_html())
}
