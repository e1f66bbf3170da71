//! Graphs and lattices: which blocks a model has, and which independences it states.

mod centroid;
pub mod chordal;
pub mod chordal_graph;
pub mod class;
pub mod cliques;
pub mod collapsibility;
pub mod cover;
pub mod elements;
pub mod elimination;
pub mod graph;
pub mod hull;
pub mod junction;
pub mod lattice;
pub mod layout;
pub mod nesting;
pub mod orientation;
pub mod pieces;
pub mod separation;
pub mod statements;

pub use chordal_graph::{ChordalGraph, GivenPair};
pub use class::GeneratingClass;
pub use graph::{all_pairs, pair, Graph, Pair};
pub use junction::JunctionTree;
pub use lattice::Lattice;
pub use nesting::Structure;
