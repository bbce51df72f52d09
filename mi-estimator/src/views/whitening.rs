//! Divides vectors by a covariance matrix, through its Cholesky factor.
//!
//! A column that the earlier ones explain wholly, such as a constant one, is left out.

use ndarray::{Array1, Array2, ArrayView1, s};

/// A column with less than this share of its variance to itself adds nothing.
const LEAST_OWN_SHARE: f64 = 1e-10;

/// The lower triangle, with zeros for the columns that are left out.
pub(super) struct Whitening(Array2<f64>);

impl Whitening {
    pub fn new(covariance: &Array2<f64>) -> Self {
        let mut factor = Self(Array2::zeros(covariance.dim()));
        for (index, row) in covariance.rows().into_iter().enumerate() {
            let solved = factor.whiten(row.slice(s![..index]));
            let own = row[index] - solved.dot(&solved);
            factor.0.slice_mut(s![index, ..index]).assign(&solved);
            if own > 0.0 && own > LEAST_OWN_SHARE * row[index] {
                factor.0[(index, index)] = own.sqrt();
            }
        }
        factor
    }

    /// The number of columns that are kept.
    pub fn rank(&self) -> usize {
        self.0.diag().iter().filter(|&&own| own > 0.0).count()
    }

    /// The vector in coordinates that are uncorrelated and have variance 1.
    pub fn whiten(&self, vector: ArrayView1<f64>) -> Array1<f64> {
        let mut solved = Array1::zeros(vector.len());
        for (index, row) in self.0.rows().into_iter().take(vector.len()).enumerate() {
            if row[index] > 0.0 {
                let explained = row.slice(s![..index]).dot(&solved.slice(s![..index]));
                solved[index] = (vector[index] - explained) / row[index];
            }
        }
        solved
    }

    /// The inverse of the covariance times the vector.
    pub fn divide(&self, vector: ArrayView1<f64>) -> Array1<f64> {
        let mut solved = self.whiten(vector);
        for index in (0..solved.len()).rev() {
            let row = self.0.row(index);
            let own = if row[index] > 0.0 {
                solved[index] / row[index]
            } else {
                0.0
            };
            solved[index] = own;
            solved
                .slice_mut(s![..index])
                .scaled_add(-own, &row.slice(s![..index]));
        }
        solved
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn division_undoes_the_covariance_and_skips_a_repeated_column() {
        let covariance = array![[4.0, 4.0, 2.0], [4.0, 4.0, 2.0], [2.0, 2.0, 5.0]];
        let whitening = Whitening::new(&covariance);
        let vector = array![2.0, 2.0, 9.0];
        assert_eq!(whitening.rank(), 2);
        assert_eq!(covariance.dot(&whitening.divide(vector.view())), vector);
    }
}
