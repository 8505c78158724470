//! One corpus through the attribute and through the command, which must agree.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use intrinsics_core::overload::instantiate;
use intrinsics_core::{Pattern, Speller, Table, Target, Type, ValueType, mangle};
use intrinsics_db::{NEWEST, Scalar, Upgrade};

use crate::support::{Finding, GATES, Source};

const LEAVES: [&str; 14] = [
    "bool",
    "u8",
    "i16",
    "u32",
    "char",
    "u64",
    "usize",
    "u128",
    "f32",
    "f64",
    "*mut u8",
    "&'static [u8]",
    "Option<&'static u8>",
    "()",
];

/// One declaration a line, after a first line of definitions.
struct Corpus {
    random: Rng,
    definitions: BTreeSet<String>,
    declarations: Vec<String>,
}

impl Corpus {
    fn new() -> Self {
        Self { random: Rng::with_seed(3), definitions: BTreeSet::new(), declarations: Vec::new() }
    }

    fn declare(&mut self, link_name: &str, mut types: Vec<String>) {
        let result = types.pop().unwrap_or_else(|| "()".to_owned());
        let params: String = types.iter().map(|ty| format!("_: {ty}, ")).collect();
        let name = self.declarations.len();
        self.declarations
            .push(format!("#[link_name = {link_name:?}] pub fn f{name}({params}) -> {result};"));
    }

    /// Declares an instance, often with a slip in its name or its types.
    fn add_instance(&mut self, name: &str, pattern: &Pattern) -> Option<()> {
        let elements = [
            Scalar::Int(16),
            Scalar::Int(32),
            Scalar::Int(64),
            Scalar::Float,
            Scalar::BFloat,
            Scalar::Ptr(0),
        ];
        let random = &mut self.random;
        let mut slot = |_| {
            let element = random.choice(elements).unwrap();
            Type::from(if random.bool() {
                ValueType::vector(4, element)
            } else {
                ValueType::scalar(element)
            })
        };
        let mut attempts = (0..30).map(|_| (0..pattern.slots()).map(&mut slot).collect::<Vec<_>>());
        let (signature, slots) =
            attempts.find_map(|slots| Some((instantiate(pattern, &slots)?, slots)))?;
        let target = Target::builtin("x86_64-unknown-linux-gnu")?;
        let mut speller = Speller::new(&target);
        let mut spell =
            |ty: &Type| if *ty == Type::Void { Some("()".to_owned()) } else { speller.spell(ty) };
        let mut types: Vec<_> = signature
            .params
            .iter()
            .chain([&signature.result])
            .map(&mut spell)
            .collect::<Option<_>>()?;
        let text = types.concat() + &speller.definitions().concat();
        if ["f16", "f128", "scalable"].iter().any(|unstable| text.contains(unstable)) {
            return None;
        }
        self.definitions.extend(speller.definitions().iter().cloned());
        let mut link_name = mangle(name, &slots);
        let position = self.random.usize(..types.len());
        match self.random.u8(..10) {
            0 => link_name = name.to_owned(),
            1 => link_name += ".i8",
            2 => _ = link_name.pop(),
            3 => _ = types.remove(position),
            4 => types[position] = self.ty(1),
            5 => types.swap(0, position),
            _ => {}
        }
        self.declare(&link_name, types);
        Some(())
    }

    fn ty(&mut self, depth: u8) -> String {
        let kind = if depth == 0 { 0 } else { self.random.u8(..9) };
        let count = self.random.usize(1..4);
        let mut fields = |count| (0..count).map(|_| self.ty(depth - 1) + ", ").collect::<String>();
        let (repr, body) = match kind {
            0 | 1 => return self.random.choice(LEAVES).unwrap().to_owned(),
            2 => return format!("({})", fields(count)),
            3 => {
                let wrapper = ["mem::MaybeUninit", "cell::Cell", "cell::UnsafeCell"][count - 1];
                return format!("core::{wrapper}<{}>", fields(1));
            }
            4 => return format!("[{}; {count}]", self.ty(depth - 1)),
            5 => ("transparent", fields(1)),
            6 => ("simd", format!("[f32; {}]", count + 1)),
            7 => {
                let (int, last) =
                    (self.random.choice(["u8", "i8", "u32", "C"]).unwrap(), count.min(2));
                self.definitions
                    .insert(format!("#[repr({int})] enum E{int}{last} {{ A, B = {last} }}"));
                return format!("E{int}{last}");
            }
            _ => {
                let body = fields(count);
                (self.random.choice(["C", "C, packed", "packed", "C, packed(2)"]).unwrap(), body)
            }
        };
        let name = format!("S{}", self.definitions.len());
        self.definitions.insert(format!("#[repr({repr})] struct {name}({body});"));
        name
    }

