use crate::mixed::Both;
use crate::naive::*;
use closedform_core::data::Levels;
use closedform_core::family::{categorical::CountScore, gaussian::ScatterScore, mixed::CellScore};
use closedform_core::search::Score;
use closedform_core::{Error, Result, Runtime};

/// G² for the independence of the first two variables.
fn statistic(score: &dyn Score) -> Result<f64> {
    let of = |set: &[usize]| score.of_set(set, &mut Default::default(), &Runtime::detached(1));
    Ok(2.0 * (of(&[0, 1])? - of(&[0])? - of(&[1])?))
}

#[test]
fn bartletts_correction_gives_a_small_sample_the_mean_of_chi_squared() {
    let (mut plain, mut corrected) = ([0.0; 2], [0.0; 2]);
    trials(3000, |random, runtime| {
        let mut column = || Numbers::random(1, 8, 0.0, random).columns.remove(0);
        let numbers = Numbers { columns: vec![column(), column()], weights: None };
        let groups = Factors { levels: vec![2], codes: vec![[1, 2].repeat(4)], weights: None };
        let both = Both(groups, Numbers { columns: vec![column()], weights: None });
        let normal = ScatterScore::new(&numbers.cases(), Levels::continuous(2), runtime).unwrap();
        let mixed = CellScore::new(both.cases(), runtime).unwrap();
        for (i, score) in [&normal as &dyn Score, &mixed].into_iter().enumerate() {
            let share = statistic(score).unwrap() / 3000.0;
            plain[i] += share;
            corrected[i] += share / score.inflation((0, 1), &[]);
        }
    });
    assert!(plain[0] > 1.3 && plain[1] > 1.3);
    assert_near(&corrected, &[1.0; 2], 0.04);
}

/// The second variable has even margins, and determines the first.
fn nested_factors() -> Factors {
    let codes = vec![(0..24).map(|i| 1 + i / 8).collect(), (0..24).map(|i| 1 + i / 4).collect()];
    Factors { levels: vec![3, 6], codes, weights: None }
}

#[test]
fn williamss_correction_is_that_of_the_margins_when_they_are_even() {
    let data = nested_factors();
    let score = CountScore::new(data.cases(), 1.0, &Runtime::detached(1)).unwrap();
    let (rows, columns) = (24.0 * 3.0 / 8.0 - 1.0, 24.0 * 6.0 / 4.0 - 1.0);
    let expected = 1.0 + rows * columns / (6.0 * 24.0 * 10.0);
    assert_near(&[score.inflation((0, 1), &[])], &[expected], 1e-12);
}

#[test]
fn the_bound_on_a_statistic_is_reached_by_a_variable_that_is_determined() {
    let data = nested_factors();
    let score = CountScore::new(data.cases(), 1.0, &Runtime::detached(1)).unwrap();
    assert_near(&[score.most_statistic((0, 1))], &[statistic(&score).unwrap()], 1e-12);
}

#[test]
fn packed_levels_are_reckoned_cheaper_than_weighted_rows() {
    trials(1, |random, runtime| {
        let mut data = Factors::random(&[2, 2], 10_000, 0.0, random);
        let work =
            |data: &Factors| CountScore::new(data.cases(), 1.0, runtime).unwrap().work(&[0, 1]);
        let packed = work(&data);
        data.weights = Some(vec![1.0; 10_000]);
        assert!(10.0 * packed < work(&data));
    });
}

#[test]
fn a_perfect_fit_is_an_accident_in_few_rows_and_a_fault_in_many() {
    let on_a_line = |rows: i32| {
        let columns = vec![(0..rows).map(f64::from).collect(); 2];
        let data = Numbers { columns, weights: None };
        statistic(&ScatterScore::new(&data.cases(), Levels::continuous(2), &Runtime::detached(1))?)
    };
    assert!(on_a_line(5).unwrap().is_nan());
    assert_eq!(on_a_line(50), Err(Error::Collinear { variables: vec![0, 1], rows: 50 }));
}
