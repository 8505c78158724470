//! What a Rust crate can use in place of a retired intrinsic.

use std::fmt;

use intrinsics_db::{Rewrite, Signature, Table, Type};

use crate::bypass::with_stand_ins;
use crate::prose::{listed, quoted, replacement};
use crate::{Checker, Report, instances};

/// LLVM's instructions and intrinsics, and what in `core::intrinsics::simd` rustc lowers to them.
const SIMD: &[(&[&str], &str)] = &[
    (&["add", "fadd"], "simd_add"),
    (&["and"], "simd_and"),
    (&["ashr", "lshr"], "simd_shr"),
    (&["extractelement"], "simd_extract"),
    (&["fcmp", "icmp"], "simd_eq"),
    (&["fdiv"], "simd_div"),
    (&["fneg"], "simd_neg"),
    (&["fpext", "fptrunc", "sext", "sitofp", "trunc", "uitofp", "zext"], "simd_cast"),
    (&["insertelement"], "simd_insert"),
    (&["llvm.masked.load"], "simd_masked_load"),
    (&["llvm.masked.store"], "simd_masked_store"),
    (&["mul", "fmul"], "simd_mul"),
    (&["or"], "simd_or"),
    (&["select"], "simd_select"),
    (&["shl"], "simd_shl"),
    (&["shufflevector"], "simd_shuffle"),
    (&["sub", "fsub"], "simd_sub"),
    (&["xor"], "simd_xor"),
];

/// The instructions that stand for a `transmute`, a field, or a use of a pointer.
const PLAIN_RUST: [&str; 5] = ["bitcast", "extractvalue", "insertvalue", "load", "store"];

/// Advice on one rewrite, for one rustc and target. It prints as a sentence.
pub struct Advice<'a> {
    rewrite: &'a Rewrite,
    /// The intrinsics that the rewrite calls by their whole names. The last may be the obstacle.
    pub successors: Vec<(String, Signature)>,
    /// The functions of `core::intrinsics::simd` that do the rest.
    operations: Vec<&'static str>,
    /// The first part of the rewrite that Rust can't write.
    obstacle: Option<&'a str>,
    table: Table,
}

impl<'a> Advice<'a> {
    /// `report` is about the retired intrinsic.
    pub fn new(rewrite: &'a Rewrite, report: &Report) -> Self {
        let table = Table::declaring(report.llvm);
        let (successors, operations) = Default::default();
        let mut advice = Self { rewrite, successors, operations, obstacle: None, table };
        if let Rewrite::Replaced(parts) = rewrite {
            for part in parts {
                if !advice.add(part, report) {
                    advice.obstacle = Some(part);
                    break;
                }
            }
        }
        advice
    }

    /// Takes in an instruction or an intrinsic, and gives whether Rust can write it.
    fn add(&mut self, part: &str, report: &Report) -> bool {
        let stem = self.stem(part);
        if let Some((_, operation)) = SIMD.iter().find(|(parts, _)| parts.contains(&stem)) {
            self.add_operation(operation, report);
            // `core::intrinsics::simd` works only on types that Rust has.
            report.declared.as_ref().is_none_or(has_only_rust_types)
        } else if let Some(overloaded) = self.table.get(part).filter(|it| it.is_overloaded()) {
            let likely = instances::likely(overloaded, &report.target);
            likely.iter().any(|(_, signature)| has_only_rust_types(signature))
        } else if part.starts_with("llvm.") {
            self.add_successor(part, report)
        } else {
            PLAIN_RUST.contains(&part)
        }
    }

