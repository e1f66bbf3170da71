//! The routines that R calls. Each converts its arguments, calls the core and converts back.
//!
//! A routine takes `settings` first and only `Robj` arguments, and runs inside [`call::guarded`]:
//! extendr would pass the text of an error to R as a printf format.

mod call;
mod convert;
mod data;
mod encode;
mod graphs;
mod lattices;
mod mixed;
mod normal;
mod reading;
mod search;
mod tables;

use extendr_api::prelude::*;

extendr_module! {
    mod closedform;
    use data;
    use encode;
    use graphs;
    use lattices;
    use mixed;
    use normal;
    use reading;
    use search;
    use tables;
}
