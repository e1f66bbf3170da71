//! Questions about a generating class or a lattice.

use crate::call::guarded;
use crate::convert::{each, named, read, var_set, ToR};
use closedform_core::error::require;
use closedform_core::structure::{
    chordal, collapsibility, cover, elements, hull, separation, GeneratingClass, Lattice,
};
use extendr_api::prelude::*;

#[extendr]
fn class_separates(settings: Robj, class: Robj, given: Robj, a: Robj, b: Robj) -> Robj {
    guarded(&settings, |_| {
        let graph = read::<GeneratingClass>(&class)?.graph()?;
        let set = |set: &Robj| var_set(set, graph.size());
        Ok(separation::separates(&graph, &set(&given)?, &set(&a)?, &set(&b)?).to_r())
    })
}

#[extendr]
fn class_is_collapsible(settings: Robj, class: Robj, onto: Robj) -> Robj {
    guarded(&settings, |_| {
        let class: GeneratingClass = read(&class)?;
        let components = collapsibility::components(&class, &var_set(&onto, class.size)?)?;
        Ok(components.iter().all(|component| component.passes).to_r())
    })
}

/// The components outside `onto`, and the gap in the boundary of the first that fails.
#[extendr]
fn class_components(settings: Robj, class: Robj, onto: Robj) -> Robj {
    guarded(&settings, |_| {
        let class: GeneratingClass = read(&class)?;
        let all = collapsibility::components(&class, &var_set(&onto, class.size)?)?;
        Ok(named! {
            components: each(&all, |component| component.variables.to_r()),
            boundaries: each(&all, |component| component.boundary.to_r()),
            passes: all.iter().map(|component| component.passes).collect::<Vec<bool>>(),
            gap: all.iter().find(|c| !c.passes).and_then(|c| c.gap).map(|(a, b)| vec![a, b]),
        })
    })
}

#[extendr]
fn class_hull(settings: Robj, class: Robj, wanted: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let class: GeneratingClass = read(&class)?;
        Ok(hull::collapsible_hull(&class, &var_set(&wanted, class.size)?, runtime)?.to_r())
    })
}

#[extendr]
fn class_cover(settings: Robj, class: Robj, weights: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let graph = read::<GeneratingClass>(&class)?.graph()?;
        let weights: &[f64] = read(&weights)?;
        require(weights.len() == graph.size(), "levels do not match the variables")?;
        Ok(cover::chordal_cover(&graph, weights, runtime)?.to_r())
    })
}

#[extendr]
fn class_chordless_cycle(settings: Robj, class: Robj) -> Robj {
    guarded(&settings, |_| {
        Ok(chordal::chordless_cycle(&read::<GeneratingClass>(&class)?.graph()?).to_r())
    })
}

/// The variables of all the elements end to end, and the size of each element.
#[extendr]
fn lattice_list(settings: Robj, lattice: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let all = elements::all(&read::<Lattice>(&lattice)?, runtime)?;
        Ok(named! {
            members: all.iter().flat_map(|e| e.variables.iter().copied()).collect::<Vec<usize>>(),
            sizes: all.iter().map(|e| e.variables.len() as i32).collect::<Vec<i32>>(),
        })
    })
}

extendr_module! {
    mod structure;
    fn class_separates;
    fn class_is_collapsible;
    fn class_components;
    fn class_hull;
    fn class_cover;
    fn class_chordless_cycle;
    fn lattice_list;
}
