//! Rust source that declares intrinsics, with the types and feature gates that it needs.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result};
use intrinsics_core::bypass::with_stand_ins;
use intrinsics_core::needs::MissingFeatures;
use intrinsics_core::spelling::{SpeltStruct, primitive_gate};
use intrinsics_core::{
    Finding, Lint, Report, RustcVersion, Scalar, Signature, Speller, Target, Type,
};
use intrinsics_shim::{ConstOperand, Plan};
use intrinsics_shim::{Declared, shim_route};

use super::lookup::Catalog;

/// The form of `#[llvm_intrinsic]` to use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AttributeForm {
    None,
    Block,
    Function,
}

/// One source file in the making.
pub struct Declarations {
    rustc: RustcVersion,
    attribute: AttributeForm,
    structs: Vec<SpeltStruct>,
    /// Those that the types need.
    gates: BTreeSet<&'static str>,
    /// Each with the ABI of its block, unless it is a function without a body.
    items: Vec<(Option<&'static str>, String)>,
    names: HashSet<String>,
}

impl Declarations {
    pub fn new(catalog: &Catalog, attribute: AttributeForm) -> Self {
        let (structs, gates, items, names) = Default::default();
        Self { rustc: catalog.checker.rustc(), attribute, structs, gates, items, names }
    }

    /// Adds an instance, and gives what is still wrong with its declaration.
    pub fn add(&mut self, catalog: &Catalog, instance: &Report) -> Result<Vec<String>> {
        let (link_name, signature) =
            (&instance.link_name, instance.declared.as_ref().context("it has no signature")?);
        let report = with_stand_ins(signature)
            .map(|it| catalog.checker.check_lowered(link_name, &it, &instance.target));
        let mut findings = report.as_ref().unwrap_or(instance).findings();
        let is_uncast = |finding: &Finding| finding.lint == Lint::UnsupportedBypass;
        let needs_shim = match self.attribute {
            AttributeForm::None => false,
            AttributeForm::Block => report.as_ref().is_some_and(Report::needs_shim),
            AttributeForm::Function => true,
        };
        let targets = catalog.targets_of(link_name);
        let has_shim = needs_shim
            && targets.iter().any(|it| shim_route(instance, Declared::OutsideBlock, it).is_some());
        let has_immediates = !instance.immediates().is_empty();

        let name = self.rust_name(link_name);
        // A shim in a block has no way to take an immediate.
        if self.attribute == AttributeForm::Function || has_shim && has_immediates {
            self.items.push((None, bodiless(&name, instance, signature)?));
        } else {
            self.add_foreign(&targets, &name, instance, signature)?;
        }
        let tried = catalog.tried(instance);
        if let (Some(Ok(missing)), Some((abi, text))) = (&tried, self.items.last_mut())
            && *missing != MissingFeatures::default()
        {
            let indent = if abi.is_some() { "    " } else { "" };
            text.insert_str(0, &format!("{indent}// A call needs {missing}.\n"));
        }
        let fails = tried.is_some_and(|it| it.is_err());
        let fails = fails.then(|| {
            format!("no call of `{link_name}` was found to compile for {}", instance.target)
        });
        let values =
            signature.params.iter().chain(signature.result.parts()).filter_map(Type::value);
        let has_pointer = values.clone().any(|it| matches!(it.element, Scalar::Ptr(_)));
        let pointee = (has_pointer && catalog.has_typed_pointers()).then(|| {
            format!("in this LLVM each pointer of `{link_name}` must point to the right type, which may not be `u8`")
        });
        // In a function, `u16` stands for `half`.
        let is_function = matches!(self.items.last(), Some((None, _)));
        let values = values.filter(|it| !is_function || it.element != Scalar::Half);
        self.gates.extend(values.filter_map(|it| primitive_gate(it.element)));
        findings.retain(|finding| !(needs_shim && is_uncast(finding)));
        let lacks_shim = (needs_shim && !has_shim).then(|| {
            format!("`{link_name}` needs a shim, and can't have one on {}", instance.target.arch())
        });
        Ok(findings
            .into_iter()
            .map(|it| [vec![it.message], it.helps].concat().join("; "))
            .chain(lacks_shim)
            .chain(fails)
            .chain(pointee)
            .collect())
    }

