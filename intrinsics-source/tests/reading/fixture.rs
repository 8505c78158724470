//! Crates on disk, and a terse notation for what is found in them.

use intrinsics_core::{Repr, ReprKind, RustType};
use intrinsics_source::*;
use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

/// A root `lib.rs`, with each dependency in `deps/NAME.rs` and `OUT_DIR` in `out`. A file named
/// `lone` makes the edition a guess.
pub(crate) struct Fixture {
    folder: TempDir,
    pub(crate) edition: Edition,
    pub(crate) asked: Arc<Mutex<Vec<String>>>,
    pub(crate) outside: HashMap<String, PathBuf>,
}

#[derive(Clone)]
struct Folder {
    path: PathBuf,
    asked: Arc<Mutex<Vec<String>>>,
    outside: HashMap<String, PathBuf>,
}

impl Environment for Folder {
    fn variable(&self, name: &str) -> Option<String> {
        (name == "OUT_DIR").then(|| self.path.join("out").display().to_string())
    }

    fn is_edition_known(&self) -> bool {
        !self.path.join("lone").exists()
    }

    fn dependency(&self, name: &str) -> Result<Dependency, DependencyError> {
        self.asked.lock().unwrap().push(name.to_owned());
        let root =
            self.outside.get(name).cloned().unwrap_or(self.path.join(format!("deps/{name}.rs")));
        let found = root.exists().then(|| {
            Dependency::new(root, Edition::E2021, vec!["on".into()], Arc::new(self.clone()))
        });
        found.ok_or("no such package".into())
    }
}

impl Fixture {
    pub(crate) fn new(root: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::Builder::new().prefix("crate à ").tempdir().unwrap();
        Self { folder, edition: Edition::E2024, asked: Arc::default(), outside: HashMap::new() }
            .file("lib.rs", root)
    }

    pub(crate) fn file(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub(crate) fn try_read(&self) -> Result<CrateSource, ReadError> {
        let path = self.folder.path();
        let environment = Folder {
            path: path.to_owned(),
            asked: self.asked.clone(),
            outside: self.outside.clone(),
        };
        CrateSource::read(&path.join("lib.rs"), self.edition, "llvm.", Arc::new(environment))
    }

    pub(crate) fn read(&self) -> CrateSource {
        self.try_read().unwrap()
    }

    /// Every variant of every declaration on `arch`.
    pub(crate) fn on(&self, arch: &str) -> Vec<String> {
        let cfg = target(arch);
        self.read()
            .declarations()
            .iter()
            .flat_map(|declaration| declaration.resolve(&cfg))
            .map(|variant| describe(&variant))
            .collect()
    }

    pub(crate) fn found(&self) -> Vec<String> {
        self.on("x86_64")
    }
}

pub(crate) fn found(source: &str) -> Vec<String> {
    Fixture::new(source).found()
}

/// A block that declares `llvm.f` with one parameter of each type.
pub(crate) fn declare(types: &[&str]) -> String {
    let parameters: Vec<_> = types.iter().map(|ty| format!("_: {ty}")).collect();
    format!("extern {{ #[link_name = \"llvm.f\"] fn f({}); }}", parameters.join(", "))
}

/// Reads `items` beside `f` and `g`, which take an `i32` and a `u8`.
pub(crate) fn calling(items: &str) -> CrateSource {
    let declarations = r#"unsafe extern "C" {
        #[link_name = "llvm.f"] fn f(a: i32);
        #[link_name = "llvm.g"] fn g(a: u8);
    }"#;
    Fixture::new(format!("{declarations} {items}")).read()
}

/// Asserts what each type resolves to after `items`.
#[track_caller]
pub(crate) fn assert_types(items: &str, cases: &[(&str, &str)]) {
    let blocks: String = cases.iter().map(|(ty, _)| declare(&[ty])).collect();
    let expected: Vec<_> = cases.iter().map(|(_, meaning)| format!("llvm.f({meaning})")).collect();
    assert_eq!(found(&format!("{items}\n{blocks}")), expected);
}

pub(crate) fn target(arch: &str) -> Cfg {
    let mut cfg = Cfg::new();
    cfg.set("target_arch", Some(arch)).set("target_os", Some("linux"));
    cfg.set("target_pointer_width", Some(if arch.contains("64") { "64" } else { "32" }));
    cfg.set("target_family", Some(if arch.starts_with("wasm") { "wasm" } else { "unix" }));
    for key in [
        "target_arch",
        "target_os",
        "target_pointer_width",
        "target_family",
        "target_vendor",
        "windows",
    ] {
        cfg.close(key);
    }
    cfg
}

pub(crate) fn describe(variant: &Variant) -> String {
    let (name, signature) = match (&variant.link_name.value, &variant.signature) {
        (Ok(name), Ok(signature)) => (name, signature),
        (Err(reason), _) | (_, Err(reason)) => return format!("? {}", reason.name),
    };
    let ty = |parameter: &Parameter| {
        parameter.ty.as_ref().map_or_else(|reason| format!("{:?}", reason.kind), notation)
    };
    let parameters: Vec<_> = signature
        .parameters
        .iter()
        .map(ty)
        .chain(signature.variadic.then(|| "...".into()))
        .collect();
    let output = Some(ty(&signature.output))
        .filter(|output| output != "()")
        .map(|output| format!(" -> {output}"));
    format!("{name}({}){}", parameters.join(", "), output.unwrap_or_default())
}

fn notation(ty: &RustType) -> String {
    let list = |types: &[RustType]| types.iter().map(notation).collect::<Vec<_>>().join(", ");
    match ty {
        RustType::Int(int) => format!("{int:?}").to_lowercase(),
        RustType::NonZero(int) => format!("nonzero {int:?}").to_lowercase(),
        RustType::Float(float) => format!("{float:?}").to_lowercase(),
        RustType::Pointer { pointee, nullable } => {
            format!("{}{pointee:?}", if *nullable { "*" } else { "&" })
        }
        RustType::FnPointer => "&fn".to_owned(),
        RustType::Option(inner) => format!("option {}", notation(inner)),
        RustType::UnsafeCell(inner) => format!("cell {}", notation(inner)),
        RustType::Tuple(fields) => format!("({})", list(fields)),
        RustType::Array { element, length } => format!("[{}; {length}]", notation(element)),
        RustType::Struct { fields, repr } => format!("{}{{{}}}", hints(repr), list(fields)),
        RustType::Union { fields, repr } => format!("{}union{{{}}}", hints(repr), list(fields)),
        RustType::Untyped(vector) => notation(vector),
        RustType::Simd { element, lanes, packed } => {
            format!("{}<{lanes} x {}>", if *packed { "packed " } else { "" }, notation(element))
        }
        RustType::Scalable { element, lanes } => {
            format!("<vscale x {lanes} x {}>", notation(element))
        }
        RustType::ScalableTuple(fields) => format!("scalable({})", list(fields)),
        RustType::Enum { discriminants, repr } => format!("{repr:?} enum{discriminants:?}"),
        other => format!("{other:?}").to_lowercase(),
    }
}

fn hints(repr: &Repr) -> String {
    let hints = [
        (repr.kind == ReprKind::C).then(|| "C".to_owned()),
        (repr.kind == ReprKind::Transparent).then(|| "transparent".to_owned()),
        repr.packed.map(|bytes| format!("packed{bytes}")),
        repr.align.map(|bytes| format!("align{bytes}")),
    ];
    hints.into_iter().flatten().map(|hint| hint + " ").collect()
}
