//! The tiles of a mosaic (Hartigan and Kleiner 1981).

/// The space between the levels of the first two variables, as a share of the page.
const GAPS: f64 = 0.06;

/// The start and length of a tile across the page, and then down it.
pub type Tile = [(f64, f64); 2];

/// A tile in the unit square for each of `cells`, with an area in proportion to it. The variables
/// split the square in turn, across and down. The first varies fastest in `cells`.
pub fn tiles(levels: &[usize], cells: &[f64]) -> Vec<Tile> {
    let gap = |depth: usize| {
        let splits: usize = levels[depth % 2..=depth].iter().step_by(2).product();
        GAPS / splits.max(3) as f64
    };
    // Tiles are cut with no gaps and then moved apart, so that gaps take nothing from small ones.
    let mut tiles: Vec<(Tile, [f64; 2])> = vec![([(0.0, 1.0); 2], [0.0; 2])];
    for (depth, &count) in levels.iter().enumerate() {
        let (axis, parents) = (depth % 2, tiles.len());
        let inner = (depth + 2..levels.len()).step_by(2).rev();
        let inner = inner.fold(0.0, |sum, d| levels[d] as f64 * (sum + gap(d)) - gap(d));
        let mut totals = vec![0.0; parents * count];
        cells.iter().enumerate().for_each(|(i, cell)| totals[i % (parents * count)] += cell);
        tiles = tiles.repeat(count);
        for parent in 0..parents {
            let whole: f64 = totals[parent..].iter().step_by(parents).sum();
            let (mut start, length) = tiles[parent].0[axis];
            for level in 0..count {
                let place = parent + level * parents;
                let share = if whole > 0.0 { totals[place] / whole } else { 1.0 / count as f64 };
                tiles[place].0[axis] = (start, share * length);
                tiles[place].1[axis] += level as f64 * (gap(depth) + inner);
                start += share * length;
            }
        }
    }
    let added = tiles.last().map_or([0.0; 2], |last| last.1);
    let place = |(tile, shift): (Tile, [f64; 2])| {
        [0, 1].map(|i| ((tile[i].0 + shift[i]) / (1.0 + added[i]), tile[i].1 / (1.0 + added[i])))
    };
    tiles.into_iter().map(place).collect()
}
