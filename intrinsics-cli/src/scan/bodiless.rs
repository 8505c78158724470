//! What the types of a function without a body stand for.

use intrinsics_core::internal::fits;
use intrinsics_core::{Cast, Checker, Report, RustType, Signature, Target, Type, Verdict};
use intrinsics_source::{self as source, Parameter};

use super::types::rust_type;

const UNTYPED: [&str; 3] = ["__m128i", "__m256i", "__m512i"];

/// The parameters in the order of the intrinsic's, with the const parameters at its immediates.
pub(crate) fn parameters<'a>(
    written: &'a source::Signature,
    report: &Report,
) -> Vec<&'a Parameter> {
    let mut parameters: Vec<_> = written.parameters.iter().collect();
    let mut positions = report.immediates().into_iter().map(|immediate| immediate.param);
    for constant in &written.const_parameters {
        let position = positions.next().unwrap_or(usize::MAX);
        parameters.insert(position.min(parameters.len()), constant);
    }
    parameters
}

/// The places in its report count the [`parameters`].
pub(super) fn check(
    checker: &Checker,
    link_name: &str,
    written: &source::Signature,
    target: &Target,
) -> Report {
    let own = judge(checker, checker.check_name(link_name, "", target), written);
    if matches!(own.verdict, Verdict::Ok | Verdict::Bypass(_)) {
        return own;
    }
    let arity = (written.parameters.len(), written.const_parameters.len());
    let forms = checker.shim_forms(link_name, target).unwrap_or_default().into_iter();
    let mut followed = forms.filter(|form| form.followed().is_some() && form.arity() == arity);
    let is_written = |form: &Report| {
        let (Ok(lowered), Some(expected)) = (lowered(form, written), &form.declared) else {
            return false;
        };
        let types = |it: &'_ Signature| [&it.params[..], std::slice::from_ref(&it.result)].concat();
        types(&lowered)
            .iter()
            .zip(&types(expected))
            .all(|(ours, theirs)| fits(ours, theirs, target))
    };
    followed.find(is_written).unwrap_or(own)
}

/// The function's types, read as those of the intrinsic that `by_name` is about.
fn lowered(by_name: &Report, written: &source::Signature) -> Result<Signature, String> {
    let target = &by_name.target;
    let expected = by_name.expected.as_ref();
    let lower = |part: &Parameter, expected| -> Result<Type, String> {
        portable(&rust_type(part)?, part.ty.as_ref().ok(), expected, target)
    };
    let params = parameters(written, by_name).into_iter().enumerate();
    let params =
        params.map(|(index, part)| lower(part, expected.and_then(|it| it.params.get(index))));
    let params = params.collect::<Result<_, _>>()?;
    let result = lower(&written.output, expected.map(|it| &it.result))?;
    Ok(Signature { result, params, variadic: written.variadic })
}

fn judge(checker: &Checker, by_name: Report, written: &source::Signature) -> Report {
    let Report { link_name, target, .. } = &by_name;
    let mut report = match lowered(&by_name, written) {
        Ok(signature) => checker.check_lowered(link_name, &signature, target),
        Err(reason) => return checker.check_name(link_name, &reason, target),
    };
    let has_constants = written.const_parameters.len() == by_name.immediates().len();
    if !has_constants && matches!(report.verdict, Verdict::Ok | Verdict::Bypass(_)) {
        report.verdict =
            Verdict::SignatureMismatch(intrinsics_core::Mismatch::of_immediates(&report));
    }
    report
}

fn portable(
    ty: &RustType,
    written: Option<&source::Type>,
    expected: Option<&Type>,
    target: &Target,
) -> Result<Type, String> {
    let lower = |ty: &RustType| ty.lower(target).map_err(|error| error.to_string());
    match (ty, written) {
        (RustType::Array { element, length }, _) => {
            let lane = lower(element)?.value().filter(|it| !it.is_vector() && it.bits() != Some(1));
            lane.map_or_else(
                || lower(ty),
                |lane| Ok(intrinsics_core::ValueType::vector(*length as u32, lane.element).into()),
            )
        }
        (RustType::Tuple(fields), Some(source::Type::Tuple(written))) if fields.len() > 1 => {
            let field = |(index, field)| {
                portable(
                    field,
                    written.get(index),
                    expected.and_then(|it: &Type| it.parts().get(index)),
                    target,
                )
            };
            fields.iter().enumerate().map(field).collect::<Result<_, _>>().map(Type::from_results)
        }
        (_, Some(source::Type::Struct(data))) if UNTYPED.contains(&&*data.name) => {
            let register = lower(ty)?;
            let filling = expected.and_then(Type::value).filter(|it| {
                register.value().is_some_and(|register| Cast::is_filled_by(register, *it))
            });
            Ok(filling.map_or(register, |it| {
                Cast::stand_in(it).map_or(it, |(stand_in, _)| stand_in).into()
            }))
        }
        _ => lower(ty),
    }
}
