//! Plots and pages, through the public interface.

use tuplewise_report::*;

#[test]
fn numbers_keep_four_digits() {
    for (value, text) in [
        (0.0, "0"),
        (1.0, "1"),
        (0.12345, "0.1235"),
        (-1234.56, "-1235"),
        (120000.0, "120000"),
        (1e-4, "1e-4"),
        (2.5e7, "2.5e7"),
        (9.99999, "10"),
        (f64::INFINITY, "inf"),
    ] {
        assert_eq!(number(value), text);
    }
}

#[test]
fn users_text_stays_text_in_every_output() {
    let name = "<script>&\"";
    let plot = Plot::new(name, Axis::linear("=1+1"), Axis::named(vec![name.into()]))
        .with_ranges("@x", Mark::Points, [[-1.0, 0.0, -2.0, 0.5]])
        .with(name, Mark::Guide, [[0.0, 0.0]]);
    let table = vec![vec![name.to_owned()]; 2];
    let section = Section::new(name)
        .with_id(name)
        .with_aside(name)
        .with_badge(name, true)
        .with_text([name])
        .with_titled_table(name, table.clone())
        .with_linked_table(table, [name])
        .with_plots([&plot]);
    let html = Page::new(name, name).with(section).to_html();
    assert!(!html.contains("<script"));
    assert_eq!(html.matches("&lt;script&gt;&amp;").count(), 24);
    assert!(
        plot.to_csv()
            .starts_with("series,'=1+1,,low,high\n'@x,-1.0,0.0,-2.0,0.5\n")
    );
}

#[test]
fn awkward_values_give_an_image_with_finite_coordinates() {
    let values = [0.0, -1.0, 1e-300, 1e300, 5.0, f64::NAN, f64::INFINITY];
    for mark in [
        Mark::Line,
        Mark::Points,
        Mark::Cloud,
        Mark::Bars,
        Mark::Curve,
    ] {
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            for axis in [
                Axis::log("x"),
                Axis::log_from_zero("x"),
                Axis::log_from_zero("x").between(a, b),
                Axis::linear("x"),
                Axis::log("x").between(a, b),
            ] {
                let svg = Plot::new("", axis.clone(), axis)
                    .with_ranges("s", mark, [[a, b, a, b], [b, a, b, a]])
                    .to_svg();
                assert!(
                    !svg.contains("NaN") && !svg.contains("inf") && svg.len() < 20_000,
                    "{svg}"
                );
            }
        }
    }
}

#[test]
fn a_point_lands_where_its_ticks_cross() {
    let axes = (
        Axis::log("x").between(1.0, 1e4),
        Axis::linear("y").between(0.0, 1.0),
    );
    let svg = Plot::new("", axes.0, axes.1)
        .with("", Mark::Cloud, [[100.0, 0.4]])
        .to_svg();
    let attribute = |before: &str| svg.split(before).nth(1).unwrap().split('"').next().unwrap();
    let (x, y) = (
        attribute("cx=\""),
        attribute("cy=\"").parse::<f64>().unwrap(),
    );
    assert!(svg.contains(&format!(r#"x="{x}" y="390.0" text-anchor="middle">10²<"#)));
    assert!(svg.contains(&format!(r#"y="{:.1}" text-anchor="end">0.4<"#, y + 5.0)));
}
