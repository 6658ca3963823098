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
