//! Writing shims for a user who keeps them in a file.

use anyhow::{Context, Result, anyhow, ensure};
use intrinsics_core::live::{Machine, Output};
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Checker, Report, Values};
use intrinsics_shim::make::{self, RustFunction, ShimDefinition, ShimOrder};
use intrinsics_shim::{Refusal, RefusalKind, ShimBuild, ShimModule, ShimRequest};

use super::lookup::spelled;
use super::names::link_names;
use crate::check::Check;
use crate::generators::Generators;
use crate::oracles;
use crate::session::Session;

/// What `cargo intrinsics shim` is asked to write.
pub struct Shims<'a> {
    pub names: &'a [String],
    /// The values of each immediate, in order.
    pub immediates: &'a [Values],
    pub emit: Emit,
    /// Whether to find out each shim's route, even if no Rust is written.
    pub shows_routes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emit {
    Rust,
    LlvmIr,
    Compiled(Output),
}

/// The making of one file of shims.
struct ShimWriter<'a> {
    asked: &'a Shims<'a>,
    session: &'a Session,
    checker: Checker,
    generators: Generators<'a>,
    flags: Flags,
    /// The features that the flags turn on are not in it, since they stand for the option `features`.
    build: ShimBuild,
}

/// What has been made for the file so far. Only one of the lists is filled.
#[derive(Default)]
struct MadeShims {
    link_names: Vec<String>,
    functions: Vec<String>,
    definitions: Vec<ShimDefinition>,
}

impl Shims<'_> {
    /// Makes the file for the one target and the LLVM that `check` names. A name that is refused goes
    /// to `refuse`, and the others are still written. With none left, it gives nothing.
    pub fn write(
        &self,
        check: &Check,
        mut refuse: impl FnMut(anyhow::Error),
    ) -> Result<Option<Vec<u8>>> {
        let (session, options) = (check.session(), &check.options);
        let target = session.sole_target(&options.build.targets)?;
        let (checker, flags) = (oracles::sole(&options.oracle, &session)?, options.build.flags()?);
        let features = flags.turned(true);
        if !features.is_empty()
            && let Ok(rustc) = session.rustc()
        {
            rustc.learn_features(&target, features.iter().map(String::as_str));
        }
        let build = ShimBuild {
            enabled: Vec::new(),
            ..ShimBuild::with_flags(target, checker.rustc(), &flags)
        };
        let generators = Generators::new(&options.oracle);
        let writer =
            ShimWriter { asked: self, session: &session, checker, generators, flags, build };

        let mut made = MadeShims::default();
        for name in self.names {
            let Err(error) = writer.add(name, &mut made) else { continue };
            match error.downcast::<Refusal>() {
                Ok(refusal) if refusal.kind() == RefusalKind::NoLlvm => return Err(refusal.into()),
                Ok(refusal) => refuse(explained(&refusal).context(about(name))),
                Err(error) => refuse(error.context(about(name))),
            }
        }
        if made.link_names.is_empty() {
            return Ok(None);
        }
        writer.file(&made).map(Some)
    }
}

