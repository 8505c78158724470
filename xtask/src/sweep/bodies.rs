//! Random functions of IR, with loops, branches, masks and memory, and with no undefined behaviour.

use std::fmt::Write;

use fastrand::Rng;
use intrinsics_core::{Scalar, ValueType, mangle};

const OPERATIONS: [&str; 6] = ["add", "sub", "mul", "and", "or", "xor"];
const BINARY: [&str; 6] = ["smin", "umax", "sadd.sat", "usub.sat", "smax", "uadd.sat"];
const UNARY: [&str; 2] = ["ctpop", "bitreverse"];
const COMPARISONS: [&str; 4] = ["eq", "slt", "ugt", "sge"];

/// Some bodies claim these, whatever they do.
const CLAIMS: [&str; 4] = ["", "", "memory(none) willreturn", "readonly nounwind"];

struct Writer<'a> {
    rng: &'a mut Rng,
    text: String,
    count: usize,
    /// Those that every later block can use.
    values: Vec<(ValueType, String)>,
    block: String,
    /// The vector types of this function.
    vectors: [ValueType; 2],
    /// Whether it has a pointer, `%p`, to load and store through.
    has_memory: bool,
}

/// `widest` is that of a vector, in bits. The text uses the const parameter `N`, which is 1 to 7.
pub(super) fn random(rng: &mut Rng, widest: u32) -> String {
    let mut vector = || {
        let (lane, bits) = (8 << rng.u32(..4), if rng.bool() { widest } else { 128 });
        ValueType::vector(bits / lane, Scalar::Int(lane))
    };
    let vectors = [vector(), vector()];
    let scalars = [32, 64].map(|bits| ValueType::scalar(Scalar::Int(bits)));
    let types = [&vectors[..], &scalars].concat();
    let more = Vec::from_iter((0..rng.usize(..3)).map(|_| types[rng.usize(..4)]));
    let params = [&[vectors[0], scalars[0]], &more[..]].concat();
    let values =
        Vec::from_iter(params.iter().enumerate().map(|(index, ty)| (*ty, format!("%a{index}"))));
    let (has_memory, claim) = (rng.bool(), CLAIMS[rng.usize(..4)]);
    let list = values.iter().map(|(ty, name)| format!("{ty} {name}"));
    let list = Vec::from_iter(list.chain(has_memory.then(|| "ptr %p".to_owned()))).join(", ");
    let mut writer = Writer {
        rng,
        text: String::new(),
        count: 0,
        values,
        block: "entry".into(),
        vectors,
        has_memory,
    };
    for _ in 0..writer.rng.usize(1..4) {
        match writer.rng.u8(..4) {
            0 => writer.repeat(),
            1 => writer.branch(),
            _ => writer.steps(),
        }
    }
    let (result, value) = writer.values.pop().expect("it has parameters");
    format!(
        "define {result} @random({list}) {claim} {{\nentry:\n{}  ret {result} {value}\n}}",
        writer.text
    )
}

