//! Reading a model: separation, collapsibility, association and pictures.

mod association;
mod layouts;
mod structure;

use extendr_api::prelude::*;

extendr_module! {
    mod reading;
    use association;
    use layouts;
    use structure;
}
