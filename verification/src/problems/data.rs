//! The rows and the tuples that the problems are made of.

use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
use tuplewise::{Dataset, Error, Labels, ReadOptions, Table};
use tuplewise_core::{DenseRows, Product, Sample, Stream};

/// The tuples with one row from each of consecutive samples of these sizes.
pub(crate) fn crossed(sizes: &[usize]) -> Result<Product, Error> {
    let mut samples = Vec::new();
    let mut first = 0;
    for size in sizes {
        samples.push(Sample::new(first..first + size, 1));
        first += size;
    }
    Ok(Product::new(samples)?)
}

/// The pairs within one sample.
pub(crate) fn pairs(size: usize) -> Result<Product, Error> {
    Ok(Product::new([Sample::new(0..size, 2)])?)
}

/// Two correlated normal features, whose means fall from each sample to the next.
pub(super) fn normal_rows(sizes: &[usize]) -> Result<DenseRows<f64>, Error> {
    let mut stream = Stream::new(0);
    let mut values = Vec::new();
    for (sample, &size) in sizes.iter().enumerate() {
        let shift = sample as f64;
        for _ in 0..size {
            let shared: f64 = stream.sample(StandardNormal);
            let own: f64 = stream.sample(StandardNormal);
            values.push(0.7 * shared - 0.8 * shift);
            values.push(0.3 * shared + 0.4 * own - 0.2 * shift);
        }
    }
    Ok(DenseRows::from_values(&values, 2)?)
}

/// Two classes of `size` rows, with independent normal features whose means differ by `shift`.
pub(crate) fn normal_classes(size: usize, features: usize, shift: f64) -> Result<Dataset, Error> {
    let mut stream = Stream::new(0);
    let classes = (0..2 * size).map(|row| row < size);
    let mut values = Vec::new();
    for is_positive in classes.clone() {
        let mean = f64::from(is_positive) * shift;
        values.extend((0..features).map(|_| mean + stream.sample::<f64, _>(StandardNormal)));
    }
    Dataset::from_rows(&values, features, Labels::binary(classes))
}

/// Points in the plane, with correlated coordinates made of exponential variables.
pub(super) fn skewed_points(count: usize) -> Vec<[f64; 2]> {
    let mut stream = Stream::new(0);
    let mut points = Vec::new();
    for _ in 0..count {
        let shared = -stream.unit().ln();
        let own = -stream.unit().ln();
        points.push([0.5 * shared, 0.6 * own - 0.1 * shared]);
    }
    points
}

/// UCI wine.
pub(super) struct Wines {
    /// The features, each scaled to unit variance.
    pub(super) rows: DenseRows<f64>,
    /// The pairs of a wine of one cultivar and a wine of another.
    pub(super) pairs: Product,
}

impl Wines {
    const POSITIVE_CULTIVAR: f64 = 2.0;

    pub(super) fn read() -> Result<Self, Error> {
        let text: &[u8] = include_bytes!("../../data/wine.csv");
        let table = Table::from_reader("wine.csv", text, &ReadOptions::default())?;
        let wines = table.rows();
        let features = table.names().len() - 1;
        // A column for each wine: its features, then its cultivar.
        let numbers = table.iter(0..wines).flat_map(|row| row.numbers()).copied();
        let cells = DMatrix::from_iterator(features + 1, wines, numbers);

        let (positive, negative): (Vec<usize>, Vec<usize>) =
            (0..wines).partition(|&wine| cells[(features, wine)] == Self::POSITIVE_CULTIVAR);
        let mut scaled = cells.remove_row(features);
        for mut feature in scaled.row_iter_mut() {
            let deviation = feature.variance().sqrt();
            feature /= deviation;
        }
        Ok(Self {
            rows: DenseRows::from_values(scaled.as_slice(), features)?,
            pairs: Product::new([Sample::new(positive, 1), Sample::new(negative, 1)])?,
        })
    }
}
