//! Names for an LLVM whose pointers have a type, which a suffix spells too: `p0i8` for `i8*`.
//!
//! Our types know no pointee. So a name is judged without its pointees, which are then put back.

use intrinsics_db::{Rewrite, Type, ValueType};

use crate::history::stem_on_record;
use crate::verdict::SOME_POINTEE;
use crate::{Deprecation, Mismatch, Scalar, Verdict, demangle};

/// The first LLVM with which rustc's pointers have no type.
pub const OPAQUE_POINTERS: u32 = 15;

pub(super) struct TypedName<'a> {
    written: &'a str,
    /// The name as an LLVM with opaque pointers would spell it.
    pub(super) opaque: String,
    pointees: Vec<&'a str>,
}

impl<'a> TypedName<'a> {
    pub(super) fn new(written: &'a str) -> Self {
        let mut pointees = Vec::new();
        let opaque = with_pointees(written, |pointee| {
            pointees.push(if is_type(pointee) { pointee } else { SOME_POINTEE });
            ""
        });
        Self { written, opaque, pointees }
    }

    /// Puts the pointees back into the names of a verdict on the opaque name.
    pub(super) fn restore(&self, verdict: &mut Verdict) {
        let typed = |name: &str| {
            let mut pointees = self.pointees.iter().copied();
            with_pointees(name, |_| pointees.next().unwrap_or(SOME_POINTEE))
        };
        match verdict {
            Verdict::Ok if typed(&self.opaque) != self.written => {
                *verdict = Verdict::NoncanonicalName { canonical: typed(&self.opaque) };
            }
            // A suffix that is wrong in one type may be wrong in its pointees too.
            Verdict::NoncanonicalName { canonical: name }
            | Verdict::SignatureMismatch(Mismatch { fitting_name: Some(name), .. }) => {
                *name = with_pointees(name, |_| SOME_POINTEE);
            }
            Verdict::Unknown { near, .. } => near.iter_mut().for_each(|name| *name = typed(name)),
            Verdict::Deprecated(Deprecation { rewrite: Rewrite::Renamed(name), .. }) => {
                *name = typed(name)
            }
            _ => {}
        }
    }
}

/// The name, with what follows each pointer of its suffix replaced.
fn with_pointees<'a, 'b>(name: &'a str, mut replace: impl FnMut(&'a str) -> &'b str) -> String {
    let (stem, suffix) = name.split_at(stem_on_record(name).map_or(name.len(), str::len));
    let mut parts = vec![stem.to_owned()];
    for part in suffix.split('.').skip(1) {
        parts.push(match split_at_pointee(part) {
            Some((pointer, pointee)) => [pointer, replace(pointee)].concat(),
            None => part.to_owned(),
        });
    }
    parts.join(".")
}

/// Whether a pointee spells a type. Named structs and functions are spelled with an underscore.
fn is_type(pointee: &str) -> bool {
    let innermost = std::iter::successors(Some(pointee), |it| Some(split_at_pointee(it)?.1)).last();
    innermost.is_some_and(|it| it.contains('_') || demangle(&format!(".{it}")).is_some())
}

/// `v4p0i32` is `v4p0` and `i32`.
fn split_at_pointee(part: &str) -> Option<(&str, &str)> {
    let space = part.find('p')? + 1;
    let digits = part[space..].bytes().take_while(u8::is_ascii_digit).count();
    let (pointer, pointee) = part.split_at(space + digits);
    let spelled = demangle(&format!(".{pointer}"))?;
    matches!(spelled[..], [Type::Value(ValueType { element: Scalar::Ptr(_), .. })])
        .then_some((pointer, pointee))
}
