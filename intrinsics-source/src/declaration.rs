//! A declaration as written, for every target at once.

use crate::condition::Choices;
use crate::limits::Limit;
use crate::model::{DeclarationData, Role, ShimAttribute, SignaturePart};
use crate::resolve::{CrateResolver, ParameterType};
use crate::{
    Cfg, CfgCondition, DeclarationForm, LinkName, Parameter, ResolvedSignature, Span, Unresolved,
    Variant, WrittenLevel,
};
use intrinsics_core::attribute::AttributeOptions;
use intrinsics_core::forms::Width;
use intrinsics_core::{IntType, RustType, Target};
use intrinsics_shim::{Declared, ShimRequest, line_in_source};
use std::fmt;
use std::sync::Arc;

/// A function whose link name has, or may have, the prefix that was asked for.
pub struct Declaration {
    pub(crate) data: DeclarationData,
    pub(crate) resolver: Arc<CrateResolver>,
}

impl Declaration {
    /// How it is written.
    pub fn form(&self) -> DeclarationForm {
        self.data.form
    }

    /// The Rust name of the function; empty if it is [unreadable](crate::DeclarationForm::Unreadable).
    pub fn name(&self) -> &str {
        &self.data.name
    }

    /// Where the Rust name was written, or the link name if it is unreadable.
    pub fn span(&self) -> &Span {
        &self.data.span
    }

    /// The outermost call of the macro that made it, if one did.
    pub fn call_site(&self) -> Option<&Span> {
        self.data.call_site.as_ref()
    }

    /// The macro call of [`call_site`](Self::call_site), with its arguments.
    pub fn whole_call(&self) -> Option<&Span> {
        self.data.whole_call.as_ref()
    }

    /// The ABI of its `extern` block, which is `C` when none is written.
    pub fn abi(&self) -> Option<&str> {
        Some(&self.data.abi.as_ref()?.name)
    }

    /// The literal that gives its ABI, which may stand in a macro's definition.
    pub fn abi_literal(&self) -> Option<&Span> {
        self.data.abi.as_ref()?.literal.as_ref()
    }

    /// The word `extern` of its block.
    pub fn block_keyword(&self) -> Option<&Span> {
        Some(&self.data.abi.as_ref()?.keyword)
    }

    /// The configurations in which it is compiled.
    pub fn condition(&self) -> CfgCondition {
        CfgCondition::any(self.data.link_names.iter().map(|(condition, _)| condition.clone()))
    }

    /// Whether a build under `cfg` has at most one of the two declarations. That is so if their
    /// conditions exclude each other, or if they have the same name in the same scope.
    pub fn excludes(&self, other: &Self, cfg: &Cfg) -> bool {
        (self.data.scope, self.name()) == (other.data.scope, other.name())
            || !self.condition().and(&other.condition()).may_hold(cfg)
    }

    /// The `#[llvm_intrinsic]` on it or on its block, whatever `cfg_attr` it is under.
    pub fn attribute(&self) -> Option<&AttributeOptions> {
        self.data.attribute.as_deref()
    }

    /// Whether it is a function with the attribute and a body, which runs wherever no shim can.
    pub fn has_fallback(&self) -> bool {
        self.data.shim.has_fallback
    }

    /// Whether it is marked `unsafe`.
    pub fn is_unsafe(&self) -> bool {
        self.data.shim.is_unsafe
    }

    /// How it is written, in the terms of core's rules.
    pub fn declared(&self) -> Declared {
        match (self.form(), self.attribute()) {
            _ if self.has_fallback() => Declared::WithFallback,
            (DeclarationForm::OutsideBlock, _) => Declared::OutsideBlock,
            (_, Some(_)) => Declared::InCheckedBlock,
            (_, None) => Declared::InBlock,
        }
    }

    /// The options of the one attribute that applies with this link name.
    pub fn options(&self, link_name: &LinkName) -> Option<&AttributeOptions> {
        self.own_attribute(link_name).map(|it| &it.options).or(self.attribute())
    }

