//! Writes the manual's simulated tables: `simulate queries`, `simulate machines` or `simulate loans`.

use tuplewise::sgd::Stream;

fn main() {
    let mut stream = Stream::new(0);
    let unit = || stream.unit();
    match std::env::args().nth(1).as_deref() {
        Some("queries") => queries(unit),
        Some("loans") => loans(unit),
        _ => machines(unit),
    }
}

fn queries(mut unit: impl FnMut() -> f64) {
    println!("query,title_match,freshness,length,relevance");
    for query in 1..=40 {
        // Some queries are easy, and lift the features of all their results.
        let ease = unit();
        for _ in 0..10 {
            let [title, freshness, length] = [(); 3].map(|()| unit());
            let relevance = (2.0 * title + freshness + unit() - 1.0).clamp(0.0, 2.0) as u8;
            println!(
                "{query},{:.2},{freshness:.2},{length:.2},{relevance}",
                title + ease
            );
        }
    }
}

fn machines(mut unit: impl FnMut() -> f64) {
    println!("load,heat,maker,days,failed");
    for _ in 0..400 {
        let [load, heat, maker] = [(); 3].map(|()| unit());
        let rate = (3.0 * load + heat + f64::from(maker < 0.3)).exp() / 10_000.0;
        let (failure, watched) = (-unit().ln() / rate, 1_500.0 * unit());
        let heat = if unit() < 0.05 {
            "NA".into()
        } else {
            format!("{:.0}", 40.0 + 40.0 * heat)
        };
        let (maker, failed) = (
            if maker < 0.3 { "B" } else { "A" },
            u8::from(failure < watched),
        );
        println!(
            "{load:.2},{heat},{maker},{:.0},{failed}",
            failure.min(watched)
        );
    }
}

/// The young and the old default more often, and so do those with a debt past 60% of their income.
fn loans(mut unit: impl FnMut() -> f64) {
    println!("age,debt_share,purpose,defaulted");
    for _ in 0..1_000 {
        let (age, debt) = (20.0 + 60.0 * unit(), unit());
        let (purpose, risk) =
            [("car", 0.0), ("home", -0.5), ("trade", 0.7)][(3.0 * unit()) as usize];
        let log_odds = ((age - 50.0) / 17.0).powi(2) + 8.0 * (debt - 0.6).max(0.0) + risk - 2.5;
        let defaulted = u8::from(unit() < 1.0 / (1.0 + (-log_odds).exp()));
        println!("{age:.0},{debt:.2},{purpose},{defaulted}");
    }
}
