//! Checking a function without a body, whose types are read as those of the intrinsic.

use super::Checker;
use super::written::as_usual;
use crate::bypass::fits;
use crate::{
    Cast, Fault, Mismatch, Report, RustSignature, RustType, Signature, Target, Type, ValueType,
    Verdict,
};

impl Checker {
    /// Checks a function that has `#[llvm_intrinsic("..")]` in place of a body. `constants` are the
    /// types of its const parameters.
    ///
    /// Its arrays are vectors, and it may spell the intrinsic as any supported LLVM release does.
    /// A [`Place`](crate::Place) in the report counts the intrinsic's parameters.
    ///
    /// ```
    /// # use intrinsics_core::*;
    /// # let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    /// # let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    /// // fn round<const MODE: i32>(a: [f32; 4]) -> [f32; 4];
    /// let vector = RustType::array(FloatType::F32, 4);
    /// let (name, signature) = ("llvm.x86.sse41.round.ps", RustSignature::new([vector.clone()], vector));
    /// let report = checker.check_bodiless(name, &signature, &[IntType::I32.into()], &target);
    /// assert_eq!(report.verdict, Verdict::Ok);
    /// ```
    pub fn check_bodiless(
        &self,
        link_name: &str,
        signature: &RustSignature,
        constants: &[RustType],
        target: &Target,
    ) -> Report {
        let function = Function { signature, constants };
        let own = self.check_as(&self.check_name(link_name, "", target), &function);
        if matches!(own.verdict, Verdict::Ok | Verdict::Bypass(_)) {
            return own;
        }
        let forms = self.shim_forms(link_name, target).unwrap_or_default();
        let arity = (signature.params.len(), constants.len());
        let has_arity = forms.iter().any(|form| form.arity() == arity);
        let mut others = forms.into_iter().filter_map(|form| match has_arity {
            true => form.followed.is_some().then_some(form),
            false => form.with_arity(arity),
        });
        others.find(|form| function.has_form(form)).unwrap_or(own)
    }

    fn check_as(&self, by_name: &Report, function: &Function<'_>) -> Report {
        let Report { link_name, target, .. } = by_name;
        let mut report = match function.lower(by_name) {
            Ok(signature) => self.check_lowered(link_name, &signature, target),
            Err(reason) => return self.check_name(link_name, &reason, target),
        };
        let immediates = by_name.immediates().len();
        if function.constants.len() != immediates
            && matches!(report.verdict, Verdict::Ok | Verdict::Bypass(_))
        {
            let (fitting, faults) = (report.expected.clone(), vec![Fault::Immediates(immediates)]);
            report.verdict =
                Verdict::SignatureMismatch(Mismatch { fitting, faults, ..Mismatch::default() });
        }
        report
    }
}

pub(super) struct Function<'a> {
    pub(super) signature: &'a RustSignature,
    pub(super) constants: &'a [RustType],
}

impl Function<'_> {
    fn has_form(&self, form: &Report) -> bool {
        let types = |it: &Signature| [&it.params[..], std::slice::from_ref(&it.result)].concat();
        let all_fit = |(ours, theirs): (Signature, Signature)| {
            types(&ours).iter().zip(&types(&theirs)).all(|(a, b)| fits(a, b, &form.target))
        };
        form.arity() == (self.signature.params.len(), self.constants.len())
            && self.lower(form).ok().zip(form.written_signature()).is_some_and(all_fit)
    }

    /// Its types, read as those of the intrinsic that `report` is about.
    pub(super) fn lower(&self, report: &Report) -> Result<Signature, String> {
        let (expected, target) = (report.expected.as_ref(), &report.target);
        let params =
            report.with_constants(&self.signature.params, self.constants).into_iter().enumerate();
        let params = params
            .map(|(index, ty)| lower(ty, expected.and_then(|it| it.params.get(index)), target));
        Ok(Signature {
            params: params.collect::<Result<_, _>>()?,
            result: lower(&self.signature.result, expected.map(|it| &it.result), target)?,
            variadic: self.signature.variadic,
        })
    }
}

pub(super) fn lower(
    ty: &RustType,
    expected: Option<&Type>,
    target: &Target,
) -> Result<Type, String> {
    let lowered = as_written(ty, expected, target)?;
    let usual = lowered
        .value()
        .zip(expected.and_then(Type::value))
        .and_then(|(ours, theirs)| as_usual(ours, matches!(ty, RustType::Untyped(_)), theirs));
    Ok(usual.map_or(lowered, Type::from))
}

fn as_written(ty: &RustType, expected: Option<&Type>, target: &Target) -> Result<Type, String> {
    let as_rustc = |ty: &RustType| ty.lower(target).map_err(|error| error.to_string());
    match ty {
        RustType::Array { element, length } => {
            let lane =
                as_rustc(element)?.value().filter(|it| !it.is_vector() && it.bits() != Some(1));
            lane.map_or_else(
                || as_rustc(ty),
                |lane| Ok(ValueType::vector(*length as u32, lane.element).into()),
            )
        }
        RustType::Tuple(fields) if fields.len() > 1 => {
            let field = |(index, field)| {
                lower(field, expected.and_then(|it| it.parts().get(index)), target)
            };
            fields.iter().enumerate().map(field).collect::<Result<_, _>>().map(Type::from_results)
        }
        RustType::Untyped(_) => {
            let register = as_rustc(ty)?;
            let fills = |it: &ValueType| {
                register.value().is_some_and(|register| Cast::is_filled_by(register, *it))
            };
            let filling = expected.and_then(Type::value).filter(fills);
            Ok(filling.map_or(register, |it| {
                Cast::stand_in(it).map_or(it, |(stand_in, _)| stand_in).into()
            }))
        }
        _ => as_rustc(ty),
    }
}

impl Report {
    /// A function's parameters in the intrinsic's order, with its const parameters at the immediates.
    pub fn with_constants<T>(
        &self,
        params: impl IntoIterator<Item = T>,
        constants: impl IntoIterator<Item = T>,
    ) -> Vec<T> {
        let mut params = Vec::from_iter(params);
        let mut positions = self.immediates().into_iter().map(|immediate| immediate.param);
        for constant in constants {
            params.insert(positions.next().unwrap_or(usize::MAX).min(params.len()), constant);
        }
        params
    }
}
