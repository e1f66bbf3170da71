//! Graphs and lattices: which blocks a model has, and which independences it states.

pub mod chordal;
pub mod class;
pub mod cliques;
pub mod cover;
pub mod elimination;
pub mod graph;
pub mod junction;
pub mod lattice;
pub mod pieces;
pub mod statements;

pub use class::GeneratingClass;
pub use graph::Graph;
pub use junction::JunctionTree;
pub use lattice::Lattice;
