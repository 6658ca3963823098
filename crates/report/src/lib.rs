//! Series in; SVG plots, their numbers as CSV, and one-file HTML pages out.
//!
//! Nothing here needs a network, a font or a script. Users' text stays text in every output.
//!
//! ```
//! use tuplewise_report::{Axis, Mark, Plot};
//!
//! let plot = Plot::new("Error", Axis::log("step"), Axis::log("mean squared error"))
//!     .with("1/t", Mark::Line, (1..100).map(|t| [f64::from(t), 1.0 / f64::from(t)]));
//! assert!(plot.to_svg().starts_with("<svg"));
//! ```

mod axis;
mod measure;
mod page;
mod plot;
mod svg;
mod table;
mod text;
mod ticks;

pub use axis::Axis;
pub use page::{Page, Section};
pub use plot::{Mark, Plot};
pub use text::{number, spreadsheet_text};