    /// Where a line of the function of IR with this name is written. If that is not known, it is
    /// the place of the name.
    pub fn ir_line(&self, name: &LinkName, line: usize) -> Span {
        if let Some(attribute) = self.own_attribute(name)
            && let (Some(source), Some(ir)) = (&attribute.ir_source, &attribute.options.ir)
            && let Some(text) = line_in_source(source.text(), ir, line)
        {
            return source.slice(text);
        }
        name.span.clone()
    }

    /// The function's own `#[llvm_intrinsic]` that gives this link name.
    fn own_attribute(&self, link_name: &LinkName) -> Option<&ShimAttribute> {
        self.data.shim.attributes.get(link_name.attribute?)
    }

    /// What is known of a variant's types, for choosing the stand-ins of masks.
    pub fn widths(&self, variant: &Variant, target: &Target) -> Vec<Width> {
        let signature = variant.signature.iter();
        let parts = signature.flat_map(|it| it.parameters.iter().chain([&it.output]));
        match self.form() {
            DeclarationForm::OutsideBlock => {
                parts.flat_map(|it| Width::of(it.ty.as_ref().ok(), target)).collect()
            }
            _ => Width::IN_BLOCK.to_vec(),
        }
    }

    /// What the attribute may ask for, for one of its variants under `cfg`. There are several if a
    /// `#[target_feature]` depends on an option that is not known.
    pub fn shim_requests(&self, variant: &Variant, cfg: &Cfg) -> Vec<ShimRequest> {
        let (Ok(name), Ok(signature), Some(options)) =
            (&variant.link_name.value, &variant.signature, self.options(&variant.link_name))
        else {
            return Vec::new();
        };
        let request = |features: &Vec<String>| {
            let constants = signature.const_parameters.iter().map(|it| it.name.to_string());
            ShimRequest::new(name, signature.parameters.len(), constants, options, features)
        };
        self.feature_lists(cfg).iter().map(request).collect()
    }

    /// Each list of features that its `#[target_feature]`s may enable under `cfg`.
    fn feature_lists(&self, cfg: &Cfg) -> Vec<Vec<String>> {
        /// Each undecided condition doubles the lists. Any further one is taken to hold.
        const MAX_OPEN_CONDITIONS: usize = 4;

        let mut lists = vec![Vec::new()];
        for group in self.data.shim.features.chunk_by(|(a, _), (b, _)| a == b) {
            let condition = group[0].0.given(cfg);
            if !condition.may_hold(cfg) {
                continue;
            }
            let is_open = !condition.is_true() && lists.len() < 1 << MAX_OPEN_CONDITIONS;
            let without_group = if is_open { lists.clone() } else { Vec::new() };
            for list in &mut lists {
                list.extend(group.iter().map(|(_, name)| name.clone()));
            }
            lists.extend(without_group);
        }
        lists
    }

    /// The levels given to `intrinsics::NAME` lints around it, by `NAME`, outermost first.
    pub fn lint_levels(&self) -> &[(String, WrittenLevel)] {
        &self.data.levels
    }

    /// Each link name that it can have, with the configurations in which it is compiled with it.
    pub fn link_names(&self) -> &[(CfgCondition, LinkName)] {
        &self.data.link_names
    }

    /// Its distinct variants over the options that `cfg` leaves unknown. There are none if it is
    /// configured out.
    pub fn resolve(&self, cfg: &Cfg) -> Vec<Variant> {
        let mut variants = Vec::new();
        for (condition, link_name) in &self.data.link_names {
            if !condition.may_hold(cfg) {
                continue;
            }
            let condition = condition.given(cfg);
            let mut add = |assumed, signature| {
                variants.push(Variant {
                    link_name: link_name.clone(),
                    signature,
                    assumed: Some(assumed),
                });
            };
            match self.signatures(&condition, cfg) {
                Ok(found) => {
                    for (assumed, signature) in found {
                        add(assumed, Ok(signature));
                    }
                }
                Err(reason) => add(condition, Err(reason)),
            }
        }
        if let [only] = &mut variants[..] {
            only.assumed = None;
        }
        variants
    }