impl Writer<'_> {
    fn name(&mut self) -> String {
        self.count += 1;
        format!("v{}", self.count)
    }

    fn last(&self) -> (ValueType, String) {
        self.values.last().cloned().expect("it has parameters")
    }

    fn assign(&mut self, instruction: &str) -> String {
        let name = self.name();
        _ = writeln!(self.text, "  %{name} = {instruction}");
        format!("%{name}")
    }

    fn pick<const N: usize>(&mut self, words: [&'static str; N]) -> &'static str {
        words[self.rng.usize(..N)]
    }

    /// An earlier value of the type, or a constant.
    fn operand(&mut self, ty: ValueType) -> String {
        let own = Vec::from_iter(self.values.iter().filter(|it| it.0 == ty).map(|it| it.1.clone()));
        let number = if self.rng.bool() { "${N}".to_owned() } else { self.rng.i8(..).to_string() };
        let constant =
            if ty.is_vector() { format!("splat ({} {number})", ty.element) } else { number };
        self.rng.choice(own).filter(|_| self.rng.u8(..5) > 0).unwrap_or(constant)
    }

    fn steps(&mut self) {
        for _ in 0..self.rng.usize(1..4) {
            let value = self.step();
            self.values.push(value);
        }
    }

    /// One operation on the last value.
    fn step(&mut self) -> (ValueType, String) {
        let (ty, last) = self.last();
        let (other, mask) = (self.operand(ty), ValueType { element: Scalar::Int(1), ..ty });
        let lane = ValueType::scalar(ty.element);
        let suffix = &mangle("", &[ty.into()]);
        let call = |name: &str, arguments: &[&str]| {
            let arguments = Vec::from_iter(arguments.iter().map(|it| format!("{ty} {it}")));
            format!("call {ty} @llvm.{name}{suffix}({})", arguments.join(", "))
        };
        let instruction = match self.rng.u8(..9) {
            0 => call(self.pick(BINARY), &[&last, &other]),
            1 => call(self.pick(UNARY), &[&last]),
            2 => call("fshl", &[&last, &other, &self.operand(ty)]),
            3 => {
                let comparison = self.pick(COMPARISONS);
                let lanes = self.assign(&format!("icmp {comparison} {ty} {last}, {other}"));
                format!("select {mask} {lanes}, {ty} {}, {ty} {last}", self.operand(ty))
            }
            4 if ty.is_vector() => {
                return (
                    lane,
                    self.assign(&format!(
                        "call {lane} @llvm.vector.reduce.add{suffix}({ty} {last})"
                    )),
                );
            }
            4 => {
                let vector = self.vectors[self.rng.usize(..2)];
                let (from, to) = (ty.bits(), ValueType::scalar(vector.element).bits());
                let cast = if from < to {
                    "zext"
                } else if from > to {
                    "trunc"
                } else {
                    "bitcast"
                };
                let value = self.assign(&format!("{cast} {ty} {last} to {}", vector.element));
                let into = self.operand(vector);
                return (
                    vector,
                    self.assign(&format!(
                        "insertelement {vector} {into}, {} {value}, i32 1",
                        vector.element
                    )),
                );
            }
            choice @ (5 | 6) if self.has_memory => {
                let offset = self.rng.u8(..);
                let at = self.assign(&format!("getelementptr i8, ptr %p, i32 {offset}"));
                let loaded = self.assign(&format!("load {ty}, ptr {at}, align 1"));
                if choice == 5 {
                    _ = writeln!(self.text, "  store {ty} {other}, ptr {at}, align 1");
                }
                format!("xor {ty} {last}, {loaded}")
            }
            _ => format!("{} {ty} {last}, {other}", self.pick(OPERATIONS)),
        };
        (ty, self.assign(&instruction))
    }

    /// Some steps that end in a value of the type that they began with. Only that one is kept.
    fn inner(&mut self) -> String {
        let (count, (ty, first)) = (self.values.len(), self.last());
        self.steps();
        let last = self.values.split_off(count).into_iter().rfind(|it| it.0 == ty);
        last.map_or(first, |it| it.1)
    }

    /// A loop of 1 to 8 rounds.
    fn repeat(&mut self) {
        let ((ty, start), name) = (self.last(), self.name());
        let (before, rounds) = (self.block.clone(), self.assign("and i32 %a1, 7"));
        _ = writeln!(
            self.text,
            "  br label %{name}\n{name}:\n  %{name}.i = phi i32 [0, %{before}], [%{name}.next, %{name}]\n  \
             %{name}.in = phi {ty} [{start}, %{before}], [%{name}.out, %{name}]"
        );
        self.values.push((ty, format!("%{name}.in")));
        let last = self.inner();
        _ = writeln!(
            self.text,
            "  %{name}.out = add {ty} {last}, %{name}.in\n  %{name}.next = add i32 %{name}.i, 1\n  \
             %{name}.more = icmp ult i32 %{name}.i, {rounds}\n  \
             br i1 %{name}.more, label %{name}, label %{name}.end\n{name}.end:"
        );
        self.values.push((ty, format!("%{name}.out")));
        self.block = format!("{name}.end");
    }

    fn branch(&mut self) {
        let ((ty, start), name) = (self.last(), self.name());
        let (before, test) = (self.block.clone(), self.assign("icmp ugt i32 %a1, 3"));
        _ = writeln!(self.text, "  br i1 {test}, label %{name}, label %{name}.end\n{name}:");
        let last = self.inner();
        _ = writeln!(self.text, "  br label %{name}.end\n{name}.end:");
        let joined = self.assign(&format!("phi {ty} [{start}, %{before}], [{last}, %{name}]"));
        self.values.push((ty, joined));
        self.block = format!("{name}.end");
    }
}
