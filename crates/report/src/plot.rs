//! A plot as data.

use crate::{Axis, spreadsheet_text};

/// How a series is drawn. Each series also has its own colour, and its own dashes or shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// A line, within a shaded band if it has ranges.
    Line,
    /// A line in the colour of the series before it, and dotted if that is a line too.
    Companion,
    /// A thin grey line, for comparison.
    Guide,
    /// Markers, with whiskers if they have ranges.
    Points,
    /// Many small, translucent dots.
    Cloud,
    /// Touching bars, as in a histogram.
    Bars,
    /// Markers joined by a line, with whiskers if they have ranges.
    Curve,
    /// A faint grey line, for one of many runs.
    Trace,
    /// A short grey tick above the horizontal axis at each x. The y is not used.
    Rug,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Series {
    pub(crate) name: String,
    pub(crate) mark: Mark,
    pub(crate) points: Vec<[f64; 2]>,
    /// For each point, a low and a high value: of y or, beside a named axis, of x.
    pub(crate) ranges: Vec<[f64; 2]>,
}

/// A titled pair of axes and the series on them.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
}

impl Plot {
    /// An empty plot.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            x,
            y,
            series: Vec::new(),
        }
    }

    /// Adds a series of `[x, y]`, unless it is empty. One with no name is not in the legend.
    #[must_use]
    pub fn with(
        self,
        name: impl Into<String>,
        mark: Mark,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        self.push(Series {
            name: name.into(),
            mark,
            points: points.into_iter().collect(),
            ranges: Vec::new(),
        })
    }

    /// Adds a series of `[x, y, low, high]`. The range is of y or, beside a named axis, of x.
    #[must_use]
    pub fn with_ranges(
        self,
        name: impl Into<String>,
        mark: Mark,
        points: impl IntoIterator<Item = [f64; 4]>,
    ) -> Self {
        let (points, ranges) = points
            .into_iter()
            .map(|[x, y, low, high]| ([x, y], [low, high]))
            .unzip();
        self.push(Series {
            name: name.into(),
            mark,
            points,
            ranges,
        })
    }

    fn push(mut self, series: Series) -> Self {
        self.series
            .extend(Some(series).filter(|series| !series.points.is_empty()));
        self
    }

    /// The title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Every point, under a header of `series`, the two axes' labels, `low` and `high`.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        // Rows of equal length cannot fail to be written to memory.
        let mut write = |cells: [&str; 5]| {
            _ = writer.write_record(cells.map(|cell| spreadsheet_text(cell).into_owned()))
        };
        write(["series", &self.x.label, &self.y.label, "low", "high"]);
        for series in &self.series {
            for (index, point) in series.points.iter().enumerate() {
                let [x, y] = point.map(|value| format!("{value:?}"));
                let [low, high] = series
                    .ranges
                    .get(index)
                    .map(|range| range.map(|value| format!("{value:?}")))
                    .unwrap_or_default();
                write([&series.name, &x, &y, &low, &high]);
            }
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }
}
