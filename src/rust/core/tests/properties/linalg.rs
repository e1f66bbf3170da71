use crate::naive::*;
use closedform_core::linalg::{
    add_cross_products, add_row_products, cross_products, lanes, Cholesky, Dependent, Matrix,
};
use closedform_core::random::Stream;
use rand::Rng;

fn random_matrix(rows: usize, columns: usize, random: &mut Stream) -> Matrix {
    Matrix::from_fn(rows, columns, |_, _| random.random_range(-1.0..1.0))
}

/// On each side of the sizes at which the algorithms change.
const SIDES: [usize; 8] = [1, 5, 17, 32, 33, 64, 65, 260];

#[test]
fn the_blocked_cholesky_factor_is_the_plain_one() {
    trials(1, |random, runtime| {
        for side in SIDES {
            let data = random_matrix(side + 20, side, random);
            let matrix = data.transpose() * &data;
            let plain = matrix.clone().cholesky().unwrap();
            let factor = Cholesky::relative(matrix.clone(), 1e-12, runtime).unwrap().unwrap();
            assert_near(factor.lower().as_slice(), plain.l().as_slice(), 1e-10);
            assert_near(&[factor.log_determinant()], &[plain.ln_determinant()], 1e-10);
            let identity = Matrix::identity(side, side);
            assert_near(
                (factor.inverse(runtime).unwrap() * &matrix).as_slice(),
                identity.as_slice(),
                1e-9,
            );
            let right = random_matrix(side, 2, random);
            assert_near((&matrix * factor.solve(right.clone())).as_slice(), right.as_slice(), 1e-9);
            let mut rows = right.transpose();
            factor.whiten_rows(&mut rows, runtime).unwrap();
            factor.finish_solving(rows.as_view_mut());
            assert_near((&matrix * rows.transpose()).as_slice(), right.as_slice(), 1e-9);
        }
    });
}

#[test]
fn the_first_dependent_column_is_named() {
    trials(20, |random, runtime| {
        let side = random.random_range(3..70);
        let (mut data, column) =
            (random_matrix(side + 5, side, random), random.random_range(2..side));
        data.set_column(column, &(data.column(0) * 2.0 - data.column(column - 1)));
        let matrix = data.transpose() * &data;
        assert_eq!(
            Cholesky::relative(matrix.clone(), 1e-12, runtime).unwrap().err(),
            Some(Dependent(column))
        );
        let mut root = matrix.clone().resize_vertically(lanes::padded(side), 0.0);
        lanes::semidefinite_root(root.as_mut_slice(), lanes::padded(side));
        let root = root.resize_vertically(side, 0.0);
        assert_near((&root * root.transpose()).as_slice(), matrix.as_slice(), 1e-6);
    });
}

#[test]
fn cross_products_are_those_of_the_definition() {
    trials(1, |random, runtime| {
        for side in SIDES {
            let data = random_matrix(24, side, random);
            let expected =
                Matrix::from_fn(side, side, |i, j| 1.0 + data.column(i).dot(&data.column(j)));
            let mut sums = [0, 1].map(|_| Matrix::repeat(side, side, 1.0));
            add_cross_products(data.as_slice(), &mut sums[0]);
            let rows = data.transpose().resize_vertically(lanes::padded(side), 0.0);
            add_row_products(rows.as_slice(), rows.nrows(), &mut sums[1]);
            let fill =
                |j: usize, column: &mut [f64]| column.copy_from_slice(data.column(j).as_slice());
            let whole = cross_products(24, side, fill, runtime).unwrap().add_scalar(1.0);
            sums.iter()
                .chain([&whole])
                .for_each(|own| assert_near(own.as_slice(), expected.as_slice(), 1e-12));
        }
    });
}
