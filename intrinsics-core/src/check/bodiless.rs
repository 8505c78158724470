//! Checking a function without a body, whose types are read as those of the intrinsic.

use super::Checker;
use super::function_types::lower_function;
use crate::bypass::fits;
use crate::{Fault, Report, RustSignature, RustType, Target};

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
        let own = self.check_in_own_form(link_name, signature, constants, target);
        if own.verdict.fits() {
            return own;
        }
        let mut forms = self.shim_forms(link_name, target).unwrap_or_default();
        let arity = (signature.params.len(), constants.len());
        if forms.iter().any(|form| form.arity() == arity) {
            // This release's own form has just been tried.
            forms.retain(|form| form.followed.is_some());
        } else {
            forms = forms.iter().filter_map(|form| form.with_arity(arity)).collect();
        }
        forms
            .into_iter()
            .find(|form| form.arity() == arity && has_types_of(form, signature, constants))
            .unwrap_or(own)
    }

    /// Checks a function against the intrinsic as this release has it, with a const parameter for each
    /// immediate and for nothing else.
    fn check_in_own_form(
        &self,
        link_name: &str,
        signature: &RustSignature,
        constants: &[RustType],
        target: &Target,
    ) -> Report {
        let mut by_name = self.check_name(link_name, "its types are not lowered yet", target);
        // A retired name has no signature of today's, so `__m128i` stands for the types of its old one.
        if by_name.expected.is_none() {
            by_name.expected =
                self.spelled_instance(link_name, target).ok().and_then(|it| it.declared);
        }
        let mut report = match lower_function(signature, constants, &by_name) {
            Ok(lowered) => self.check_lowered(link_name, &lowered, target),
            Err(error) => return self.check_name(link_name, &error.to_string(), target),
        };
        let immediates = by_name.immediates().len();
        if report.verdict.fits() && constants.len() != immediates {
            report.verdict = report.mismatch(vec![Fault::Immediates(immediates)]);
        }
        report
    }
}

/// Whether each type of a function is the one that `form` has there, or stands in for it.
fn has_types_of(form: &Report, signature: &RustSignature, constants: &[RustType]) -> bool {
    let (Ok(ours), Some(theirs)) =
        (lower_function(signature, constants, form), form.written_signature())
    else {
        return false;
    };
    let mut pairs = ours.params.iter().zip(&theirs.params).chain([(&ours.result, &theirs.result)]);
    pairs.all(|(ours, theirs)| fits(ours, theirs, &form.target))
}
