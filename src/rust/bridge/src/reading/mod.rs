//! Reading a model: separation, collapsibility and association.

use extendr_api::prelude::*;

extendr_module! {
    mod reading;
}
