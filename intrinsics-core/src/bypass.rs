//! Declarations that reach LLVM's types through stand-ins.

use intrinsics_db::{Scalar, Signature, Type, ValueType};
use intrinsics_rules::Cast;

use crate::arch::uncastable;
use crate::{Fault, Place, Target};

/// The casts that make `declared` into `expected`: none if they are equal, `None` if it doesn't fit.
pub(crate) fn casts(declared: &Type, expected: &Type, arch: &str) -> Option<Vec<Cast>> {
    match (declared, expected) {
        _ if declared == expected => Some(Vec::new()),
        (Type::Value(declared), Type::Value(value)) if refusal(expected, arch).is_none() => {
            Cast::between(*declared, *value).map(|cast| vec![cast])
        }
        (Type::Struct { fields: declared, .. }, Type::Struct { fields: expected, .. })
            if declared.len() == expected.len() =>
        {
            let fields =
                declared.iter().zip(expected).map(|(ours, theirs)| casts(ours, theirs, arch));
            Some(fields.collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// Whether `declared` is `expected`, or stands in for it.
pub fn fits(declared: &Type, expected: &Type, target: &Target) -> bool {
    casts(declared, expected, target.arch()).is_some()
}

/// Why no plain pointer can stand in for a pointer in `expected`, if that is so.
pub(crate) fn refusal(expected: &Type, arch: &str) -> Option<&'static str> {
    expected.parts().iter().find_map(|part| match part.value()?.element {
        Scalar::Ptr(space) => uncastable(arch, space),
        _ => None,
    })
}

/// The casts that a whole signature needs, or else everything in it that no cast can mend.
pub(crate) fn plan(
    declared: &Signature,
    expected: &Signature,
    arch: &str,
) -> Result<Vec<(Place, Cast)>, Vec<Fault>> {
    let (mut plan, mut faults) = (Vec::new(), Vec::new());
    let mut params: Vec<_> = declared.params.iter().zip(&expected.params).collect();
    if (declared.params.len(), declared.variadic) != (expected.params.len(), expected.variadic) {
        faults.push(Fault::Arity);
        // After a missing or extra parameter, each later one would be reported too.
        params.clear();
    }
    let params = params.into_iter().enumerate().map(|(index, pair)| (Place::Param(index), pair));
    for (place, (declared, expected)) in
        params.chain([(Place::Result, (&declared.result, &expected.result))])
    {
        match casts(declared, expected, arch) {
            Some(casts) => plan.extend(casts.into_iter().map(|cast| (place, cast))),
            None => {
                faults.push(Fault::Type {
                    place,
                    declared: declared.clone(),
                    expected: expected.clone(),
                });
            }
        }
    }
    if faults.is_empty() { Ok(plan) } else { Err(faults) }
}

/// The signature with the usual stand-ins, if it has a type that needs one.
pub fn with_stand_ins(signature: &Signature) -> Option<Signature> {
    let stand_in = |value: ValueType| Cast::stand_in(value).map(|(stand_in, _)| stand_in.into());
    let each = |types: &[Type]| -> Vec<Type> {
        types.iter().map(|ty| ty.value().and_then(stand_in).unwrap_or_else(|| ty.clone())).collect()
    };
    let result = match &signature.result {
        Type::Struct { fields, packed } => Type::Struct { fields: each(fields), packed: *packed },
        other => Type::from_results(each(other.parts())),
    };
    let usual = Signature { result, params: each(&signature.params), variadic: signature.variadic };
    (usual != *signature).then_some(usual)
}
