//! Where the parts of a picture go. Every layout is a function of its input alone.

pub mod boxes;
pub mod excerpt;
pub mod layers;
pub mod mosaic;
pub mod stress;

pub type Point = nalgebra::Vector2<f64>;
