use crate::naive::*;
use closedform_core::structure::chordal::chordless_cycle;
use closedform_core::structure::cliques::maximal_cliques;
use closedform_core::structure::lattice::bit_set;
use closedform_core::structure::orientation::{mixed_graph, orient};
use closedform_core::structure::separation::separates;
use closedform_core::structure::{all_pairs, collapsibility, elements, hull, nesting, statements};
use closedform_core::structure::{ChordalGraph, GeneratingClass, Lattice, Structure};
use closedform_core::{block, sets, VarSet};
use rand::Rng;
use std::collections::BTreeSet;

fn sorted(mut sets: Vec<VarSet>) -> Vec<VarSet> {
    sets.sort();
    sets
}

#[test]
fn a_cycle_is_found_exactly_when_the_graph_is_not_chordal_and_has_no_chord() {
    trials(300, |random, _| {
        let class = random_class(8, random);
        let cycle = chordless_cycle(&class.graph().unwrap()).unwrap_or_default();
        assert_eq!(cycle.is_empty(), is_chordal(8, &class.generators));
        for (i, j) in all_pairs(cycle.len()) {
            let are_neighbours = j == i + 1 || j - i + 1 == cycle.len();
            assert_eq!(joins(&class.generators, cycle[i], cycle[j]), are_neighbours);
        }
    });
}

#[test]
fn cliques_and_decomposability_follow_their_definitions() {
    trials(200, |random, runtime| {
        let class = random_class(7, random);
        let all = cliques(7, &class.generators);
        assert_eq!(maximal_cliques(&class.graph().unwrap(), runtime).unwrap(), all);
        let is_graphical = sorted(class.generators.clone()) == all;
        assert_eq!(class.is_graphical(runtime), Ok(is_graphical));
        assert_eq!(class.decompose(runtime).is_ok(), is_graphical && is_chordal(7, &all));
    });
}

#[test]
fn a_junction_tree_has_the_running_intersection_property() {
    trials(200, |random, _| {
        let class = random_decomposable(9, random);
        let tree = class.junction_tree().unwrap();
        let (scopes, mut seen) = (block::scopes(&tree.blocks), Vec::new());
        assert_eq!(sorted(scopes.clone()), cliques(9, &class.generators));
        for (place, block) in tree.blocks.iter().enumerate() {
            assert_eq!(block.parents, sets::intersection(&scopes[place], &seen));
            let above = tree.attachments[place].map_or(&[][..], |at| &scopes[..place][at]);
            assert!(is_subset(&block.parents, above));
            seen = sets::union(&seen, &scopes[place]);
        }
    });
}

#[test]
fn an_edge_can_be_toggled_exactly_when_the_graph_stays_chordal() {
    trials(100, |random, _| {
        let class = random_decomposable(8, random);
        let graph = ChordalGraph::new(&[false; 8], &class.generators);
        for pair in all_pairs(8) {
            let expected = is_chordal(8, &toggled(8, &class.generators, pair));
            assert_eq!(graph.can_toggle(pair, &graph.common(pair)), expected);
        }
    });
}

#[test]
fn a_mixed_model_is_decomposable_exactly_when_its_star_graph_is_chordal() {
    trials(200, |random, runtime| {
        let (class, discrete) = (random_decomposable(7, random), random_set(7, 0.5, random));
        let spokes = discrete.iter().map(|&v| vec![v, 7]);
        let star: Vec<VarSet> = class.generators.iter().cloned().chain(spokes).collect();
        let marks: Vec<bool> = (0..7).map(|v| discrete.contains(&v)).collect();
        assert_eq!(mixed_graph(&class, &marks, runtime).is_ok(), is_chordal(8, &star));
    });
}

