//! How a libLLVM answers the questions of a check.

use intrinsics_db::{Rewrite, Scalar, Signature, Type};

use super::Live;
use super::probe::{self, Body, CALLEE};
use crate::OracleError;
use crate::oracle::{Answer, Found, Questions, Upgraded};

/// The verifier looks at the name only once it has accepted the types, and then gives the right one.
const RIGHT_NAME: &str = "Should be: ";

/// Values for the integer arguments of a probe. One of them suits nearly every immediate.
const CONSTANTS: [u32; 3] = [1, 0, 4];

impl Live {
    /// What the verifier says of a call with this constant for every integer, without AutoUpgrade.
    /// That is empty if the call is valid.
    #[doc(hidden)]
    pub fn complaints(&self, name: &str, signature: &Signature, constant: u32) -> Answer<String> {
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

    /// The probe as it comes out of the parser, and whether it is then valid.
    fn parse(&self, ir: &str) -> Answer<Option<(String, bool)>> {
        let fields = self.ask(&["parse", ir])?.ok().and_then(|it| <[_; 2]>::try_from(it).ok());
        Ok(fields.map(|[complaints, module]| (module, complaints.is_empty())))
    }

    /// The intrinsic that a call goes to after parsing, if nothing else about the call changes.
    fn forwarded_to(&self, link_name: &str, signature: &Signature) -> Answer<Option<String>> {
        let parsed = |name| self.parse(&probe::module(name, signature, None));
        let (Some((before, _)), Some((after, _))) = (parsed(CALLEE)?, parsed(link_name)?) else {
            return Ok(None);
        };
        Ok(match (Body::of(&before).sole_call(), Body::of(&after).sole_call()) {
            (Some(old), Some(new)) if (old.0, old.2) == (new.0, new.2) => Some(new.1.to_owned()),
            _ => None,
        })
    }
}

impl Questions for Live {
    fn lookup(&self, link_name: &str) -> Answer<Option<Found>> {
        Ok(match &self.ask(&["lookup", link_name])?.map_err(OracleError)?[..] {
            [name, overloaded] => {
                Some(Found { name: name.clone(), overloaded: overloaded == "true" })
            }
            _ => None,
        })
    }

    fn instance(&self, intrinsic: &Found, slots: &[Type]) -> Answer<Option<Signature>> {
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
        if !intrinsic.overloaded {
            let fits = self.instance(intrinsic, &[])?.as_ref() == Some(signature);
            return Ok(fits.then(|| intrinsic.name.clone()));
        }
        let complaints = self.complaints(&format!("{}.?", intrinsic.name), signature, 1)?;
        let right_name = complaints.lines().find_map(|line| line.split_once(RIGHT_NAME));
        Ok(right_name.map(|(_, name)| name.to_owned()))
    }

    fn upgrade(&self, link_name: &str, signature: &Signature) -> Answer<Upgraded> {
        let before = self.lookup(link_name)?;
        if link_name.contains('\0') {
            return Ok(Upgraded::Untouched);
        }
        if let Some(callee) = self.forwarded_to(link_name, signature)? {
            let found = self.lookup(&callee)?;
            if found == before {
                return Ok(Upgraded::Untouched);
            }
            let fits = found.map(|found| self.canonical_name(&found, signature)).transpose()?;
            return Ok(match fits.flatten() {
                Some(name) => Upgraded::Rewritten(Rewrite::Renamed(name)),
                None => Upgraded::Broken,
            });
        }
        for constant in CONSTANTS {
            match self.parse(&probe::module(link_name, signature, Some(constant)))? {
                Some((module, true)) => {
                    return Ok(Upgraded::Rewritten(Body::of(&module).replacement()));
                }
                Some((_, false)) => {}
                None => break,
            }
        }
        Ok(Upgraded::Broken)
    }
}
