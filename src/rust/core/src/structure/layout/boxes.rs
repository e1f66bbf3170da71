//! Fits labelled vertices on a page, so that no two overlap and few lie on an edge.

use super::Point;
use crate::structure::{all_pairs, Pair};
use crate::{Result, Runtime};

const ROUNDS: usize = 160;
/// In the first rounds, boxes also step off the edges that pass under them.
const DODGING_ROUNDS: usize = 60;
/// The most of the page that boxes may cover, which leaves room to see the edges.
const COVERAGE: f64 = 0.24;
const SHRINK: f64 = 0.92;
/// The most by which one axis is stretched more than the other.
const DISTORTION: f64 = 2.5;

pub struct Page<'a> {
    /// The width and height, in the units of `sizes`.
    pub extent: Point,
    pub sizes: &'a [Point],
    pub edges: &'a [Pair],
    /// Whether heights have a meaning, so that boxes may move only sideways.
    pub layered: bool,
}

impl Page<'_> {
    /// The centres of the boxes, near `points` as stretched to the page, and the factor of at most
    /// 1 by which the boxes had to shrink.
    pub fn arrange(&self, points: &[Point], runtime: &Runtime) -> Result<(Vec<Point>, f64)> {
        let area: f64 = self.sizes.iter().map(Point::product).sum();
        let room = self.extent.component_div(&self.largest()).min();
        // In a layer, a box cannot step up or down to uncover the edges behind it.
        let room = if self.layered && points.len() > 4 { room / 3.5 } else { room };
        let mut scale = (COVERAGE * self.extent.product() / area).sqrt().min(0.9 * room).min(1.0);
        loop {
            let mut centres = self.stretch(points, scale);
            let halves: Vec<Point> = self.sizes.iter().map(|size| size * scale / 2.0).collect();
            let gap = 0.6 * halves.iter().fold(0.0, |sum, half| sum + half.y) / halves.len() as f64;
            for round in 0..ROUNDS {
                runtime.check()?;
                let dodged = round < DODGING_ROUNDS && self.dodge_edges(&mut centres, &halves, gap);
                for (centre, half) in centres.iter_mut().zip(&halves) {
                    *centre = centre.sup(half).inf(&(self.extent - half));
                }
                if !self.push_apart(&mut centres, &halves, gap) && !dodged {
                    return Ok((centres, scale));
                }
            }
            scale *= SHRINK;
        }
    }

    fn largest(&self) -> Point {
        self.sizes.iter().fold(Point::zeros(), |most, size| most.sup(size))
    }

    fn stretch(&self, points: &[Point], scale: f64) -> Vec<Point> {
        let low = points.iter().fold(Point::repeat(f64::MAX), |low, p| low.inf(p));
        let high = points.iter().fold(Point::repeat(f64::MIN), |high, p| high.sup(p));
        let room = self.extent - self.largest() * scale;
        let mut zoom = room.component_div(&(high - low).sup(&Point::repeat(1.5)));
        if !self.layered {
            zoom = zoom.inf(&Point::repeat(DISTORTION * zoom.min()));
        }
        let middle = (low + high) / 2.0;
        points.iter().map(|p| (p - middle).component_mul(&zoom) + self.extent / 2.0).collect()
    }

    /// Moves each pair of boxes that are within `gap` the shortest way apart. Tells if any were.
    fn push_apart(&self, centres: &mut [Point], halves: &[Point], gap: f64) -> bool {
        let mut moved = false;
        for (a, b) in all_pairs(centres.len()) {
            let between = centres[b] - centres[a];
            let overlap = (halves[a] + halves[b]).add_scalar(gap) - between.abs();
            if overlap.min() > 0.0 {
                let axis = match self.layered {
                    true if between.y != 0.0 && overlap.y < overlap.x => return true,
                    true => 0,
                    false => overlap.imin(),
                };
                let shift = (0.5 * overlap[axis] + 0.1 * gap).copysign(between[axis]);
                centres[a][axis] -= shift;
                centres[b][axis] += shift;
                moved = true;
            }
        }
        moved
    }

    /// Moves boxes off the edges of others, unless there are too many edges for that to succeed.
    fn dodge_edges(&self, centres: &mut [Point], halves: &[Point], gap: f64) -> bool {
        if self.edges.len() > 3 * centres.len() + 20 {
            return false;
        }
        let mut moved = false;
        for &(from, to) in self.edges {
            let along = centres[to] - centres[from];
            let Some(normal) = Point::new(-along.y, along.x).try_normalize(1e-9) else { continue };
            for vertex in (0..centres.len()).filter(|&v| v != from && v != to) {
                let offset = centres[vertex] - centres[from];
                let side = offset.dot(&normal);
                let depth = halves[vertex].dot(&normal.abs()) + 0.5 * gap - side.abs();
                if depth > 0.0 && (0.0..along.norm_squared()).contains(&offset.dot(&along)) {
                    let mut shift = normal * (0.3 * depth + 0.1 * gap).copysign(side);
                    if self.layered {
                        shift.y = 0.0;
                    }
                    centres[vertex] += shift;
                    centres[from] -= shift / 3.0;
                    centres[to] -= shift / 3.0;
                    moved = true;
                }
            }
        }
        moved
    }
}
