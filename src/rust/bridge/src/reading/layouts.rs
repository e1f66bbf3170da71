//! What pictures show, and where. Edges cross as a matrix with a column for each end.

use crate::call::guarded;
use crate::convert::{count, each, field, indices, named, read, ToR};
use closedform_core::error::require;
use closedform_core::sets::{self, VarSet};
use closedform_core::structure::layout::boxes::Page;
use closedform_core::structure::layout::{excerpt, layers, mosaic, stress, Edge, Point};
use closedform_core::structure::{elements, GeneratingClass, Graph, Lattice};
use closedform_core::Result;
use extendr_api::prelude::*;

fn edges_to_r(edges: impl Iterator<Item = Edge>) -> Robj {
    let (from, to): (Vec<usize>, Vec<usize>) = edges.unzip();
    let dim = [from.len() as i32, 2];
    let mut matrix = [from, to].concat().to_r();
    matrix.set_attrib("dim", dim.to_r()).expect("the dimensions match");
    matrix
}

fn edges(matrix: &Robj, size: usize) -> Result<Vec<Edge>> {
    let ends = indices(matrix, size)?;
    let (from, to) = ends.split_at(ends.len() / 2);
    Ok(from.iter().copied().zip(to.iter().copied()).collect())
}

/// At most `most` vertices around `focus`, and the edges among them.
#[extendr]
fn layout_excerpt(settings: Robj, class: Robj, focus: Robj, most: Robj) -> Robj {
    guarded(&settings, |_| {
        let graph = read::<GeneratingClass>(&class)?.graph()?;
        let shown = excerpt::excerpt(&graph, &indices(&focus, graph.size())?, count(&most)?);
        let pairs = (0..shown.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let edges = edges_to_r(pairs.filter(|&(a, b)| graph.joins(shown[a], shown[b])));
        Ok(named! { vertices: shown, edges: edges })
    })
}

/// The centres of a diagram's boxes on a page of this `extent`, and the scale at which they fit.
#[extendr]
fn layout_diagram(settings: Robj, diagram: Robj, extent: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (widths, heights): (&[f64], &[f64]) =
            (field(&diagram, "widths")?, field(&diagram, "heights")?);
        let sizes: Vec<Point> =
            widths.iter().zip(heights).map(|(&w, &h)| Point::new(w, h)).collect();
        let edges = edges(&field(&diagram, "edges")?, sizes.len())?;
        let extent = Point::from_column_slice(read(&extent)?);
        require(extent.min() > 0.0, "the page has no room")?;
        let layered = field(&diagram, "layered")?;
        let points = if layered {
            layers::layered_layout(sizes.len(), &edges)
        } else {
            let pairs: Vec<VarSet> = edges.iter().map(|&(a, b)| sets::collect([a, b])).collect();
            stress::stress_layout(&Graph::from_sets(sizes.len(), &pairs)?, runtime)?
        };
        let page = Page { extent, sizes: &sizes, edges: &edges, layered };
        let (centres, scale) = page.arrange(&points, runtime)?;
        let along = |axis: usize| centres.iter().map(|centre| centre[axis]).collect::<Vec<f64>>();
        Ok(named! { x: along(0), y: along(1), scale: scale })
    })
}

/// The Hasse diagram and the block that each edge adds, or NULL if it has over `most` elements.
#[extendr]
fn layout_hasse(settings: Robj, lattice: Robj, most: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let diagram = |all: Vec<elements::Element>| {
            let coverings = elements::coverings(&all);
            named! {
                elements: each(&all, |element| element.variables.to_r()),
                edges: edges_to_r(coverings.iter().map(|&(lower, upper, _)| (lower, upper))),
                added: coverings.iter().map(|covering| covering.2).collect::<Vec<usize>>(),
            }
        };
        Ok(elements::at_most(&read::<Lattice>(&lattice)?, count(&most)?, runtime)?
            .map(diagram)
            .to_r())
    })
}

/// The arrows between blocks that no others imply.
#[extendr]
fn layout_arrows(settings: Robj, lattice: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let nearest = elements::nearest_parents(&read::<Lattice>(&lattice)?, runtime)?;
        let into =
            |(child, parents): (usize, Vec<usize>)| parents.into_iter().map(move |p| (p, child));
        Ok(edges_to_r(nearest.into_iter().enumerate().flat_map(into)))
    })
}

#[extendr]
fn layout_mosaic(settings: Robj, table: Robj) -> Robj {
    guarded(&settings, |_| {
        let (levels, cells) = (crate::data::levels(&table)?, field::<&[f64]>(&table, "table")?);
        require(cells.len() == levels.iter().product(), "a table does not match its levels")?;
        let tiles = mosaic::tiles(&levels, cells);
        let part = |of: fn(&mosaic::Tile) -> f64| tiles.iter().map(of).collect::<Vec<f64>>();
        Ok(named! {
            left: part(|tile| tile[0].0),
            width: part(|tile| tile[0].1),
            top: part(|tile| tile[1].0),
            height: part(|tile| tile[1].1),
        })
    })
}

extendr_module! {
    mod layouts;
    fn layout_excerpt;
    fn layout_diagram;
    fn layout_hasse;
    fn layout_arrows;
    fn layout_mosaic;
}
