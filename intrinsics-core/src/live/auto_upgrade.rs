//! Learning what AutoUpgrade does, from what LLVM's parser makes of a probe.

use intrinsics_db::{Rewrite, Signature};

use intrinsics_llvm::ParsedModule;

use super::probe::{self, CALLEE, CONSTANTS, ProbeBody};
use crate::oracle::{Answer, Questions, Upgraded};

/// The AutoUpgrade of one LLVM.
pub struct AutoUpgrade<'a> {
    /// Looks names up.
    pub llvm: &'a dyn Questions,
    /// Parses a module. It gives `None` if the parser fails or crashes.
    pub parse: &'a dyn Fn(&str) -> Answer<Option<ParsedModule>>,
}

impl AutoUpgrade<'_> {
    /// What it does to a declaration and its call.
    pub fn of(&self, link_name: &str, signature: &Signature) -> Answer<Upgraded> {
        // The parser refuses such a name before AutoUpgrade sees it.
        if link_name.contains('\0') {
            return Ok(Upgraded::Untouched);
        }
        for constant in CONSTANTS.map(Some) {
            let Some(parsed) = self.probe(link_name, signature, constant)? else { break };
            if let Some(callee) = self.forwarded_to(&parsed, signature, constant)?
                && self.llvm.lookup(&callee)? == self.llvm.lookup(link_name)?
            {
                return Ok(Upgraded::Untouched);
            }
            if parsed.complaints.is_none() {
                return self.rewrite(link_name, signature, &parsed).map(Upgraded::Rewritten);
            }
        }
        Ok(Upgraded::Broken)
    }

    fn probe(
        &self,
        name: &str,
        signature: &Signature,
        constant: Option<u32>,
    ) -> Answer<Option<ParsedModule>> {
        (self.parse)(&probe::module(name, signature, constant))
    }

    /// The function that a parsed probe calls, if nothing else about its call has changed.
    fn forwarded_to(
        &self,
        parsed: &ParsedModule,
        signature: &Signature,
        constant: Option<u32>,
    ) -> Answer<Option<String>> {
        let Some(original) = self.probe(CALLEE, signature, constant)? else { return Ok(None) };
        let new = match ProbeBody::of(&parsed.text) {
            Ok(body) => body,
            // What LLVM prints of a broken module need not be IR.
            Err(_) if parsed.complaints.is_some() => return Ok(None),
            Err(error) => return Err(error),
        };
        Ok(new.callee_in_place_of(&ProbeBody::of(&original.text)?).map(str::to_owned))
    }

    /// What a valid probe shows. Equal constants hide a change of order and may be folded away, so
    /// a simple result is looked at again with variables.
    fn rewrite(
        &self,
        link_name: &str,
        signature: &Signature,
        parsed: &ParsedModule,
    ) -> Answer<Rewrite> {
        let body = ProbeBody::of(&parsed.text)?;
        if body.len() <= 1
            && let Some(again) = self.probe(link_name, signature, None)?
        {
            if let Some(callee) = self.forwarded_to(&again, signature, None)? {
                return Ok(Rewrite::Renamed(callee));
            } else if body.len() == 0 {
                return Ok(ProbeBody::of(&again.text)?.replacement());
            }
        }
        Ok(body.replacement())
    }
}
