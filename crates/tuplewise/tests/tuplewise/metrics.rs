//! Each measure against its definition.

use approx::assert_relative_eq;
use proptest::prelude::*;
use tuplewise::*;

use crate::support::{seeded, table, train, y};

/// The evaluation of a score that increases with the column `x`.
fn measured(training: &str, text: &str, options: &DataOptions) -> Evaluation {
    let model = train(training, options).unwrap().model.with_cutoff(2);
    assert!(model.weights()[0][0] > 0.0);
    model
        .evaluate(
            &model.dataset(table(text), &DataOptions::default()).unwrap(),
            None,
        )
        .unwrap()
}

#[test]
fn ties_count_half_in_any_order_of_the_rows() {
    let rows = [(true, 1.0), (false, 1.0), (true, 2.0), (false, -0.0)];
    for order in (0..256usize)
        .map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3))
        .filter(|o| (0..4).all(|k| o.contains(&k)))
    {
        let labels = Labels::binary(order.map(|row| rows[row].0));
        assert_eq!(
            concordance(&labels, &order.map(|row| rows[row].1)).unwrap(),
            0.875
        );
    }
}

#[test]
fn two_events_at_one_time_are_no_pair_but_an_event_and_a_censoring_are() {
    let labels = Labels::survival([(3.0, true), (3.0, true), (3.0, false), (7.0, false)]).unwrap();
    assert_eq!(concordance(&labels, &[4.0, 1.0, 2.0, 0.0]).unwrap(), 0.75);
}

#[test]
fn fifty_thousand_rows_in_each_class_do_not_overflow() {
    let scores: Vec<f64> = (0..100_000).map(f64::from).collect();
    assert_eq!(
        concordance(
            &Labels::binary((0..100_000).map(|row| row % 2 == 1)),
            &scores
        )
        .unwrap(),
        0.50001
    );
}

#[test]
fn the_auc_has_delongs_interval_gini_and_ks() {
    let found = measured(
        "x,y\n1,0\n2,1\n",
        "x,y\n1,0\n2,0\n4,0\n6,0\n2,1\n5,1\n7,1\n",
        &DataOptions::labelled("y"),
    );
    // The placements are 3/8, 6/8, 1 for the positives, and 1, 5/6, 4/6, 2/6 for the negatives.
    let auc = 17.0 / 24.0;
    let spread = |placements: &[f64]| {
        placements.iter().map(|p| (p - auc).powi(2)).sum::<f64>()
            / (placements.len() * (placements.len() - 1)) as f64
    };
    let error =
        (spread(&[0.375, 0.75, 1.0]) + spread(&[1.0, 5.0 / 6.0, 4.0 / 6.0, 2.0 / 6.0])).sqrt();
    let numbers = [
        found.concordance,
        found.gini,
        found.ks,
        Some(found.interval.unwrap()[0]),
        Some(found.interval.unwrap()[1]),
    ];
    assert_relative_eq!(
        &numbers.map(Option::unwrap)[..],
        &[
            auc,
            2.0 * auc - 1.0,
            5.0 / 12.0,
            auc - 1.959964 * error,
            1.0
        ][..],
        epsilon = 1e-6
    );
    let area: f64 = found
        .roc
        .windows(2)
        .map(|side| (side[1][0] - side[0][0]) * (side[0][1] + side[1][1]) / 2.0)
        .sum();
    assert_relative_eq!(area, auc, epsilon = 1e-12);
}

#[test]
fn ndcg_and_map_average_over_all_groups() {
    let options = y().with_group("q");
    let found = measured(
        "x,y,q\n1,0,a\n2,1,a\n",
        "x,y,q\n3,1,a\n5,0,b\n2,0,a\n1,2,a\n4,0,b\n1,1,c\n1,0,c\n",
        &options,
    );
    let second = 3f64.log2().recip();
    assert_relative_eq!(
        found.ndcg.unwrap(),
        (1.0 / (3.0 + second) + 0.0 + (1.0 + second) / 2.0) / 3.0,
        epsilon = 1e-12
    );
    assert_relative_eq!(
        found.map.unwrap(),
        ((1.0 + 2.0 / 3.0) / 2.0 + 0.0 + 0.5) / 3.0,
        epsilon = 1e-12
    );
}

#[test]
fn a_metric_votes_among_three_neighbours() {
    let options = y().with_task(Task::Metric);
    let fit = train("x,y\n0,a\n1,a\n10,b\n11,b\n12,c\n20,d\n", &options).unwrap();
    // The votes are a by majority, b by majority against the nearest, and d as the nearest of three.
    let test = fit
        .model
        .dataset(
            table("x,y\n2,a\n11.9,c\n19,d\n0,a\n"),
            &DataOptions::default(),
        )
        .unwrap();
    let found = fit.evaluate(&test).unwrap();
    assert_eq!(
        (found.knn_accuracy, found.euclidean_knn_accuracy),
        (Some(0.75), Some(0.75))
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn concordance_is_the_share_of_ordered_pairs(
        rows in prop::collection::vec((0..6u8, any::<bool>(), 0..3u8, 0..8u8), 2..60), censored: bool, grouped: bool,
    ) {
        let labels = Labels::survival(rows.iter().map(|row| (row.0.into(), row.1 || !censored)))?;
        let labels = if grouped { labels.with_groups(rows.iter().map(|row| row.2))? } else { labels };
        let pairs = rows.iter().flat_map(|a| rows.iter().map(move |b| (a, b))).filter(|(a, b)| {
            (a.1 || !censored) && (a.0 < b.0 || a.0 == b.0 && censored && !b.1) && (!grouped || a.2 == b.2)
        });
        let credits: Vec<f64> = pairs.map(|(a, b)| f64::from(a.3.cmp(&b.3) as i8 + 1) / 2.0).collect();
        let found = concordance(&labels, &rows.iter().map(|row| row.3.into()).collect::<Vec<f64>>());
        prop_assert_eq!(found.ok(), (!credits.is_empty()).then(|| credits.iter().sum::<f64>() / credits.len() as f64));
    }

    #[test]
    fn the_volume_is_the_chance_of_a_whole_order(grades in prop::array::uniform3(prop::collection::vec(0..5u8, 1..6))) {
        let text: String = (0..3).flat_map(|grade| grades[grade].iter().map(move |x| format!("{x},{grade}\n"))).collect();
        let options = y().with_task(Task::Rank);
        let found = measured("x,y\n1,0\n2,1\n", &format!("x,y\n{text}"), &options).volume_under_surface.unwrap();
        let mut credits = Vec::new();
        for (a, b) in grades[0].iter().flat_map(|a| grades[1].iter().map(move |b| (a, b))) {
            let credit = |c| if a <= b && b <= c { [1.0, 0.5, 1.0 / 6.0][usize::from(a == b) + usize::from(b == c)] } else { 0.0 };
            credits.extend(grades[2].iter().map(credit));
        }
        prop_assert!((found - credits.iter().sum::<f64>() / credits.len() as f64).abs() < 1e-12);
    }
}
