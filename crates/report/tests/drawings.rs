//! The wide and the narrow drawing of a plot.

use tuplewise_report::*;

const LONG: &str = "a text of many words that is far too long for any one line of a narrow drawing";

/// What lies between `before` and the next `after`.
fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let (_, rest) = text.split_once(before).unwrap();
    rest.split_once(after).unwrap().0
}

fn narrow(plot: &Plot) -> String {
    between(&plot.to_html(), r#"<svg class="narrow""#, "</div>").into()
}

/// The content of each `<text>`.
fn texts(svg: &str) -> Vec<&str> {
    let elements = svg.split("<text").skip(1);
    elements.map(|text| between(text, ">", "<")).collect()
}

fn diagonal(title: &str, x: Axis, y: Axis, name: &str) -> Plot {
    Plot::new(title, x, y).with(name, Mark::Line, [[0.0; 2], [7.0; 2]])
}

#[test]
fn a_page_gets_both_drawings_on_one_line_with_no_identifier_or_style() {
    let plot = diagonal("a\n\nb", Axis::linear("x"), Axis::linear("y"), "c\n\nd");
    let html = plot.to_html();
    let start = format!(r#"<div class="plot">{}<svg class="narrow" "#, plot.to_svg());
    assert!(html.starts_with(&start) && html.ends_with("</svg></div>"));
    assert!(plot.to_svg().starts_with(r#"<svg class="wide" "#));
    for unwanted in ["\n", " id=", "style"] {
        assert!(!html.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn text_has_eleven_pixels_wherever_the_style_shows_a_drawing() {
    /// A window of 360 pixels, less the page's padding.
    const PHONE: f64 = 320.0;
    let plot = diagonal("title", Axis::linear("x"), Axis::linear("y"), "name");
    let page = Page::new("", "").with(Section::new("").with_plots([&plot]));
    let page = page.to_html();
    assert!(page.contains(&plot.to_html()));

    let number = |text: &str, before, after| between(text, before, after).parse::<f64>().unwrap();
    let switch = number(&page, "@container (min-width: ", "px");
    for (svg, room) in [(plot.to_svg(), switch), (narrow(&plot), PHONE)] {
        let scale = room / number(&svg, " width=\"", "\"");
        assert!(number(&svg, "font-size=\"", "\"") * scale >= 11.0);
    }
}

#[test]
fn long_text_is_wrapped_and_none_of_it_is_lost() {
    let svg = narrow(&diagonal(
        LONG,
        Axis::linear(LONG),
        Axis::linear(LONG),
        LONG,
    ));
    let lines = texts(&svg);
    // At 13 pixels, about 50 letters fill the drawing.
    assert!(lines.iter().all(|line| line.len() < 50), "{lines:?}");
    assert_eq!(lines.join(" ").matches(LONG).count(), 4);
}

#[test]
fn the_narrow_drawing_has_fewer_ticks_and_shorter_names() {
    let x = Axis::linear("").between(0.0, 7.0);
    let name = "concentration_of_ash_2024";
    let plot = diagonal("", x, Axis::named(vec![name.into()]), "");
    let wide = ["0", "1", "2", "3", "4", "5", "6", "7", name];
    assert_eq!(texts(&plot.to_svg()), wide);
    assert_eq!(
        texts(&narrow(&plot)),
        ["0", "2", "4", "6", "concentr…_ash_2024"]
    );
}

#[test]
fn ticks_whose_labels_would_meet_are_left_out() {
    let x = Axis::linear("").between(1e9, 1e9 + 4.0);
    let svg = narrow(&Plot::new("", x, Axis::named(Vec::new())));
    assert_eq!(texts(&svg), ["1000000000", "1000000002", "1000000004"]);
}