impl ShimWriter<'_> {
    /// Makes the shim of each intrinsic that `name` stands for, unless it has been made.
    fn add(&self, name: &str, made: &mut MadeShims) -> Result<()> {
        let targets = std::slice::from_ref(&self.build.target);
        for link_name in link_names(name, targets, &self.session.events)? {
            if made.link_names.contains(&link_name) {
                continue;
            }
            let (request, form) = self.request(&link_name)?;
            let order = ShimOrder {
                request: &request,
                form: &form,
                build: &self.build,
                checker: &self.checker,
                generator: &|| self.generators.of(self.checker.llvm(), self.session),
                seeks_speed: true,
                seeks_remedy: self.asked.emit == Emit::Rust,
            };
            if self.asked.emit == Emit::Rust {
                made.functions.push(self.function(order)?);
            } else {
                made.definitions.push(self.definition(order)?);
            }
            made.link_names.push(link_name);
        }
        Ok(())
    }

    /// The request that the flags make for an intrinsic, and the form that its name means first.
    fn request(&self, link_name: &str) -> Result<(ShimRequest, Report)> {
        let form = match self.checker.shim_forms(link_name, &self.build.target) {
            Ok(mut forms) => forms.swap_remove(0),
            Err(_) => spelled(&self.checker, link_name, &self.build.target)?,
        };
        let Shims { names, immediates, .. } = self.asked;
        let (given, (parameters, needed)) = (immediates.len(), form.arity());
        ensure!(given <= needed || names.len() > 1, "it has {needed} immediates, not {given}");
        let constant = |index| (format!("IMM{index}"), immediates.get(index).cloned());
        let request = ShimRequest {
            link_name: link_name.to_owned(),
            parameters,
            constants: (0..needed).map(constant).collect(),
            features: self.flags.turned(true),
            ..ShimRequest::default()
        };
        Ok((request, form))
    }

    /// Gives the source of a shim, and tells of its route and its speed.
    fn function(&self, order: ShimOrder<'_>) -> Result<String, Refusal> {
        let RustFunction { text, why_naked, slow } = make::function(order)?;
        let (name, events) = (&order.request.link_name, &self.session.events);
        let route = match why_naked {
            Some(cause) => format!("a naked function, because {cause}"),
            None => "inline assembly".to_owned(),
        };
        events.detail("Route", &format!("`{name}` is {route}"));
        if let Some(slow) = slow {
            let (cause, features) = (slow.cause, slow.features.join(",+"));
            events.warning(&format!(
                "`{name}` is slow without `--target-feature +{features}`: {cause}"
            ));
        }
        Ok(text)
    }

    fn definition(&self, order: ShimOrder<'_>) -> Result<ShimDefinition, Refusal> {
        let (definition, name) = (make::definition(order)?, &order.request.link_name);
        if definition.plan.needs_inlining() {
            let message = format!("`{name}` is null unless its shim is inlined into the kernel");
            self.session.events.warning(&message);
        }
        // Routes are chosen while Rust is made, so `-v` makes it even if it is not written.
        if self.asked.shows_routes {
            _ = self.function(order);
        }
        Ok(definition)
    }

    fn file(&self, made: &MadeShims) -> Result<Vec<u8>> {
        let MadeShims { functions, definitions, .. } = made;
        match self.asked.emit {
            Emit::Rust => {
                let heading =
                    format!("// Generated by `cargo intrinsics shim` for {}.", self.build.target);
                Ok(format!("{heading}\n\n{}", functions.join("\n")).into_bytes())
            }
            Emit::LlvmIr => {
                Ok(self.module(definitions)?.finish(&machine(definitions)).into_bytes())
            }
            Emit::Compiled(output) => self.compile(definitions, output),
        }
    }

    fn module(&self, definitions: &[ShimDefinition]) -> Result<ShimModule> {
        let mut module = ShimModule::new(&self.build.target, self.flags.merge_functions);
        for ShimDefinition { plan, .. } in definitions {
            module.add(plan).with_context(|| about(&plan.link_name))?;
        }
        Ok(module)
    }

    fn compile(&self, definitions: &[ShimDefinition], output: Output) -> Result<Vec<u8>> {
        let generator = self.generators.of(self.checker.llvm(), self.session)?;
        let module = self.module(definitions)?;
        let refusal = match module.compile(generator.live(), &machine(definitions), output) {
            Ok(bytes) => return Ok(bytes),
            Err(refusal) if refusal.kind() == RefusalKind::NoLlvm => return Err(refusal.into()),
            Err(refusal) => refusal,
        };
        if let [only] = definitions {
            return Err(explained(&refusal).context(about(&only.plan.link_name)));
        }
        // LLVM does not say which function it failed on.
        for one in definitions.chunks(1) {
            self.compile(one, output)?;
        }
        Err(refusal.into())
    }
}

fn about(name: &str) -> String {
    format!("`{}` can't have a shim", name.escape_debug())
}

/// The refusal followed by its remedy.
fn explained(refusal: &Refusal) -> anyhow::Error {
    match &refusal.remedy {
        Some(remedy) => anyhow!("{refusal}; {}", remedy.for_command()),
        None => anyhow!("{refusal}"),
    }
}

/// One machine with the features of all definitions, of which there is at least one.
fn machine(definitions: &[ShimDefinition]) -> Machine {
    let features = definitions.iter().flat_map(|it| it.build.features.clone()).collect();
    ShimBuild { features, ..definitions[0].build.clone() }.machine()
}
