//! Links the shims of `#[llvm_intrinsic]` into a kernel for amdgpu or nvptx.
//!
//! Those targets have no stable `asm!`, so their shims travel as bitcode. Call this first in the
//! kernel's `build.rs`:
//!
//! ```no_run
//! intrinsics_build::link_shims();
//! ```

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use intrinsics_core::internal::{
    Flags, LIBRARY_VARIABLE, LINK_PREFIX, Route, SEARCH_VARIABLE, Toolchain, cargo_cfg, cases,
    choose_checker, described_target, load_library, load_llvm,
};
use intrinsics_core::live::{Output, serve_if_worker};
use intrinsics_core::{Checker, Oracle, OracleKind, Report, Target};
use intrinsics_shim::{Build, LINKED_SYMBOLS, Module, Plan, ensure_generation};
use intrinsics_source::{Cfg, Crate, Declaration, Dependency, Edition, Environment, Form};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Generates and links the shims of `src/lib.rs` and `src/main.rs`. On other targets it does nothing.
///
/// The build script is started again as the process that runs LLVM, so call this before anything
/// else. A failure is reported to cargo, and fails the build.
pub fn link_shims() {
    link_shims_of(
        ["src/lib.rs", "src/main.rs"].into_iter().filter(|root| Path::new(root).exists()),
    );
}

/// The same for the crates with these root files.
///
/// ```no_run
/// intrinsics_build::link_shims_of(["src/bin/blur.rs", "src/bin/sharpen.rs"]);
/// ```
pub fn link_shims_of(roots: impl IntoIterator<Item = impl AsRef<Path>>) {
    serve_if_worker();
    let roots: Vec<_> = roots.into_iter().map(|root| root.as_ref().to_owned()).collect();
    if let Err(error) = link(&roots) {
        println!("cargo::error=can't link the shims: {}", error.to_string().replace('\n', " "));
    }
}

fn link(roots: &[PathBuf]) -> Result<()> {
    let target = described_target(&env::var("TARGET")?, &cargo_cfg())?;
    if Route::of(&target) != Some(Route::Bitcode) {
        return Ok(());
    }
    let mut flags = Flags::default();
    let rustflags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    flags.read(rustflags.split('\x1f'));

    println!("cargo::rerun-if-env-changed={LIBRARY_VARIABLE}");
    println!("cargo::rerun-if-env-changed={SEARCH_VARIABLE}");
    let (toolchain, worker) = (Toolchain::from_environment()?, env::current_exe()?);
    let live = load_llvm(None, None, || Ok(&toolchain), |llvm| llvm.start(&worker))?;
    if let Some(own) = toolchain.llvm.filter(|own| *own < live.llvm()) {
        println!(
            "cargo::warning=a linker of LLVM {own} may not read the bitcode of LLVM {}",
            live.llvm()
        );
    }
    let version = toolchain.version;
    let load_again = move || {
        let loaded = load_library(None, None, || Ok(&toolchain), |llvm| llvm.start(&worker));
        loaded.map_err(|error| error.to_string())
    };
    let (checker, _) = choose_checker(live.llvm(), version, OracleKind::Auto, load_again)?;

    let cfg = configuration();
    let build = Build {
        cpu: flags.cpu.clone(),
        enabled: flags.turned(true),
        disabled: flags.turned(false),
        ..Build::new(target, version)
    };
    let target = &build.target;
    let mut module = Module::new(target, flags.merge_functions);
    for root in roots {
        let source = Crate::read(root, Edition::LATEST, LINK_PREFIX, Arc::new(BuildScript))?;
        source.files().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
        for plan in source.declarations().iter().flat_map(|it| plans(it, &cfg, &checker, target)) {
            let name = &plan.link_name;
            if plan.needs_inlining() && !rustflags.contains("linker-plugin-lto") {
                return Err(
                    format!("`{name}` is null unless inlined; add `-Clinker-plugin-lto`").into()
                );
            }
            // The attribute meets the same faults, and can say where they are.
            if module.add(&plan).is_ok() && build.for_plan(&plan, live.llvm()).is_ok() {
                ensure_generation(&live, &plan, &build).map_err(|it| format!("`{name}`: {it}"))?;
            }
        }
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (symbols, bitcode) = (out.join("shims.txt"), out.join("shims.bc"));
    fs::write(&symbols, module.symbols().collect::<Vec<_>>().join("\n"))?;
    let machine = build.machine();
    fs::write(&bitcode, live.compile(&module.finish(&machine), &machine, Output::Bitcode)??)?;
    println!("cargo::rustc-env={LINKED_SYMBOLS}={}", symbols.display());
    // As an argument of the linker it is out of sight of rustc's own LTO, which would crash on it.
    println!("cargo::rustc-link-arg={}", bitcode.display());
    // The linker compiles the bitcode, and rustc tells only nvptx's linker what for.
    if target.arch() == "amdgpu" {
        println!("cargo::rustc-link-arg=--plugin-opt=mcpu={}", machine.cpu);
        println!("cargo::rustc-link-arg=--plugin-opt=-mattr={}", machine.features);
        // With `-Clinker-plugin-lto`, a kernel's descriptor is exported before it exists.
        println!("cargo::rustc-link-arg=--undefined-version");
    }
    Ok(())
}

/// What cargo says of the build. The other options may hold or not.
fn configuration() -> Cfg {
    let mut cfg = Cfg::new();
    for key in ["feature", "target_arch", "target_os", "target_vendor"] {
        let values = env::var(format!("CARGO_CFG_{}", key.to_uppercase())).unwrap_or_default();
        values.split(',').fold(cfg.close(key), |cfg, value| cfg.set(key, Some(value)));
    }
    cfg
}

/// What the attribute will make shims of.
fn plans(declaration: &Declaration, cfg: &Cfg, checker: &Checker, target: &Target) -> Vec<Plan> {
    let Some(attribute) = declaration.attribute() else { return Vec::new() };
    let plan = |variant: intrinsics_source::Variant| {
        let (name, written) = (variant.link_name.value.ok()?, variant.signature.ok()?);
        let report = match declaration.form() {
            Form::Bodiless => {
                let arity = (written.parameters.len(), written.const_parameters.len());
                checker
                    .shim_forms(&name, target)
                    .ok()?
                    .into_iter()
                    .filter(|it| it.arity() == arity)
                    .collect()
            }
            _ if cases(checker, &name, None, target).iter().any(|it| it.report.needs_shim()) => {
                vec![checker.spelled_instance(&name, target).ok()?]
            }
            _ => return None,
        };
        let plan = |report: Report| {
            let mut plan = Plan::new(&report, report.declared.as_ref()?).ok()?;
            for (immediate, constant) in plan.immediates.iter_mut().zip(&written.const_parameters) {
                if let Some(values) = attribute.values_of(&constant.name) {
                    immediate.values = Some(values.clone());
                }
            }
            Some(plan)
        };
        // The attribute tells forms of one arity apart by their types. The linker drops the others.
        Some(Vec::from_iter(report.into_iter().filter_map(plan)))
    };
    declaration.resolve(cfg).into_iter().filter_map(plan).flatten().collect()
}

struct BuildScript;

impl Environment for BuildScript {
    fn variable(&self, name: &str) -> Option<String> {
        env::var(name).ok()
    }

    fn dependency(&self, _: &str) -> std::result::Result<Dependency, String> {
        Err("a build script does not see the crate's dependencies".to_owned())
    }
}
