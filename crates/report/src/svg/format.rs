//! The two sizes in which a plot is drawn. Lengths are in pixels.

use super::lettering::Font;

/// The space between any text and the image's edge.
pub(super) const MARGIN: f64 = 8.0;
/// The least space between two neighbours, such as a tick's label and the frame.
pub(super) const GAP: f64 = 6.0;

pub(super) struct Format {
    /// Its name in `plot.css`.
    pub(super) class: &'static str,
    pub(super) width: f64,
    /// The height of the frame, unless its vertical axis has names.
    pub(super) frame_height: f64,
    /// The space right of the frame, for half of the last tick's label.
    pub(super) right_margin: f64,
    /// The width beyond which a tick's label is shortened.
    pub(super) widest_label: f64,
    /// The most steps between the ticks of an axis.
    pub(super) parts: u32,
    pub(super) font: Font,
    pub(super) title_font: Font,
}

/// `plot.css` shrinks it to 520 pixels at most, where its text has 11.4.
pub(super) const WIDE: Format = Format {
    class: "wide",
    width: 640.0,
    frame_height: 330.0,
    right_margin: 22.0,
    widest_label: 250.0,
    parts: 7,
    font: Font::regular(14.0),
    title_font: Font::bold(16.0),
};

/// Its text has 11 pixels in a column of 288, which the narrowest phone leaves.
pub(super) const NARROW: Format = Format {
    class: "narrow",
    width: 340.0,
    frame_height: 230.0,
    right_margin: 14.0,
    widest_label: 150.0,
    parts: 6,
    font: Font::regular(13.0),
    title_font: Font::bold(14.0),
};

impl Format {
    /// The width that text may fill.
    pub(super) fn inner_width(&self) -> f64 {
        self.width - 2.0 * MARGIN
    }
}