    fn source(&self) -> Source {
        let derived: String = self
            .definitions
            .iter()
            .map(|it| format!("#[derive(llvm_intrinsics::LlvmType)] {it} "))
            .collect();
        Source::new(&format!(
            "{GATES} #![allow(dead_code, private_interfaces, non_camel_case_types)] {derived} \
             #[llvm_intrinsics::llvm_intrinsic] unsafe extern \"unadjusted\" {{\n{}\n}}",
            self.declarations.join("\n")
        ))
    }

    /// Requires both to give each line the same `summary`, and gives the command's findings.
    fn compare(&self, summary: impl Fn(&Finding) -> String) -> Vec<Finding> {
        let source = self.source();
        let (compiler, command) = (source.compiler_findings(), source.command_findings(&[]));
        let by_line = |findings: &[Finding]| -> BTreeMap<_, _> {
            // Only the attribute finds out whether LLVM can compile a shim.
            let verdicts = findings.iter().filter(|it| it.lint != "unsupported_bypass");
            verdicts.map(|finding| (finding.line, summary(finding))).collect()
        };
        let (ours, theirs) = (by_line(&compiler), by_line(&command));
        let lines =
            (1..self.declarations.len() + 3).filter(|line| ours.get(line) != theirs.get(line));
        let show = |line| {
            let texts = compiler
                .iter()
                .chain(&command)
                .filter(|it| it.line == line)
                .map(|it| it.text.as_str());
            texts.collect::<String>()
        };
        let differences: Vec<_> = lines.map(show).collect();
        assert!(
            differences.is_empty(),
            "{} differ:\n{}",
            differences.len(),
            differences[..differences.len().min(6)].join("=====\n")
        );
        command
    }
}

#[test]
fn the_attribute_and_the_command_give_the_same_verdicts() {
    let mut corpus = Corpus::new();
    let current = Table::nearest(NEWEST).intrinsics().map(|it| (it.name(), it.pattern()));
    let mut all: Vec<_> = current.chain(Upgrade::all().map(|it| (it.name, it.old))).collect();
    // Some intrinsics of other architectures are enough.
    all.retain(|(name, _)| {
        intrinsics_core::architectures(name).is_none_or(|it| it.contains(&std::env::consts::ARCH))
            || name.ends_with("crc32b")
    });
    for (name, pattern) in &all {
        if pattern.slots() > 0 || name.ends_with("crc32b") || corpus.random.u8(..4) == 0 {
            corpus.add_instance(name, pattern);
        }
    }
    let findings = corpus.compare(|finding| format!("{} {}", finding.level, finding.lint));
    let lints: BTreeSet<_> = findings.iter().map(|finding| finding.lint.as_str()).collect();
    for lint in [
        "wrong_arch",
        "noncanonical_name",
        "deprecated_intrinsic",
        "signature_mismatch",
        "unknown_intrinsic",
    ] {
        assert!(lints.contains(lint), "the corpus has no {lint}");
    }
    assert!(
        corpus.declarations.len() > findings.len() + 200,
        "the corpus has few right declarations"
    );
}

#[test]
fn the_attribute_and_the_command_lower_types_alike() {
    let mut corpus = Corpus::new();
    for _ in 0..400 {
        let types = vec![corpus.ty(2), corpus.ty(1), "f32".to_owned()];
        corpus.declare("llvm.trap", types);
    }
    // The attribute does not show which structs are packed.
    let declared = |finding: &Finding| {
        let signature =
            finding.text.split("declared `").nth(1).and_then(|rest| rest.split('`').next());
        signature.unwrap_or(&finding.text).replace("<{", "{").replace("}>", "}")
    };
    assert_eq!(corpus.compare(declared).len(), 400);
}
