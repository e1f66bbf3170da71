//! Splits a model at the separators that lie inside a generator.
