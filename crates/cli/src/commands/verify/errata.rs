//! The errata, kind by kind, as text, as JSON and as part of a page.

use serde_json::{Value, json};
use tuplewise_report::{Section, number};
use tuplewise_verification::{Erratum, ErratumKind};

use crate::output::{row, table};

const INTRODUCTION: &str = "The paper's rates stand. Some printed steps are false, and each has a \
    counterexample here. Others are true, but only under a restrictive hypothesis: their \
    cases show what it asks, or what goes wrong without it.";

/// The table of one kind.
struct Group {
    kind: ErratumKind,
    heading: &'static str,
    /// The name of the column of descriptions.
    description: &'static str,
}

const GROUPS: [Group; 2] = [
    Group {
        kind: ErratumKind::FalseAsPrinted,
        heading: "False as printed",
        description: "what is wrong",
    },
    Group {
        kind: ErratumKind::RestrictiveHypothesis,
        heading: "Restrictive hypotheses",
        description: "what is shown",
    },
];

pub(super) fn section(errata: &[Erratum]) -> Section {
    let mut section = Section::new("Errata")
        .with_id("errata")
        .with_text([INTRODUCTION]);
    for group in &GROUPS {
        section = section.with_titled_table(group.heading, group.rows(errata));
    }
    section
}

pub(super) fn text(errata: &[Erratum]) -> String {
    let part = |group: Group| format!("{}\n{}", group.heading, table(&group.rows(errata)));
    GROUPS.map(part).join("\n")
}

pub(super) fn json(erratum: &Erratum) -> Value {
    json!({
        "id": erratum.id,
        "title": erratum.title,
        "kind": erratum.kind.to_string(),
        "truth": erratum.truth,
        "printed": erratum.printed,
        "corrected": erratum.corrected,
        "confirmed": erratum.confirmed,
        "description": erratum.description,
    })
}

impl Group {
    /// A header, then each of the `errata` that is of this kind.
    fn rows(&self, errata: &[Erratum]) -> Vec<Vec<String>> {
        let mut rows = vec![row![
            "erratum",
            "title",
            "truth",
            "printed",
            "confirmed",
            self.description
        ]];
        let own = errata.iter().filter(|erratum| erratum.kind == self.kind);
        rows.extend(own.map(erratum_row));
        rows
    }
}

fn erratum_row(erratum: &Erratum) -> Vec<String> {
    row![
        erratum.id,
        erratum.title,
        number(erratum.truth),
        number(erratum.printed),
        if erratum.confirmed { "yes" } else { "NO" },
        erratum.description
    ]
}

#[cfg(test)]
mod tests {
    use tuplewise_report::Page;
    use tuplewise_verification::errata;

    use super::*;

    const TITLES: [&str; 11] = [
        "η is the inverse of the step size",
        "The later steps add up to less",
        "The start is forgotten more slowly",
        "The noise term is larger",
        "The sums of weights are larger",
        "The third tail lacks a factor",
        "Theorem 2 needs its lower-order term",
        "Inequality (8) needs the kernel's range",
        "Every step must be short",
        "No step size meets both conditions",
        "Every kernel must be convex",
    ];
    /// E1 to E8.
    const FALSE: usize = 8;

    #[test]
    fn json_has_each_title_and_kind() {
        let all: Vec<Value> = errata().unwrap().iter().map(json).collect();
        let values = |key: &str| Vec::from_iter(all.iter().map(|erratum| erratum[key].clone()));
        assert_eq!(values("title"), TITLES);
        assert_eq!(values("kind")[..FALSE], ["false as printed"; FALSE]);
        assert_eq!(values("kind")[FALSE..], ["restrictive hypothesis"; 3]);
    }

    #[test]
    fn the_page_and_the_terminal_keep_the_kinds_apart() {
        let errata = errata().unwrap();
        let page = Page::new("", "").with(section(&errata)).to_html();
        assert!(page.contains("<section id=\"errata\">"));
        for output in [page.replace("&#x27;", "'"), text(&errata)] {
            let (_, tables) = output.split_once("False as printed").unwrap();
            let (first, second) = tables.split_once("Restrictive hypotheses").unwrap();
            for (index, title) in TITLES.into_iter().enumerate() {
                assert_eq!(first.contains(title), index < FALSE, "{title}");
                assert_eq!(second.contains(title), index >= FALSE, "{title}");
            }
        }
    }
}
