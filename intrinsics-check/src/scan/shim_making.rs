//! Making a declaration's shim, to learn whether the attribute can.

use intrinsics_core::{Checker, OracleKind};
use intrinsics_shim::make::{self, ShimOrder};
use intrinsics_shim::{
    Reason, Refusal, RefusalKind, ShimBuild, ShimRequest, WholeBuild, features_to_state,
};
use intrinsics_source::{Declaration, Variant};

use super::platforms::{Platform, Platforms};
use crate::generators::Generators;

/// One variant of a declaration, under one LLVM.
#[derive(Clone, Copy)]
pub(super) struct ShimMaker<'a> {
    pub(super) declaration: &'a Declaration,
    pub(super) variant: &'a Variant,
    pub(super) checker: &'a Checker,
    pub(super) platforms: &'a Platforms<'a>,
    pub(super) generators: &'a Generators<'a>,
}

impl ShimMaker<'_> {
    /// Makes the shim as the attribute would.
    pub(super) fn make(
        &self,
        request: &ShimRequest,
        platform: Platform<'_>,
    ) -> Result<(), Refusal> {
        let (Platform { target, flags, .. }, checker) = (platform, self.checker);
        let session = self.platforms.session;
        session.learn_features(target, request.features.iter().map(String::as_str));
        let generator = || match self.generators.options.kind {
            OracleKind::Tables => {
                Err(Reason::NoLlvm("`--oracle tables` runs no trials".to_owned()))
            }
            _ => self.generators.of(checker.llvm(), session),
        };
        let widths = self.declaration.widths(self.variant, target);
        let code = make::code(ShimOrder {
            request,
            form: &request.fitting_forms(&widths, checker, target)?[0],
            build: &ShimBuild::with_flags(target.clone(), checker.rustc(), flags),
            checker,
            generator: &generator,
            seeks_speed: false,
            seeks_remedy: true,
        })?;
        // A GPU's code can be had without LLVM, but then nothing has verified the IR.
        generator()?;
        if !request.detects {
            let whole = WholeBuild::new(target.clone(), checker.rustc(), &[], flags.clone());
            let is_safe = !self.declaration.is_unsafe();
            features_to_state(&code.features, &[], is_safe, &whole, checker)?;
        }

        Ok(())
    }
}

/// Whether the function's body runs after this refusal, which is then no error.
pub(super) fn falls_back_after(declaration: &Declaration, refusal: &Refusal) -> bool {
    declaration.has_fallback() && refusal.kind() == RefusalKind::Unsupported
}
