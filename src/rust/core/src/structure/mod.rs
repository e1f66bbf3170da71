//! Graphs and lattices: which blocks a model has, and which independences it states.

pub mod chordal;
pub mod class;
pub mod cliques;
pub mod collapsibility;
pub mod cover;
pub mod elements;
pub mod elimination;
pub mod graph;
mod halving;
pub mod hull;
pub mod junction;
pub mod lattice;
pub mod layout;
pub mod orientation;
pub mod pieces;
pub mod separation;
pub mod statements;

pub use class::GeneratingClass;
pub use graph::Graph;
pub use junction::JunctionTree;
pub use lattice::Lattice;
