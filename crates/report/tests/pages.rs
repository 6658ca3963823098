//! A page's tables, links and colours.

use tuplewise_report::*;

/// A window of 390 pixels, less the page's padding, in ems of a table's text.
const PHONE: f64 = 350.0 / 14.4;

fn rows<const N: usize>(rows: &[[&str; N]]) -> Vec<Vec<String>> {
    let row = |cells: &[&str; N]| cells.map(String::from).to_vec();
    rows.iter().map(row).collect()
}

fn html(section: Section) -> String {
    Page::new("", "").with(section).to_html()
}

/// The room under which the style stacks the rows of the page's one table.
fn stacking_width(html: &str) -> f64 {
    let (_, rest) = html.split_once("<table class=\"needs-").unwrap();
    let (width, _) = rest.split_once('"').unwrap();
    let rule = format!("@container table (width < {width}em) {{\n  .needs-{width},");
    assert!(html.contains(&rule), "{html}");
    width.parse().unwrap()
}

#[test]
fn a_table_too_wide_for_a_phone_is_stacked_with_labels() {
    let table = rows(&[["a", "b", "c", "d", "e"], ["1234567890"; 5]]);
    let html = html(Section::new("").with_table(table));
    // Five columns, each of ten digits of 0.64 and a gap of 1.
    assert_eq!(stacking_width(&html), 37.0);
    assert!(html.contains(r#"<td data-label="e">1234567890</td>"#));
}

#[test]
fn a_long_name_wraps_and_needs_no_more_room() {
    let name = "x".repeat(200);
    let html = html(Section::new("").with_table(rows(&[["feature", "size"], [&name, "1"]])));
    assert!(stacking_width(&html) < PHONE);
    assert!(html.contains(&format!(r#"<td class="long" data-label="feature">{name}<"#)));
}

#[test]
fn a_blank_header_is_neither_shown_nor_a_label() {
    let html = html(Section::new("").with_table(rows(&[["", ""], ["task", "auc"]])));
    assert!(html.contains("<tr><td>task</td><td>auc</td></tr>") && !html.contains("<thead>"));
}

#[test]
fn each_section_of_a_long_page_has_one_link() {
    let ids = ["a", "b", "c", "d"];
    let table = rows(&[["name"], ["A"], ["B"], ["C"], ["D"]]);
    let mut page = Page::new("", "").with(Section::new("Index").with_linked_table(table, ids));
    for id in ids.into_iter().chain(["last"]) {
        page = page.with(Section::new(id).with_id(id));
    }
    let html = page.to_html();
    for id in ids.into_iter().chain(["section-1", "last"]) {
        assert_eq!(html.matches(&format!("<a href=\"#{id}\">")).count(), 1);
        assert!(html.contains(&format!("<section id=\"{id}\">")));
    }
    assert!(html.contains(r##"<a href="#b">B</a>"##));
}

/// Of six hexadecimal digits, as WCAG 2 defines it.
fn luminance(colour: &str) -> f64 {
    let channel = |at: usize| {
        let value = f64::from(u8::from_str_radix(&colour[at..at + 2], 16).unwrap()) / 255.0;
        if value <= 0.04045 {
            value / 12.92
        } else {
            ((value + 0.055) / 1.055).powf(2.4)
        }
    };
    0.2126 * channel(0) + 0.7152 * channel(2) + 0.0722 * channel(4)
}

#[test]
fn links_stand_out_from_the_light_ground_and_from_the_dark() {
    let html = html(Section::new(""));
    let links: Vec<f64> = html.split("a { color: #").skip(1).map(luminance).collect();
    let contrast = |lighter: f64, darker: f64| (lighter + 0.05) / (darker + 0.05);
    assert!(contrast(luminance("ffffff"), links[0]) >= 4.5);
    // The lightest of the browsers' dark grounds.
    assert!(contrast(links[1], luminance("1e1e1e")) >= 4.5);
}
