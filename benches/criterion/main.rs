//! Benchmarks of each part. `peers/run` sets some of them beside other tools.

mod kernels;
mod pairs;
mod reading;
mod theory;

use criterion::Criterion;
use tuplewise_core::{DenseRows, Element, Product, Sample, Stream};

fn uniform_rows<T: Element>(count: usize, features: usize) -> DenseRows<T> {
    let (mut rows, mut stream) = (DenseRows::zeros(count, features).unwrap(), Stream::new(0));
    rows.iter_mut()
        .for_each(|row| row.fill_with(|| T::narrow(stream.unit())));
    rows
}

/// The first half of the rows against the second.
fn halves(count: usize) -> Product {
    Product::new([0..count / 2, count / 2..count].map(|rows| Sample::new(rows, 1))).unwrap()
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for bench in [pairs::bench, kernels::bench, reading::bench, theory::bench] {
        bench(&mut criterion);
    }
    criterion.final_summary();
}
