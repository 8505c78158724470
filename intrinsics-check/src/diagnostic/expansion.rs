//! Where a macro made a finding.

use intrinsics_source::Span;

/// The macro call from which a finding comes.
#[derive(Clone)]
pub(crate) struct Expansion {
    /// The outermost call of the macro, with its arguments.
    pub(crate) call_site: Span,
    /// The declaration's link name or the callee's name, if that is written in a macro's definition.
    pub(crate) name_in_macro: Option<Span>,
}

impl Expansion {
    /// `name` is the declaration's link name or the callee's name.
    pub(crate) fn new(call_site: &Span, name: &Span) -> Self {
        let name_in_macro = if call_site.contains(name) { None } else { Some(name.clone()) };
        Self { call_site: call_site.clone(), name_in_macro }
    }
}
