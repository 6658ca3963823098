//! Writes the manual's simulated tables: `simulate queries` or `simulate machines`.

use tuplewise::sgd::Stream;

fn main() {
    let mut stream = Stream::new(0);
    let mut unit = || stream.unit();
    if std::env::args().nth(1).as_deref() == Some("queries") {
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
    } else {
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
}
