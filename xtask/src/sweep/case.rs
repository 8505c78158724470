//! What the harness needs to try one shim: the shim among traps, its callers and the direct call.

use std::sync::Arc;

use anyhow::{Context, Result};
use fastrand::Rng;
use intrinsics_core::attribute::AttributeOptions;
use intrinsics_core::live::Output;
use intrinsics_core::{Checker, Signature, Type, ValueType, Values, architectures};
use intrinsics_shim::make::{self, ShimDefinition, ShimOrder};
use intrinsics_shim::{AssemblyShim, Reason, Refusal, ShimBuild, ShimRequest};

use super::bodies::Body;
use super::caller::{Caller, ShimCall};
use super::maker::{Maker, Selected};
use super::processor::RunningProcessor;
use super::{instrument, reference};

pub(super) struct SweepCase {
    /// Its modules are called `case{number}`, and its direct call `direct{number}`.
    pub(super) number: usize,
    pub(super) is_inline: bool,
    /// Its module in the harness, with the shim among traps and the constant `CASE`.
    pub(super) watched: String,
    /// Its module in the crates `debug` and `release`, with the shim as it is.
    pub(super) callers: String,
    /// The object file of the direct call.
    pub(super) direct: Vec<u8>,
}

/// Why a function of IR has no case.
pub(super) enum NoCase {
    /// The shim is refused with this reason, or LLVM can't compile even the direct call.
    Excused(String),
    /// LLVM compiles the direct call, but making the shim ends in this error.
    Failed(Refusal),
}

pub(super) struct CaseMaker<'a> {
    pub(super) maker: &'a Maker,
    pub(super) processor: &'a RunningProcessor,
    pub(super) number: usize,
    /// Chooses the caller.
    pub(super) rng: Rng,
}

