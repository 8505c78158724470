//! A declaration as written, for every target at once.

use crate::condition::Choices;
use crate::limits::Limit;
use crate::resolve::Program;
use crate::syntax::TypeExpr;
use crate::unit::ScopeId;
use crate::{Cfg, Condition, LinkName, Parameter, Signature, Span, Type, Unresolved, Variant};
use std::fmt;
use std::sync::Arc;

/// A function whose link name has, or may have, the prefix that was asked for.
pub struct Declaration {
    pub(crate) written: Written,
    pub(crate) program: Arc<Program>,
}

/// How a declaration is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// An item of an `extern` block.
    Extern,
    /// A function with `#[llvm_intrinsic("name")]` and no body.
    Bodiless,
    /// A link name inside something that couldn't be parsed or expanded.
    Unreadable,
}

/// The options of `#[llvm_intrinsic]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct IntrinsicAttribute {
    /// The lints in `allow(..)`, without their `intrinsics::` prefix.
    pub allow: Vec<String>,
    /// The entries of `features = "a,b"`.
    pub features: Vec<String>,
    /// The entries of `range(NAME = values)`.
    pub ranges: Vec<(String, String)>,
}

/// The level that an attribute gives to a lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those of the attributes")]
pub enum Level {
    Allow,
    Expect,
    Warn,
    Deny,
    Forbid,
}

pub(crate) struct Written {
    pub(crate) form: Form,
    pub(crate) name: Arc<str>,
    pub(crate) span: Span,
    pub(crate) call_site: Option<Span>,
    pub(crate) abi: Option<(Arc<str>, Option<Span>)>,
    pub(crate) attribute: Option<Arc<IntrinsicAttribute>>,
    pub(crate) levels: Arc<[(String, Level)]>,
    pub(crate) scope: ScopeId,
    /// Each condition is complete, and excludes the others.
    pub(crate) link_names: Choices<LinkName>,
    pub(crate) slots: Result<Vec<Slot>, Unresolved>,
}

/// One part of a signature.
pub(crate) struct Slot {
    pub(crate) role: Role,
    pub(crate) condition: Condition,
    pub(crate) name: Arc<str>,
    pub(crate) text: Arc<str>,
    pub(crate) span: Span,
    pub(crate) ty: Arc<TypeExpr>,
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Const,
    Parameter,
    Variadic,
    Output,
}

impl Declaration {
    /// How it is written.
    pub fn form(&self) -> Form {
        self.written.form
    }

    /// The Rust name of the function; empty if it is [unreadable](Form::Unreadable).
    pub fn name(&self) -> &str {
        &self.written.name
    }

    /// Where the Rust name was written, or the link name if it is unreadable.
    pub fn span(&self) -> &Span {
        &self.written.span
    }

    /// The outermost call of the macro that made it, if one did.
    pub fn call_site(&self) -> Option<&Span> {
        self.written.call_site.as_ref()
    }

    /// The ABI of its `extern` block, which is `C` when none is written.
    pub fn abi(&self) -> Option<&str> {
        self.written.abi.as_ref().map(|(abi, _)| &**abi)
    }

    /// The literal that gives its ABI, which may stand in a macro's definition.
    pub fn abi_literal(&self) -> Option<&Span> {
        self.written.abi.as_ref()?.1.as_ref()
    }

    /// The configurations in which it is compiled.
    pub fn condition(&self) -> Condition {
        Condition::any(self.written.link_names.iter().map(|(condition, _)| condition.clone()))
    }

    /// Whether a build under `cfg` has at most one of the two: their conditions exclude each other,
    /// or they have one name in one scope, so that a macro must choose.
    pub fn excludes(&self, other: &Self, cfg: &Cfg) -> bool {
        (self.written.scope, self.name()) == (other.written.scope, other.name())
            || !self.condition().and(&other.condition()).may_hold(cfg)
    }

    /// The `#[llvm_intrinsic]` on it or on its block, whatever `cfg_attr` it is under.
    pub fn attribute(&self) -> Option<&IntrinsicAttribute> {
        self.written.attribute.as_deref()
    }

    /// The levels given to `intrinsics::NAME` lints around it, by `NAME`, outermost first.
    pub fn lint_levels(&self) -> &[(String, Level)] {
        &self.written.levels
    }

    /// Each link name that it can have, with the configurations in which it is compiled with it.
    pub fn link_names(&self) -> &[(Condition, LinkName)] {
        &self.written.link_names
    }

    /// Its distinct outcomes over the options that `cfg` leaves unknown; none if it can't exist.
    pub fn resolve(&self, cfg: &Cfg) -> Vec<Variant> {
        let mut variants = Vec::new();
        for (condition, link_name) in &self.written.link_names {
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
                    found.into_iter().for_each(|(assumed, signature)| add(assumed, Ok(signature)))
                }
                Err(reason) => add(condition, Err(reason)),
            }
        }
        if let [only] = &mut variants[..] {
            only.assumed = None;
        }
        variants
    }

    fn signatures(
        &self,
        condition: &Condition,
        cfg: &Cfg,
    ) -> Result<Choices<Signature>, Unresolved> {
        let slots = self.written.slots.as_ref().map_err(Clone::clone)?;
        let mut partial = vec![(condition.clone(), Vec::with_capacity(slots.len()))];
        for slot in slots {
            let options = self.options(slot, cfg);
            if let [(_, only)] = &options[..] {
                partial.iter_mut().for_each(|(_, types)| types.push(only.clone()));
                continue;
            }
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
            .filter_map(|(assumed, types)| Some((assumed, signature(slots, types)?)))
            .collect())
    }

    /// Every type that a slot may have; `None` where it is configured out.
    fn options(&self, slot: &Slot, cfg: &Cfg) -> Choices<Option<Result<Type, Unresolved>>> {
        let present = slot.condition.given(cfg);
        let mut options = Vec::new();
        if present != Condition::FALSE {
            let types = self.program.resolve(self.written.scope, &slot.ty, &slot.text, cfg);
            options.extend(
                types.iter().map(|(condition, ty)| (present.and(condition), Some(ty.clone()))),
            );
        }
        if !present.is_true() {
            options.push((present.not(), None));
        }
        options
    }
}

fn signature(slots: &[Slot], types: Vec<Option<Result<Type, Unresolved>>>) -> Option<Signature> {
    let (mut const_parameters, mut parameters, mut output, mut variadic) =
        (Vec::new(), Vec::new(), None, false);
    for (slot, ty) in slots.iter().zip(types) {
        let Some(ty) = ty else { continue };
        let parameter = Parameter {
            name: slot.name.clone(),
            text: slot.text.clone(),
            span: slot.span.clone(),
            ty,
        };
        match slot.role {
            Role::Const => const_parameters.push(parameter),
            Role::Parameter => parameters.push(parameter),
            Role::Variadic => variadic = true,
            Role::Output => output = Some(parameter),
        }
    }
    Some(Signature { const_parameters, parameters, output: output?, variadic })
}

impl fmt::Debug for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at {}", self.name(), self.span())
    }
}
