//! How a libLLVM answers the questions of a check.

use intrinsics_db::{Definition, Scalar, Signature, Table, Type};

use super::Live;
use super::auto_upgrade::{AutoUpgrade, Parsed};
use super::backend::Backend;
use super::probe::{self, CALLEE, CONSTANTS};
use crate::OracleError;
use crate::oracle::{Answer, Found, Questions, Upgraded};
use crate::overload::slots_of;

/// The verifier looks at the name only once it has accepted the types, and then gives the right one.
const RIGHT_NAME: &str = "Should be: ";

impl Live {
    /// Whether the verifier accepts a call for some constant arguments, without AutoUpgrade.
    #[doc(hidden)]
    pub fn verifies(&self, name: &str, signature: &Signature) -> Answer<bool> {
        for constant in CONSTANTS {
            if self.complaints(name, signature, constant)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The table that answers in its place, since `llc` only compiles.
    fn table(&self) -> Option<Table> {
        matches!(self.backend, Backend::Llc(_)).then(|| Table::nearest(self.major))
    }

    fn complaints(&self, name: &str, signature: &Signature, constant: u32) -> Answer<String> {
        let ir = probe::module(CALLEE, signature, Some(constant));
        Ok(self.ask(&["verify", &ir, name])?.map_or_else(|reason| reason, |fields| fields.concat()))
    }

    /// Makes sure that this LLVM still words its verdict as `canonical_name` expects.
    pub(super) fn test_verifier(&self) -> Answer<()> {
        let sqrt = Found { name: "llvm.sqrt".to_owned(), overloaded: true };
        let float = Type::from(Scalar::Float);
        let signature = Signature { result: float.clone(), params: vec![float], variadic: false };
        match self.canonical_name(&sqrt, &signature)? {
            Some(name) if name == "llvm.sqrt.f32" => Ok(()),
            _ => Err(OracleError("its verifier's messages are not understood".to_owned())),
        }
    }
}

impl Questions for Live {
    fn lookup(&self, link_name: &str) -> Answer<Option<Found>> {
        if let Some(table) = self.table() {
            return Questions::lookup(&table, link_name);
        }
        Ok(match &self.ask(&["lookup", link_name])?.map_err(OracleError)?[..] {
            [name, overloaded] => {
                Some(Found { name: name.clone(), overloaded: overloaded == "true" })
            }
            _ => None,
        })
    }

    fn instance(&self, intrinsic: &Found, slots: &[Type]) -> Answer<Option<Signature>> {
        if let Some(table) = self.table() {
            return Questions::instance(&table, intrinsic, slots);
        }
        if intrinsic.overloaded == slots.is_empty() {
            return Ok(None);
        }
        let slots: Vec<_> = slots.iter().map(Type::to_string).collect();
        let request =
            ["instance", &intrinsic.name].into_iter().chain(slots.iter().map(String::as_str));
        let (name, text) = match self.ask(&request.collect::<Vec<_>>())?.as_deref() {
            Ok([name, text]) => (name.clone(), text.clone()),
            _ => return Ok(None),
        };
        let signature = text.parse();
        if !intrinsic.overloaded {
            let unknown = |_| OracleError(format!("its type `{text}` is not understood"));
            return signature.map(Some).map_err(unknown);
        }
        let Ok(signature) = signature else { return Ok(None) };
        Ok((self.canonical_name(intrinsic, &signature)? == Some(name)).then_some(signature))
    }

    fn canonical_name(&self, intrinsic: &Found, signature: &Signature) -> Answer<Option<String>> {
        if let Some(table) = self.table() {
            return table.canonical_name(intrinsic, signature);
        }
        if !intrinsic.overloaded {
            let fits = self.instance(intrinsic, &[])?.as_ref() == Some(signature);
            return Ok(fits.then(|| intrinsic.name.clone()));
        }
        let complaints = self.complaints(&format!("{}.?", intrinsic.name), signature, 1)?;
        let Some((_, name)) = complaints.lines().find_map(|line| line.split_once(RIGHT_NAME))
        else {
            return Ok(None);
        };
        // The verifier has further rules, most of them about arguments and callers. A complaint
        // counts against the types only where they break a condition that a table knows of.
        let pattern = Table::nearest(self.major).get(&intrinsic.name).map(Definition::pattern);
        let is_suspect = pattern
            .is_some_and(|it| !it.conditions.is_empty() && slots_of(&it, signature).is_none());
        Ok((!is_suspect || self.verifies(name, signature)?).then(|| name.to_owned()))
    }

    fn upgrade(&self, link_name: &str, signature: &Signature) -> Answer<Upgraded> {
        if let Some(table) = self.table() {
            return table.upgrade(link_name, signature);
        }
        let parse = |ir: &str| {
            let fields = self.ask(&["parse", ir])?.ok().and_then(|it| <[_; 2]>::try_from(it).ok());
            Ok(fields
                .map(|[complaints, module]| Parsed { module, is_valid: complaints.is_empty() }))
        };
        AutoUpgrade { llvm: self, parse: &parse }.of(link_name, signature)
    }
}