#[test]
fn an_orientation_is_found_whenever_some_order_allows_one() {
    let orders: Vec<Vec<usize>> = all_cells(&[5; 5])
        .into_iter()
        .filter(|all| sets::collect(all.clone()).len() == 5)
        .collect();
    trials(100, |random, _| {
        let class = random_decomposable(5, random);
        let allowed: Vec<VarSet> = (0..5).map(|_| random_set(5, 0.75, random)).collect();
        let suits = |v: usize, parents: &[usize]| {
            is_subset(parents, &allowed[v]) && is_complete(&class.generators, parents)
        };
        let works = |order: &Vec<usize>| {
            (0..5).all(|i| {
                let near =
                    order[..i].iter().copied().filter(|&v| joins(&class.generators, v, order[i]));
                suits(order[i], &near.collect::<VarSet>())
            })
        };
        let found = orient(&class.graph().unwrap(), |parent, v| allowed[v].contains(&parent));
        assert_eq!(found.is_some(), orders.iter().any(works));
        if let Some(blocks) = found {
            assert!(blocks.iter().all(|block| suits(block.variables[0], &block.parents)));
            assert_eq!(cliques(5, &block::scopes(&blocks)), cliques(5, &class.generators));
        }
    });
}

/// Whether no path from `a` to `b` avoids `given`.
fn are_separated(class: &GeneratingClass, given: &[usize], a: &[usize], b: &[usize]) -> bool {
    let mut reached = a.to_vec();
    for _ in 0..class.size {
        let is_next = |&v: &usize| {
            !given.contains(&v) && reached.iter().any(|&w| joins(&class.generators, v, w))
        };
        reached = sets::union(&reached, &(0..class.size).filter(is_next).collect::<VarSet>());
    }
    sets::intersection(&reached, b).is_empty()
}

#[test]
fn separation_is_the_lack_of_a_path() {
    trials(300, |random, _| {
        let class = random_class(8, random);
        let roles: Vec<usize> = (0..8).map(|_| random.random_range(0..4)).collect();
        let [given, a, b] =
            [0, 1, 2].map(|role| (0..8).filter(|&v| roles[v] == role).collect::<VarSet>());
        assert_eq!(
            separates(&class.graph().unwrap(), &given, &a, &b),
            are_separated(&class, &given, &a, &b)
        );
    });
}

#[test]
fn statements_are_true_and_cover_every_missing_edge() {
    trials(60, |random, _| {
        // The larger trees are cut at their centroids.
        let size = if random.random_bool(0.2) { 30 } else { 7 };
        let class = if random.random_bool(0.5) && size < 30 {
            random_class(size, random)
        } else {
            random_decomposable(size, random)
        };
        let mut stated = BTreeSet::new();
        for own in statements::of_model(&Structure::Graph(class.clone())).unwrap() {
            for (a, b) in all_pairs(own.parts.len()).map(|(i, j)| (&own.parts[i], &own.parts[j])) {
                assert!(are_separated(&class, &own.given, a, b));
                stated.extend(a.iter().flat_map(|&v| b.iter().map(move |&w| (v.min(w), v.max(w)))));
            }
        }
        assert!(all_pairs(size)
            .all(|(a, b)| joins(&class.generators, a, b) != stated.contains(&(a, b))));
    });
}

#[test]
fn a_model_is_collapsible_exactly_when_fitting_and_summing_commute() {
    trials(60, |random, _| {
        let (class, onto, levels) = (random_class(5, random), random_set(5, 0.6, random), [2; 5]);
        let counts = random_table(&levels, 0.0, random).cells;
        let fit = |sets: &[VarSet]| {
            margin(&levels, &ipf(&levels, &counts, sets, vec![1.0; 32], 40), &onto)
        };
        let within: Vec<VarSet> =
            class.generators.iter().map(|set| sets::intersection(set, &onto)).collect();
        let commute =
            fit(&class.generators).iter().zip(fit(&within)).all(|(a, b)| (a - b).abs() < 1e-9);
        assert_eq!(
            collapsibility::components(&class, &onto).unwrap().iter().all(|own| own.passes),
            commute
        );
    });
}

#[test]
fn the_hull_is_the_least_collapsible_superset() {
    trials(150, |random, runtime| {
        let (class, wanted) = (random_class(7, random), random_set(7, 0.35, random));
        let is_collapsible = |set: &VarSet| {
            collapsibility::components(&class, set).unwrap().iter().all(|own| own.passes)
        };
        let least = subsets(7)
            .filter(|set| is_subset(&wanted, set) && is_collapsible(set))
            .min_by_key(Vec::len);
        assert_eq!(hull::collapsible_hull(&class, &wanted, runtime).ok(), least);
    });
}

