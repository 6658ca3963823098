//! What the HTML reports say.

use crate::{Folder, number};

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

/// A value from 0 to 1 that looks unrelated to those of other rows and columns.
fn noise(row: usize, column: usize) -> f64 {
    let angle = (row * 101 + column * 7919 + row * column) as f64;
    (angle.sin() * 43_758.5).rem_euclid(1.0)
}

/// A file of these columns, and their rows.
fn csv(names: &[String], rows: &[Vec<f64>]) -> String {
    let line = |row: &Vec<f64>| Vec::from_iter(row.iter().map(f64::to_string)).join(",") + "\n";
    names.join(",") + "\n" + &rows.iter().map(line).collect::<String>()
}

#[test]
fn each_task_says_what_a_positive_coefficient_means() {
    let folder = Folder::new();
    // A larger x goes with class 7, a higher grade and a shorter time.
    let row = |row: usize| {
        let x = noise(row, 0);
        let risk = x + noise(row, 1);
        let class = if risk > 1.0 { 7.0 } else { 8.0 };
        vec![x, class, (2.0 * risk).floor(), 3.0 - risk, 1.0]
    };
    let names = ["x", "class", "grade", "time", "event"].map(String::from);
    folder.write("d.csv", csv(&names, &Vec::from_iter((0..100).map(row))));
    for (flags, meaning) in [
        (
            "--label class --positive 7 --ignore grade,time,event",
            "the positive class, “7”",
        ),
        (
            "--task rank --label grade --ignore class,time,event",
            "a higher label",
        ),
        (
            "--time time --event event --ignore class,grade",
            "an earlier event",
        ),
    ] {
        let json = folder.json(&format!("fit d.csv {flags} --report r.html"));
        assert!(number(&json, "/coefficients/0") > 0.0, "{flags}");
        let sentence = format!("a larger value points to {meaning}");
        assert!(folder.read("r.html").contains(&sentence), "{flags}");
    }
}

#[test]
fn unidentified_coefficients_stand_apart_and_displace_none() {
    let folder = Folder::new();
    // The twins have the largest coefficients, and the others just fill the plot.
    let others: Vec<String> = (0..30).map(|column| format!("x{column}")).collect();
    let names = [&["y", "twin_a", "twin_b"].map(String::from), &others[..]].concat();
    let row = |row: usize| {
        let twin = noise(row, 30);
        let mut values = vec![f64::from(twin + noise(row, 31) > 1.0), twin, twin];
        values.extend((0..30).map(|column| noise(row, column)));
        values
    };
    folder.write("d.csv", csv(&names, &Vec::from_iter((0..400).map(row))));
    let text = folder.text("fit d.csv --label y --report r.html");
    assert!(!text.contains("twin") && text.contains("and 22 smaller or not identified"));

    let page = folder.read("r.html");
    let plot = drawing(&page, "Coefficients");
    assert!(
        others
            .iter()
            .all(|name| plot.contains(&format!(">{name}<")))
    );
    assert!(!between(&page, "<h2>Coefficients</h2>", "</section>").contains("twin"));
    let apart = between(
        &page,
        "<h2>Coefficients that are not identified",
        "</section>",
    );
    assert!(apart.contains(">twin_a<") && apart.contains(">twin_b<") && !apart.contains("95%"));
}

fn deviation(rows: &[Vec<f64>], column: usize) -> f64 {
    let count = rows.len() as f64;
    let mean = rows.iter().map(|row| row[column]).sum::<f64>() / count;
    let squares: f64 = rows.iter().map(|row| (row[column] - mean).powi(2)).sum();
    (squares / count).sqrt()
}

/// Columns in different units, of which x3 tells the two classes apart, and then the class.
fn classes_in_columns(columns: usize) -> Vec<Vec<f64>> {
    let row = |row: usize| {
        let class = (row % 2) as f64;
        let mut values: Vec<f64> = (0..columns).map(|column| noise(row, column)).collect();
        values[3] += 2.0 * class;
        for (column, value) in values.iter_mut().enumerate() {
            *value *= 10f64.powi(column as i32 % 4);
        }
        values.push(class);
        values
    };
    (0..200).map(row).collect()
}

#[test]
fn a_metric_names_its_features_with_the_weights_of_the_saved_model() {
    let folder = Folder::new();
    // Over 50 columns are all kept, unless SGD is asked for, which takes principal components.
    let wide = [
        " --components 2 --scale standard",
        " --components 2 --batch 16",
    ];
    for (columns, flags) in [
        (6, ""),
        (6, " --components 1"),
        (60, wide[0]),
        (60, wide[1]),
    ] {
        let rows = classes_in_columns(columns);
        let names = Vec::from_iter((0..=columns).map(|column| format!("x{column}")));
        folder.write("d.csv", csv(&names, &rows));
        let fit = format!("fit d.csv --task metric --label x{columns} --l2 0.1 --report r.html");
        let json = folder.json(&(fit + flags));
        let page = folder.read("r.html");
        let (plots, table) = between(&page, "<h2>The metric", "</section>")
            .split_once("<tbody>")
            .unwrap();
        assert_eq!(between(table, ">x", "<"), "3");
        assert_eq!(between(plots, "text-anchor=\"end\">", "<"), "x3");
        assert_eq!(plots.contains(">cut by --components<"), !flags.is_empty());

        let scaled = |direction: usize, column: usize| {
            number(&json, &format!("/components/{direction}/{column}")) * deviation(&rows, column)
        };
        let kept = json["components"].as_array().unwrap().len();
        let length = (0..columns)
            .map(|column| scaled(0, column).powi(2))
            .sum::<f64>()
            .sqrt();
        for column in 0..columns {
            let weight = (0..kept)
                .map(|direction| scaled(direction, column).powi(2))
                .sum();
            let row = between(table, &format!(">x{column}<"), "</tr>");
            for (label, expected) in [
                ("weight", weight),
                ("direction 1", scaled(0, column) / length),
            ] {
                let shown: f64 = between(row, &format!("\"{label}\">"), "<").parse().unwrap();
                assert!(
                    (shown - expected).abs() <= 0.01 * expected.abs(),
                    "{row}: {expected}"
                );
            }
        }
    }
}

#[test]
fn a_constant_column_has_no_part_in_a_metric() {
    let folder = Folder::new();
    let mut rows = classes_in_columns(6);
    rows.iter_mut().for_each(|row| row[1] = 7.0);
    let names = Vec::from_iter((0..=6).map(|column| format!("x{column}")));
    folder.write("d.csv", csv(&names, &rows));
    let l2 = 0.1;
    let json = folder.json(&format!(
        "fit d.csv --task metric --label x6 --l2 {l2} --report r.html"
    ));
    let page = folder.read("r.html");
    let (_, table) = page.rsplit_once("<tbody>").unwrap();
    let row = between(table, ">x1<", "</tr>");
    let cell = |label: &str| between(row, &format!("\"{label}\">"), "<");
    assert_eq!(cell("direction 1"), "0");

    // What is left of its starting weight adds only to the penalty, and so to the gap.
    let weight: f64 = cell("weight").parse().unwrap();
    assert!(l2 * weight.powi(2) / 2.0 <= number(&json, "/certificate/gap_bound"));
}

#[test]
fn a_fit_that_takes_no_step_draws_no_curve() {
    let folder = Folder::new();
    folder.text("fit wine.csv --label cultivar --task metric --l2 1e6 --report r.html");
    let page = folder.read("r.html");
    let section = between(&page, "<h2>Convergence", "</section>");
    assert!(section.contains("no learning curve") && !section.contains("<svg"));
}