    /// Notes the functions of `core::intrinsics::simd` that do `operation` for this intrinsic.
    fn add_operation(&mut self, operation: &'static str, report: &Report) {
        if !may_have_vectors(report) {
            return;
        }
        let result = report.declared.as_ref().and_then(|it| it.result.value());
        // An intrinsic on vectors whose result is a scalar gives a mask as an integer.
        let gives_bits = result.is_some_and(|it| !it.is_vector());
        let needed: &[_] = match operation {
            "simd_select" if report.link_name.contains(".mask") => &["simd_select_bitmask"],
            "simd_eq" if gives_bits => &["simd_eq", "simd_bitmask"],
            // Masks that are integers are joined with `&`.
            "simd_and" if gives_bits => &[],
            _ => &[operation],
        };
        for function in needed {
            if !self.operations.contains(function) {
                self.operations.push(function);
            }
        }
    }

    /// Notes an intrinsic that the rewrite calls, and gives whether an extern block can declare it.
    fn add_successor(&mut self, link_name: &str, report: &Report) -> bool {
        let checker = Checker::new(self.table, report.rustc);
        let instance = checker.spelled_instance(link_name, &report.target).ok();
        let Some(signature) = instance.and_then(|it| it.declared) else { return false };
        let is_declarable = match with_stand_ins(&signature) {
            Some(in_rust) => {
                !checker.check_lowered(link_name, &in_rust, &report.target).needs_shim()
            }
            None => true,
        };
        self.successors.push((link_name.to_owned(), signature));
        is_declarable
    }

    fn stem<'n>(&self, part: &'n str) -> &'n str {
        self.table.lookup(part).map_or(part, |it| it.name())
    }

    /// Whether Rust has nothing better than the retired name.
    pub fn is_to_keep(&self) -> bool {
        self.obstacle.is_some()
    }

    /// A few words that many rewrites share.
    pub(crate) fn summary(&self) -> &'static str {
        match self.rewrite {
            Rewrite::Renamed(_) => "renamed",
            _ if self.is_to_keep() => "fine to keep",
            _ if self.successors.is_empty() => "needs no intrinsic",
            _ => "replaced by another",
        }
    }
}

fn has_only_rust_types(signature: &Signature) -> bool {
    with_stand_ins(signature).is_none()
}

fn may_have_vectors(report: &Report) -> bool {
    let mut types = report.declared.iter().flat_map(|it| it.params.iter().chain(it.result.parts()));
    report.declared.is_none() || types.any(|ty| ty.value().is_some_and(|it| it.is_vector()))
}

impl fmt::Display for Advice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(part) = self.obstacle {
            let lacking = self.successors.last().filter(|(name, _)| name == part);
            let why = match lacking.and_then(|(_, signature)| lacking_type(signature)) {
                Some(ty) => format!("whose `{ty}` an extern block can't declare"),
                None => "which Rust can't write for these types".to_owned(),
            };
            return write!(f, "keeping this name is fine: LLVM turns it into `{part}`, {why}");
        }
        let is_comparison = |name: &&str| *name == "simd_eq";
        let others =
            self.operations.iter().filter(|it| !is_comparison(it)).map(|it| format!("`{it}`"));
        let comparison = self.operations.iter().copied().find(is_comparison);
        let comparison = comparison.map(|it| format!("a comparison such as `{it}`"));
        let operations = listed(others.chain(comparison), "and");
        let is_simd = |name: &&str| SIMD.iter().any(|(parts, _)| parts.contains(&self.stem(name)));
        let intrinsics = quoted(self.rewrite.intrinsics().filter(|it| !is_simd(it)));
        if operations.is_empty() {
            f.write_str(&replacement(self.rewrite))
        } else if intrinsics.is_empty() {
            write!(f, "no intrinsic is needed: use {operations} from `core::intrinsics::simd`")
        } else {
            write!(f, "use {intrinsics}, with {operations} from `core::intrinsics::simd`")
        }
    }
}

/// The first type of a signature that Rust lacks.
fn lacking_type(signature: &Signature) -> Option<Type> {
    let all = |it: &Signature| [&it.params[..], it.result.parts()].concat();
    let mut pairs = all(signature).into_iter().zip(all(&with_stand_ins(signature)?));
    pairs.find(|(own, in_rust)| own != in_rust).map(|(own, _)| own)
}
