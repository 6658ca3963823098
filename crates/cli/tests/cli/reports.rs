//! What the HTML reports say.

use crate::Folder;

/// What lies between `before` and the next `after`.
#[track_caller]
fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let (_, rest) = text.split_once(before).expect(before);
    rest.split_once(after).expect(after).0
}

#[test]
fn a_summary_links_to_each_claim_under_its_title() {
    let folder = Folder::new();
    for arguments in [
        "--claim rate-c2",
        "--problem quadratic --decay 1 --steps 64 --runs 10",
    ] {
        let json = folder.json(&format!("verify {arguments} --report r.html"));
        let page = folder.read("r.html");
        let summary = between(&page, "<h2>Summary</h2>", "</section>");
        for claim in json["claims"].as_array().unwrap() {
            let id = claim["id"].as_str().unwrap();
            let title = between(summary, &format!("<a href=\"#{id}\">"), "</a>");
            let start = format!("<section id=\"{id}\">\n<h2>{title} <small>{id}</small>");
            assert!(page.contains(&start), "{start}");
        }
        assert!(page.contains("<h2>Proposition 2: the rate for β = 1 <small>rate-c2<"));
    }
}

/// The wide drawing of the plot with this title.
#[track_caller]
fn drawing<'a>(page: &'a str, title: &str) -> &'a str {
    between(
        page,
        &format!("<title>{title}</title>"),
        "<svg class=\"narrow\"",
    )
}

/// The points of the first series' line, which must each have a marker.
#[track_caller]
fn joined_markers(drawing: &str) -> Vec<&str> {
    let (before, after) = drawing
        .split_once(r##"" fill="none" stroke="#0072b2""##)
        .unwrap();
    let (_, line) = before.rsplit_once("d=\"M").unwrap();
    let (series, _) = after.split_once("</svg>").unwrap();
    let points: Vec<&str> = line.split('L').collect();
    for point in &points {
        assert!(series.contains(&format!("M{point}m")), "{point}");
    }
    points
}

#[test]
fn curves_join_their_markers_from_the_start() {
    let folder = Folder::new();
    let fit = "fit wine.csv --label cultivar --positive 2 --report r.html";
    for schedule in ["--l2 0.1", "--l2 0.1 --steps 5000"] {
        folder.text(&format!("{fit} {schedule}"));
        let page = folder.read("r.html");
        for title in ["Learning curve", "Distance from the minimum"] {
            let drawing = drawing(&page, title);
            let points = joined_markers(drawing);
            let (start, _) = points[0].split_once(' ').unwrap();
            let tick = between(drawing, &format!("<text x=\"{start}\""), "</text>");
            assert!(points.len() > 1 && tick.ends_with(">0"), "{tick}");
        }
    }
    let json = folder.json(&format!("{fit} --l2 auto"));
    assert_eq!(
        joined_markers(drawing(&folder.read("r.html"), "Cross-validation")).len(),
        json["cross_validation"].as_array().unwrap().len()
    );
}
