//! What pictures show, and where.

use crate::from_r::Arg;
use crate::to_r::{each, named, pairs, Fields};
use closedform_core::data::Counts;
use closedform_core::error::require;
use closedform_core::structure::layout::boxes::Page;
use closedform_core::structure::layout::{excerpt, layers, mosaic, stress, Point};
use closedform_core::structure::{all_pairs, elements, GeneratingClass, Graph, Lattice};
use closedform_core::{sets, Error, Result, Runtime, VarSet};
use extendr_api::Robj;

/// At most `most` vertices around `focus`, and the edges among them.
pub fn layout_excerpt(
    class: GeneratingClass,
    focus: Arg,
    most: usize,
    _: &Runtime,
) -> Result<Fields> {
    let graph = class.graph()?;
    let shown = excerpt::excerpt(&graph, &focus.indices(graph.size())?, most);
    let edges = all_pairs(shown.len()).filter(|&(a, b)| graph.joins(shown[a], shown[b]));
    Ok(named! { vertices: shown, edges: pairs(edges) })
}

/// The centres of a diagram's boxes on a page of this `extent`, and the scale at which they fit.
pub fn layout_diagram(diagram: Arg, extent: &[f64], runtime: &Runtime) -> Result<Fields> {
    let (widths, heights): (&[f64], &[f64]) = (diagram.field("widths")?, diagram.field("heights")?);
    let sizes: Vec<Point> = widths.iter().zip(heights).map(|(&w, &h)| Point::new(w, h)).collect();
    let (edges, layered) = (diagram.get("edges")?.pairs(sizes.len())?, diagram.field("layered")?);
    let extent = Point::from_column_slice(extent);
    require(extent.min() > 0.0, "the page has no room")?;
    let points = if layered {
        layers::layered_layout(sizes.len(), &edges)
    } else {
        let pairs: Vec<VarSet> = edges.iter().map(|&(a, b)| sets::collect([a, b])).collect();
        stress::stress_layout(&Graph::from_sets(sizes.len(), &pairs)?, runtime)?
    };
    let page = Page { extent, sizes: &sizes, edges: &edges, layered };
    let (centres, scale) = page.arrange(&points, runtime)?;
    Ok(named! { x: each(&centres, |at| at.x), y: each(&centres, |at| at.y), scale: scale })
}

/// The Hasse diagram and the block that each edge adds, or NULL if it has over `most` elements.
pub fn layout_hasse(lattice: Lattice, most: usize, runtime: &Runtime) -> Result<Option<Fields>> {
    Ok(elements::at_most(&lattice, most, runtime)?.map(|all| {
        let coverings = elements::coverings(&all);
        named! {
            elements: each(&all, |element| element.variables.to_r()),
            edges: pairs(coverings.iter().map(|&(lower, upper, _)| (lower, upper))),
            added: each(&coverings, |covering| covering.2),
        }
    }))
}

/// The arrows between blocks that no others imply.
pub fn layout_arrows(lattice: Lattice, runtime: &Runtime) -> Result<Robj> {
    let into = |(child, parents): (usize, Vec<usize>)| parents.into_iter().map(move |p| (p, child));
    Ok(pairs(elements::nearest_parents(&lattice, runtime)?.into_iter().enumerate().flat_map(into)))
}

pub fn layout_mosaic(table: Counts, _: &Runtime) -> Result<Fields> {
    let Counts::Table { shape, cells } = table else { return Err(Error::Malformed("no table")) };
    let tiles = mosaic::tiles(&shape.levels, cells);
    Ok(named! {
        left: each(&tiles, |tile| tile[0].0),
        width: each(&tiles, |tile| tile[0].1),
        top: each(&tiles, |tile| tile[1].0),
        height: each(&tiles, |tile| tile[1].1),
    })
}
