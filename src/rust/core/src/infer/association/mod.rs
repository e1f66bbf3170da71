//! The association of two variables, stratum by stratum.
