//! Seeded properties of the core, each against a naive version.

mod association;
mod calibration;
mod categorical;
mod data;
mod fit;
mod gaussian;
mod gaussian_inference;
mod gaussian_prediction;
mod influence;
mod layout;
mod linalg;
mod loglinear;
mod mixed;
mod naive;
mod network;
mod runtime;
mod sandwich;
mod score;
mod search;
mod structure;
mod triangulation;