    /// The whole file, unless nothing was added.
    pub fn finish(mut self) -> Option<String> {
        self.items.first()?;
        let (derive, attribute) = match self.attribute {
            AttributeForm::Block => {
                ("Clone, Copy, llvm_intrinsics::LlvmType", "#[llvm_intrinsics::llvm_intrinsic]\n")
            }
            _ => ("Clone, Copy", ""),
        };
        let mut parts = Vec::from_iter(self.gates());
        parts.extend(self.structs.iter().map(|SpeltStruct { attribute, name, fields }| {
            format!(
                "#[derive({derive})]\n#[{attribute}]\npub struct {name}(pub {});",
                fields.join(", pub ")
            )
        }));
        self.items.sort_by_key(|(abi, _)| *abi);
        for items in self.items.chunk_by(|a, b| a.0 == b.0) {
            let texts = items.iter().map(|(_, text)| text.clone());
            match items[0].0 {
                Some(abi) => parts.push(format!(
                    "{attribute}unsafe extern \"{abi}\" {{\n{}}}",
                    texts.collect::<String>()
                )),
                None => parts.extend(texts),
            }
        }
        Some(parts.join("\n\n"))
    }

    fn rust_name(&mut self, link_name: &str) -> String {
        let bare = link_name.trim_start_matches("llvm.").to_lowercase();
        let mut name = bare.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        while !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    fn add_foreign(
        &mut self,
        targets: &[Target],
        name: &str,
        instance: &Report,
        signature: &Signature,
    ) -> Result<()> {
        let spell = |targets: &[_]| {
            let mut speller = Speller::for_all(targets);
            Some((speller.function(name, signature, &[], None)?, speller.structs().to_vec()))
        };
        // Structs are padded differently from one target to the next.
        let everywhere = spell(targets);
        let (function, structs) = everywhere
            .or_else(|| spell(std::slice::from_ref(&instance.target)))
            .with_context(|| format!("Rust has no types for `{signature}`"))?;
        for spelt in structs {
            if !self.structs.contains(&spelt) {
                self.structs.push(spelt);
            }
        }
        // rustc allows `...` only under a C ABI.
        let abi = if signature.variadic { "C" } else { self.rustc.intrinsic_abi() };
        self.items.push((
            Some(abi),
            format!("    #[link_name = {:?}]\n    pub {function};\n", instance.link_name),
        ));
        Ok(())
    }

    fn gates(&self) -> Option<String> {
        let mut gates = self.gates.clone();
        gates.extend(self.structs.iter().flat_map(SpeltStruct::gates));
        for abi in self.items.iter().filter_map(|(abi, _)| *abi) {
            gates.insert("link_llvm_intrinsics");
            gates.extend(self.rustc.intrinsic_abi_gate().filter(|_| abi != "C"));
        }
        let mut lines =
            Vec::from_iter(gates.first().map(|_| {
                format!("#![feature({})]", Vec::from_iter(gates.iter().copied()).join(", "))
            }));
        lines.extend(
            gates
                .contains("link_llvm_intrinsics")
                .then(|| "#![allow(improper_ctypes, internal_features)]".to_owned()),
        );
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

fn bodiless(name: &str, instance: &Report, signature: &Signature) -> Result<String> {
    anyhow::ensure!(!signature.variadic, "a function without a body can't be variadic");
    let plan = Plan::new(instance, signature)?;
    let positions: Vec<_> = plan.immediates.iter().filter_map(|it| it.position).collect();
    let function = Speller::new(&instance.target)
        .function(name, signature, &[], Some(&positions))
        .with_context(|| format!("stable Rust has no types for `{signature}`"))?;
    let are_too_many =
        plan.immediates.iter().all(|it| it.values.is_some()) && plan.choices().is_err();
    let open = plan.immediates.iter().filter(|it| it.values.is_none() || are_too_many);
    let entry = |it: &ConstOperand| {
        let known = it.values.as_ref().filter(|values| !values.contains(0));
        let value = known.and_then(|values| values.iter().next()).unwrap_or(0);
        Some(format!("ARG{} = {value}", it.position?))
    };
    let ranges = Vec::from_iter(open.filter_map(entry)).join(", ");
    let (comment, range) = match ranges.as_str() {
        "" => ("", String::new()),
        _ if are_too_many => (
            "// Its immediates have too many values: put those that you use in `range`.\n",
            format!(", range({ranges})"),
        ),
        _ => (
            "// The tables lack the values of an immediate: put those that you use in `range`.\n",
            format!(", range({ranges})"),
        ),
    };
    Ok(format!(
        "{comment}#[llvm_intrinsics::llvm_intrinsic({:?}{range})]\npub unsafe {function};",
        instance.link_name
    ))
}