impl CaseMaker<'_> {
    /// `None` if there is no shim, or if this processor lacks its features.
    pub(super) fn instance(mut self, name: &str, feature: &str) -> Result<Option<SweepCase>> {
        let maker = self.maker;
        let Ok(Some((plan, signature))) = maker.plan(name) else { return Ok(None) };
        // As for a user: the features that are given or inferred, and else all that there are.
        let given = feature.split_terminator(',').map(str::to_owned).collect();
        let builds = [given, self.processor.features.clone()].map(|it| maker.build(None, it));
        let builds: Vec<ShimBuild> =
            builds.iter().filter_map(|it| it.for_plan(&plan, maker.table.major()).ok()).collect();
        let Some(selected) = maker.select(&plan, &builds) else { return Ok(None) };
        let Ok(shim) = maker.generator.shim(&selected.plan, &selected.build) else {
            return Ok(None);
        };
        if plan.diverges() || !self.processor.may_run(&shim.features) {
            return Ok(None);
        }
        let link_name = &selected.plan.link_name;
        let direct = reference::function(&self.symbol(), link_name, &selected, &signature);
        let Some(direct) = direct else { return Ok(None) };
        let direct = reference::declaration(link_name, &signature) + &direct;
        let Ok(direct) = self.compile(&direct, &selected.build, &shim.features) else {
            return Ok(None);
        };
        let (call, caller) = self.caller(&selected, &signature, &shim);
        self.case(&selected, &signature, &shim, (&call, &caller), direct).map(Some)
    }

    pub(super) fn function(mut self, body: &Body) -> Result<Result<SweepCase, NoCase>> {
        let (selected, signature) = self.select(body)?;
        // The text is compiled as it is, without being optimised and without what it claims.
        let direct = reference::function(&self.symbol(), "random", &selected, &signature);
        let direct = body.definition() + &direct.context("a type has no slot")?;
        let direct = match self.compile(&direct, &selected.build, &[]) {
            Ok(direct) => direct,
            Err(error) => {
                return Ok(Err(NoCase::Excused(format!("in the direct call, {error}"))));
            }
        };
        let shim = match self.maker.generator.shim(&selected.plan, &selected.build) {
            Ok(shim) => shim,
            Err(error) if matches!(error.reason, Reason::Unsupported(_)) => {
                return Ok(Err(NoCase::Excused(error.to_string())));
            }
            Err(error) => return Ok(Err(NoCase::Failed(error))),
        };
        let (call, mut caller) = self.caller(&selected, &signature, &shim);
        if self.rng.u8(..3) == 0 {
            caller.share_arguments(&mut self.rng, &call);
        }
        self.case(&selected, &signature, &shim, (&call, &caller), direct).map(Ok)
    }

    fn symbol(&self) -> String {
        format!("direct{}", self.number)
    }

    fn select(&self, body: &Body) -> Result<(Selected, Signature)> {
        let (maker, mut options) = (self.maker, AttributeOptions::default());
        options.ir = Some(body.text());
        options.ranges.push(("N".to_owned(), Values::from(body.constant..=body.constant)));
        let features = Vec::from_iter(body.features.iter().map(|it| (*it).to_owned()));
        let request = ShimRequest::new("@random", 0, ["N".to_owned()], &options, &features);
        let checker = Checker::new(maker.table, maker.rustc);
        let form = request.forms(&checker, &maker.target)?.swap_remove(0);
        let ShimDefinition { plan, build } = make::definition(ShimOrder {
            request: &request,
            form: &form,
            build: &maker.build(None, Vec::new()),
            checker: &checker,
            generator: &|| Ok(Arc::clone(&maker.generator)),
            seeks_speed: false,
            seeks_remedy: false,
        })?;
        let signature = form.declared.context("it has no signature")?;
        Ok((Selected { plan, build, choice: vec![body.constant] }, signature))
    }

    /// The object file of a direct call, with the build's features and `more`.
    fn compile(&self, ir: &str, build: &ShimBuild, more: &[String]) -> Result<Vec<u8>, Reason> {
        let machine = self.maker.build(None, [&build.features, more].concat()).machine();
        let ir = format!("target triple = \"{}\"\n{ir}", machine.triple);
        let object = self.maker.generator.live().compile(&ir, &machine, Output::Object)?;
        object.map_err(Reason::llvm)
    }

    fn caller(
        &mut self,
        selected: &Selected,
        signature: &Signature,
        shim: &AssemblyShim,
    ) -> (ShimCall, Caller) {
        let call = ShimCall {
            path: selected.instance("shim"),
            params: reference::variables(selected, signature),
            results: selected.plan.results.len(),
        };
        let caller =
            Caller::random(&mut self.rng, &call, &shim.features, self.maker, self.processor);
        (call, caller)
    }

    fn case(
        &self,
        selected: &Selected,
        signature: &Signature,
        shim: &AssemblyShim,
        (call, caller): (&ShimCall, &Caller),
        direct: Vec<u8>,
    ) -> Result<SweepCase> {
        let (arch, number, name) = (self.maker.arch, self.number, &selected.plan.link_name);
        let function = shim.function("shim")?;
        let mut callers = function.clone() + &caller.function(call);
        let mut routes = vec![("Inlined", "inlined")];
        if arch.has_upper_halves && !has_wide_vector(signature) {
            callers += &call.through_pointer();
            routes.push(("ThroughPointer", "through_pointer"));
        }
        let routes = routes.iter().flat_map(|(route, function)| {
            ["debug", "release"]
                .map(|it| format!("{route}({it:?}, {it}::case{number}::{function})"))
        });
        let watched = format!(
            "{}{}unsafe extern \"C\" {{ fn {symbol}(from: *mut u8, to: *mut u8); }}\n{}\
             pub const CASE: HarnessCase = HarnessCase {{ may_wait: {}, is_generic: {}, params: &[{}], sources: &{:?}, \
             direct: Direct(watched), routes: &[Watched(call), {}] }};\n",
            instrument::instrumented(&function, arch)?,
            call.plain("call", &call.path),
            instrument::watched("\"C\" fn watched(_: *mut u8, _: *mut u8)", &self.symbol(), arch),
            name.contains("wait"),
            name.starts_with("llvm.") && architectures(name).is_none(),
            Vec::from_iter(call.params.iter().copied().map(reference::lanes)).join(", "),
            caller.sources,
            Vec::from_iter(routes).join(", "),
            symbol = self.symbol(),
        );
        Ok(SweepCase { number, is_inline: shim.is_inline(), watched, callers, direct })
    }
}

/// Whether a parameter or a result may be a vector of over 128 bits.
fn has_wide_vector(signature: &Signature) -> bool {
    let is_wide = |ty: ValueType| match ty.bits() {
        Some(bits) => bits > 128,
        None => ty.is_vector(),
    };
    signature.params.iter().chain(signature.result.parts()).filter_map(Type::value).any(is_wide)
}
