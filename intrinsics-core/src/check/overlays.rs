//! Oracles that add to what an LLVM's table says.

use intrinsics_db::{Signature, Table, Type};

use crate::history::releases_having;
use crate::oracle::{Answer, Found, Questions, Upgraded};
use crate::{Oracle, OracleError};

/// One intrinsic that a back end adds to an LLVM major, under exactly this name.
pub(super) struct Extra<'a> {
    pub(super) llvm: u32,
    pub(super) name: &'a str,
    pub(super) signature: &'a Signature,
}

impl Oracle for Extra<'_> {
    fn llvm(&self) -> u32 {
        self.llvm
    }
}

impl Questions for Extra<'_> {
    fn lookup(&self, link_name: &str) -> Answer<Option<Found>> {
        Ok((link_name == self.name).then(|| Found { name: link_name.into(), overloaded: false }))
    }

    fn instance(&self, _: &Found, _: &[Type]) -> Answer<Option<Signature>> {
        Ok(Some(self.signature.clone()))
    }

    fn canonical_name(&self, _: &Found, signature: &Signature) -> Answer<Option<String>> {
        Ok((signature == self.signature).then(|| self.name.to_owned()))
    }

    fn upgrade(&self, _: &str, _: &Signature) -> Answer<Upgraded> {
        Ok(Upgraded::Untouched)
    }
}

/// An old LLVM's table, with a newer libLLVM for the names that no release on record has. One that it
/// rewrites may be older than the records. It may also be a slip, as AutoUpgrade goes by prefixes.
pub(super) struct BeforeRecords<O> {
    pub(super) table: Table,
    pub(super) newer: O,
}

impl<O: Oracle> Oracle for BeforeRecords<O> {
    fn llvm(&self) -> u32 {
        self.table.major()
    }
}

impl<O: Oracle> Questions for BeforeRecords<O> {
    fn lookup(&self, link_name: &str) -> Answer<Option<Found>> {
        Questions::lookup(&self.table, link_name)
    }

    fn instance(&self, intrinsic: &Found, slots: &[Type]) -> Answer<Option<Signature>> {
        self.table.instance(intrinsic, slots)
    }

    fn canonical_name(&self, intrinsic: &Found, signature: &Signature) -> Answer<Option<String>> {
        self.table.canonical_name(intrinsic, signature)
    }

    fn upgrade(&self, link_name: &str, signature: &Signature) -> Answer<Upgraded> {
        if !releases_having(link_name).is_empty() {
            return self.table.upgrade(link_name, signature);
        }
        match self.newer.upgrade(link_name, signature)? {
            Upgraded::Untouched => Ok(Upgraded::Untouched),
            _ => Err(OracleError(format!(
                "no release on record has this name; LLVM {} rewrites it, and LLVM {} may or may not",
                self.newer.llvm(),
                self.llvm()
            ))),
        }
    }
}