    /// Every signature that it may have where `condition` holds, each with the options that select it.
    fn signatures(
        &self,
        condition: &CfgCondition,
        cfg: &Cfg,
    ) -> Result<Choices<ResolvedSignature>, Unresolved> {
        let parts = self.data.parts.as_ref().map_err(Clone::clone)?;
        // For each choice of options so far, the types of the parts so far.
        let mut partial = vec![(condition.clone(), Vec::with_capacity(parts.len()))];
        for part in parts {
            let present = part.condition.given(cfg);
            let resolved = (present != CfgCondition::FALSE)
                .then(|| self.resolver.resolve(self.data.scope, &part.ty, &part.text, cfg));
            let resolved = resolved.as_deref().map_or(&[][..], Vec::as_slice);
            // Nearly every part has one meaning, so that case builds no list of options.
            if resolved.is_empty() || resolved.len() == 1 && present.is_true() {
                let only = resolved.first().map(|(_, ty)| ty);
                partial.iter_mut().for_each(|(_, types)| types.push(only.cloned()));
                continue;
            }
            let options = possible_types(&present, resolved);
            let mut extended = Vec::new();
            for (so_far, types) in &partial {
                for (condition, ty) in &options {
                    let both = so_far.and(condition);
                    if both.may_hold(cfg) {
                        extended.push((both, [&types[..], std::slice::from_ref(ty)].concat()));
                    }
                }
            }
            Limit::VARIANTS
                .check(extended.len())
                .map_err(|limit| Unresolved::limit(self.name(), limit))?;
            partial = extended;
        }
        Ok(partial
            .into_iter()
            .filter_map(|(assumed, types)| Some((assumed, signature(parts, types)?)))
            .collect())
    }

    /// The type of the parameter at `index`, if `cfg` leaves only one and it is an integer.
    pub(crate) fn integer_type(&self, index: usize, cfg: &Cfg) -> Option<IntType> {
        let parts = self.data.parts.as_ref().ok()?;
        let may_be_parameter =
            |it: &&SignaturePart| matches!(it.role, Role::Parameter) && it.condition.may_hold(cfg);
        let parameters: Vec<_> = parts.iter().filter(may_be_parameter).collect();
        // A parameter that may be configured out makes the positions uncertain.
        if !parameters.iter().all(|it| it.condition.given(cfg).is_true()) {
            return None;
        }
        let part = parameters.get(index)?;
        match &self.resolver.resolve(self.data.scope, &part.ty, &part.text, cfg)[..] {
            [(_, only)] => match **only {
                Ok(RustType::Int(ty)) => Some(ty),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Every type that a part of the signature may have. `None` means that the part is configured out.
fn possible_types(
    present: &CfgCondition,
    types: &[(CfgCondition, Arc<ParameterType>)],
) -> Choices<Option<Arc<ParameterType>>> {
    let mut possible = Vec::new();
    for (condition, ty) in types {
        possible.push((present.and(condition), Some(ty.clone())));
    }
    if !present.is_true() {
        possible.push((present.not(), None));
    }
    possible
}

/// Puts together the parts that have a type. `None` if the result has none.
fn signature(
    parts: &[SignaturePart],
    types: Vec<Option<Arc<ParameterType>>>,
) -> Option<ResolvedSignature> {
    let (mut const_parameters, mut parameters, mut output, mut variadic) =
        (Vec::new(), Vec::with_capacity(parts.len().saturating_sub(1)), None, false);
    for (part, resolved) in parts.iter().zip(types) {
        let Some(resolved) = resolved else { continue };
        let parameter = Parameter {
            name: part.name.clone(),
            text: part.text.clone(),
            span: part.span.clone(),
            ty: (*resolved).clone(),
        };
        match part.role {
            Role::Const => const_parameters.push(parameter),
            Role::Parameter => parameters.push(parameter),
            Role::Variadic => variadic = true,
            Role::Output => output = Some(parameter),
        }
    }
    Some(ResolvedSignature { const_parameters, parameters, output: output?, variadic })
}

impl fmt::Debug for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at {}", self.name(), self.span())
    }
}
