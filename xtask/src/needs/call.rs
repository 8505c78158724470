//! A module that makes one call.

use intrinsics_core::live::{Live, Machine, Output};
use intrinsics_core::overload::instantiate;
use intrinsics_core::{demangle, mangle};
use intrinsics_db::{Definition, Immediate, Scalar, Signature, Table, Type};
use intrinsics_llvm::{CompileJob, Pipeline};

/// One of these is a valid value of nearly every immediate.
const GUESSES: [i64; 5] = [0, 4, 1, 2, 16];

#[derive(Clone)]
pub(crate) struct ProbedCall {
    pub(crate) link_name: String,
    pub(crate) signature: Signature,
    pub(crate) immediates: Vec<Immediate>,
    /// The value of each argument that is a constant.
    pub(crate) constants: Vec<Option<i64>>,
}

impl ProbedCall {
    pub(crate) fn new(table: Table, intrinsic: Definition, slots: &[Type]) -> Option<Self> {
        let signature = instantiate(&intrinsic.pattern(), slots)?;
        Some(Self {
            link_name: mangle(intrinsic.name(), slots),
            constants: vec![None; signature.params.len()],
            immediates: table.properties(intrinsic.name())?.immediates,
            signature,
        })
    }

    /// The call of the instance that a link name spells.
    pub(crate) fn named(table: Table, link_name: &str) -> Option<Self> {
        let intrinsic = table.lookup(link_name)?;
        Self::new(table, intrinsic, &demangle(&link_name[intrinsic.name().len()..])?)
    }

    /// The call with each guess at its immediates. Last, every integer is a constant, since some
    /// back ends want one where the definition doesn't say so.
    pub(crate) fn guesses(&self) -> Vec<Self> {
        let guess = |value: i64, everywhere: bool| {
            let constants = self.signature.params.iter().enumerate().map(|(param, ty)| {
                let immediate = self.immediates.iter().find(|it| it.param == param);
                let is_integer = [32, 64].iter().any(|&bits| *ty == Scalar::Int(bits).into());
                match immediate.map(|it| &it.range) {
                    Some(Some(range)) if !range.contains(&value) => Some(*range.start()),
                    Some(_) if *ty == Scalar::Int(1).into() => Some(value & 1),
                    Some(_) => Some(value),
                    None => (everywhere && is_integer).then_some(value),
                }
            });
            Self { constants: constants.collect(), ..self.clone() }
        };
        let mut calls = Vec::from(GUESSES.map(|value| guess(value, false)));
        calls.push(guess(1, true));
        calls.dedup_by(|a, b| a.constants == b.constants);
        calls
    }

    /// Values go through memory, so that no calling convention adds needs of its own.
    pub(crate) fn ir(&self) -> String {
        let Self { link_name, signature: Signature { result, params, .. }, .. } = self;
        let (mut body, mut arguments) = (String::new(), Vec::new());
        for (index, (ty, constant)) in params.iter().zip(&self.constants).enumerate() {
            if let Some(value) = constant {
                arguments.push(format!("{ty} {value}"));
            } else {
                body += &format!("%a{index} = load volatile {ty}, ptr %p, align 64\n");
                arguments.push(format!("{ty} %a{index}"));
            }
        }
        let call = format!("call {result} @{link_name}({})\n", arguments.join(", "));
        body += &match result {
            Type::Void => call,
            _ => format!("%r = {call}"),
        };
        for (index, ty) in result.parts().iter().enumerate() {
            let mut value = "%r".to_owned();
            if ty != result {
                value = format!("%r{index}");
                body += &format!("{value} = extractvalue {result} %r, {index}\n");
            }
            body += &format!("store volatile {ty} {value}, ptr %p, align 64\n");
        }
        let params: Vec<_> = params.iter().map(Type::to_string).collect();
        let declaration = format!("declare {result} @{link_name}({})", params.join(", "));
        format!("{declaration}\ndefine void @f(ptr %p) nounwind {{\n{body}ret void\n}}\n")
    }
}

/// A module that any valid machine compiles.
pub(crate) const EMPTY: &str = "define void @f() nounwind {\nret void\n}\n";

pub(crate) struct Bench(pub(crate) Live);

impl Bench {
    pub(crate) fn output(&self, ir: &str, machine: &Machine, output: Output) -> Option<Vec<u8>> {
        let ir = format!("target triple = \"{}\"\n{ir}", machine.triple);
        self.0.compiler().try_compile(CompileJob::new(&ir, machine, output)).ok()?.ok()
    }

    /// Whether the code generators of a release build and of a debug build both make an object file.
    pub(crate) fn always_compiles(&self, ir: &str, machine: &Machine) -> bool {
        let ir = format!("target triple = \"{}\"\n{ir}", machine.triple);
        [Pipeline::Verified, Pipeline::Debug].into_iter().all(|pipeline| {
            let job = CompileJob { pipeline, ..CompileJob::new(&ir, machine, Output::Object) };
            self.0.compiler().try_compile(job).is_ok_and(|code| code.is_ok())
        })
    }

    pub(crate) fn compiles(&self, ir: &str, machine: &Machine) -> bool {
        self.output(ir, machine, Output::Assembly).is_some()
    }

    /// The call with immediates that the machine takes.
    pub(crate) fn settle(&self, call: &ProbedCall, machine: &Machine) -> Option<ProbedCall> {
        call.guesses().into_iter().find(|call| self.compiles(&call.ir(), machine))
    }
}

pub(crate) fn machine(triple: &str, cpu: &str, features: &str) -> Machine {
    Machine { triple: triple.into(), cpu: cpu.into(), features: features.into() }
}
