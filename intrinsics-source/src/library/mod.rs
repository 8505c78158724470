//! The types of `core` and `std`, described in Rust and read like any dependency.

use crate::read::{self, Purpose};
use crate::unit::{Unit, UnitId};
use crate::{Edition, Isolated, SourceFile};
use std::sync::{Arc, LazyLock};

const DESCRIPTION: &str =
    concat!(include_str!("core.rs.in"), include_str!("simd.rs.in"), include_str!("arch.rs.in"));

pub(crate) fn library() -> &'static Unit {
    static LIBRARY: LazyLock<Unit> = LazyLock::new(|| {
        let file = SourceFile::new("<core>".into(), DESCRIPTION.to_owned(), UnitId::LIBRARY);
        let purpose = Purpose::Definitions { features: &[], depth: 0 };
        read::read(&file, Edition::E2024, Arc::new(Isolated), purpose)
            .expect("the built-in description is valid Rust")
            .unit
    });
    &LIBRARY
}
