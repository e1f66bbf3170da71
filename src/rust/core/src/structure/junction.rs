//! Cliques in an order with the running intersection property (an SD ordering).

use super::chordal::MostMarked;
use super::graph::holders;
use crate::{sets, Block, VarSet};

#[derive(Clone, Debug, PartialEq)]
pub struct JunctionTree {
    /// Which of the given cliques stands at each place.
    pub order: Vec<usize>,
    /// Each clique less its separator, given its separator.
    pub blocks: Vec<Block>,
    /// The earlier place whose clique holds each separator, unless that is empty.
    pub attachments: Vec<Option<usize>>,
}

impl JunctionTree {
    /// The tree of `cliques`, in their own order if that is an SD ordering, or `None` if they
    /// have none. Linear in the cliques' total size, up to a logarithm.
    pub fn new(size: usize, cliques: &[VarSet]) -> Option<Self> {
        Self::in_order(size, cliques, (0..cliques.len()).collect())
            .or_else(|| Self::in_order(size, cliques, search_order(size, cliques)))
    }

    /// The tree of `cliques` taken in `order`, if that is an SD ordering.
    pub fn in_order(size: usize, cliques: &[VarSet], order: Vec<usize>) -> Option<Self> {
        let mut introduced_at: Vec<Option<usize>> = vec![None; size];
        let mut blocks = Vec::with_capacity(order.len());
        let mut attachments = Vec::with_capacity(order.len());
        for (place, &clique) in order.iter().enumerate() {
            let (separator, new): (VarSet, VarSet) =
                cliques[clique].iter().partition(|&&v| introduced_at[v].is_some());
            // If any earlier clique holds the separator, the one that completed it does.
            let attachment = separator.iter().filter_map(|&v| introduced_at[v]).max();
            if attachment.is_some_and(|at| !sets::is_subset(&separator, &cliques[order[at]])) {
                return None;
            }
            new.iter().for_each(|&v| introduced_at[v] = Some(place));
            blocks.push(Block::new(new, separator));
            attachments.push(attachment);
        }
        Some(Self { order, blocks, attachments })
    }
}

/// Maximum cardinality search on the cliques themselves (Tarjan and Yannakakis 1984, section 3),
/// which never lists the edges inside a clique.
fn search_order(size: usize, cliques: &[VarSet]) -> Vec<usize> {
    let mut unmarked_holders = holders(size, cliques);
    let mut search = MostMarked::new(cliques.len());
    let visit = || {
        let clique = search.visit()?;
        for &variable in &cliques[clique] {
            unmarked_holders[variable].drain(..).for_each(|holder| search.mark(holder));
        }
        Some(clique)
    };
    std::iter::from_fn(visit).collect()
}