/// A lattice on five variables, and its elements by closure under union and intersection.
fn random_lattice(random: &mut closedform_core::random::Stream) -> (Lattice, BTreeSet<VarSet>) {
    let mut all: BTreeSet<VarSet> = (0..3).map(|_| random_set(5, 0.6, random)).collect();
    all.extend([Vec::new(), (0..5).collect()]);
    let runtime = closedform_core::Runtime::detached(1);
    let lattice =
        Lattice::generated_by(5, all.iter().map(|set| bit_set(5, set)), &runtime).unwrap();
    for _ in 0..4 {
        let known = all.clone();
        for (a, b) in known.iter().flat_map(|a| known.iter().map(move |b| (a, b))) {
            all.extend([sets::union(a, b), sets::intersection(a, b)]);
        }
    }
    (lattice, all)
}

#[test]
fn a_lattice_has_the_elements_and_coverings_of_its_closure() {
    trials(100, |random, runtime| {
        let (lattice, all) = random_lattice(random);
        let listed = elements::all(&lattice, runtime).unwrap();
        assert_eq!(
            sorted(listed.iter().map(|own| own.variables.clone()).collect()),
            Vec::from_iter(all.clone())
        );
        let is_below = |a: &VarSet, b: &VarSet| a != b && is_subset(a, b);
        let covers = |a: &VarSet, b: &VarSet| {
            is_below(a, b) && !all.iter().any(|c| is_below(a, c) && is_below(c, b))
        };
        let found = elements::coverings(&listed);
        assert!(found.iter().all(|&(a, b, _)| covers(&listed[a].variables, &listed[b].variables)));
        assert_eq!(
            found.len(),
            all.iter().map(|a| all.iter().filter(|b| covers(a, b)).count()).sum()
        );
    });
}

#[test]
fn a_lattice_model_lies_within_that_of_any_sublattice() {
    trials(400, |random, _| {
        let ((small, own), (large, other)) = (random_lattice(random), random_lattice(random));
        // A chain assumes nothing, and so holds every model.
        let is_chain =
            other.iter().all(|a| other.iter().all(|b| is_subset(a, b) || is_subset(b, a)));
        let within = Structure::Lattice(small).lies_within(&Structure::Lattice(large));
        assert_eq!(within, other.is_subset(&own) || is_chain);
    });
}

#[test]
fn steps_to_larger_models_follow_their_definitions() {
    trials(100, |random, _| {
        let (class, other) = (random_class(5, random), random_class(5, random));
        let holds = |class: &GeneratingClass, set: &[usize]| {
            class.generators.iter().any(|own| is_subset(set, own))
        };
        let is_least = |set: &VarSet| {
            !holds(&class, set) && set.iter().all(|&v| holds(&class, &sets::difference(set, &[v])))
        };
        let next = sorted(subsets(5).filter(|set| holds(&other, set) && is_least(set)).collect());
        assert_eq!(sorted(nesting::next_terms(&class, other.generators.clone()).unwrap()), next);
        assert_eq!(
            Structure::Graph(other).lies_within(&Structure::Graph(class.clone())),
            next.is_empty()
        );
        let absent = nesting::missing_edges(&class).unwrap();
        assert_eq!(
            absent,
            sorted(subsets(5).filter(|set| set.len() == 2 && is_least(set)).collect())
        );
        let graphical = GeneratingClass::new(5, cliques(5, &class.generators));
        for pair in absent.iter().map(|ends| (ends[0], ends[1])) {
            let larger = nesting::with_edge(&graphical, pair).unwrap();
            assert_eq!(sorted(larger), cliques(5, &toggled(5, &class.generators, pair)));
        }
    });
}

/// Frydenberg (1990): each boundary is complete, and discrete if its component has a discrete part.
#[test]
fn a_mixed_model_is_collapsible_under_the_condition_on_boundaries() {
    trials(200, |random, _| {
        let class = random_decomposable(6, random);
        let (onto, discrete) = (random_set(6, 0.5, random), random_set(6, 0.5, random));
        let expected = collapsibility::components(&class, &onto).unwrap().iter().all(|own| {
            let is_continuous = own.variables.iter().all(|v| !discrete.contains(v));
            own.passes && (is_continuous || is_subset(&own.boundary, &discrete))
        });
        let (class, onto) = collapsibility::with_star(class, onto, &discrete);
        let found = collapsibility::components(&class, &onto).unwrap();
        assert_eq!(found.iter().all(|own| own.passes), expected);
    });
}
