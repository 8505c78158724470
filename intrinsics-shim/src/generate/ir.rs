//! The IR of a shim: casts from the stand-ins, the call, and casts back.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use intrinsics_core::{Cast, Scalar, Type, ValueType, mangle};
use intrinsics_ir::Global;

use crate::generate::Plan;
use crate::rules::Carried;

/// A value with its type, as an operand is written.
pub(crate) type Value = String;

/// The body of one function.
#[derive(Default)]
pub(crate) struct BodyBuilder {
    pub(crate) text: String,
    count: usize,
    pub(crate) declarations: BTreeSet<String>,
    /// A value in memory is taken to be aligned to its lanes, up to so many bytes.
    pub(crate) most_alignment: u64,
}

impl BodyBuilder {
    pub(crate) fn line(&mut self, instruction: impl Display) {
        _ = writeln!(self.text, "  {instruction}");
    }

    pub(crate) fn assign(&mut self, ty: impl Display, instruction: impl Display) -> Value {
        self.count += 1;
        _ = writeln!(self.text, "  %v{} = {instruction}", self.count);
        format!("{ty} %v{}", self.count)
    }

    pub(crate) fn convert(&mut self, operation: &str, value: &str, to: impl Display) -> Value {
        self.assign(&to, format_args!("{operation} {value} to {to}"))
    }

    /// From an integer to one of another width, dropping high bits or filling them with zeros.
    pub(crate) fn resize(&mut self, value: &str, from: u64, to: u64) -> Value {
        match from.cmp(&to) {
            std::cmp::Ordering::Less => self.convert("zext", value, format_args!("i{to}")),
            std::cmp::Ordering::Equal => value.to_owned(),
            std::cmp::Ordering::Greater => self.convert("trunc", value, format_args!("i{to}")),
        }
    }

    pub(crate) fn load(&mut self, part: &Carried, pointer: &str) -> Value {
        let (ty, alignment) = (part.stand_in, self.alignment(part));
        self.assign(ty, format_args!("load {ty}, {pointer}, align {alignment}"))
    }

    pub(crate) fn store(&mut self, part: &Carried, value: &str, pointer: &str) {
        // A store of `i1` leaves the other bits of its byte undefined.
        let value = if part.stand_in.bits() == Some(1) {
            self.resize(value, 1, 8)
        } else {
            value.to_owned()
        };
        let alignment = self.alignment(part);
        self.line(format_args!("store {value}, {pointer}, align {alignment}"));
    }

    fn alignment(&self, part: &Carried) -> u64 {
        let lane = ValueType::scalar(part.stand_in.element).bits();
        lane.map_or(u64::MAX, |bits| bits / 8).min(self.most_alignment).max(1)
    }

    /// Calls the intrinsic with stand-ins, and gives the stand-in of each member of its result.
    pub(crate) fn call(
        &mut self,
        plan: &Plan,
        stand_ins: &[Value],
        immediates: &[i64],
    ) -> Vec<Value> {
        let mut arguments: Vec<_> =
            plan.params.iter().zip(stand_ins).map(|(part, it)| self.cast_in(part, it)).collect();
        let (signature, result) = (&plan.signature, &plan.signature.result);
        let callee = match &plan.ir {
            Some(body) => {
                let (name, definition) = body.definition(&plan.symbol(immediates), immediates);
                self.declarations.insert(definition);
                name
            }
            None => {
                self.declare(plan);
                for (position, constant) in plan.constant_arguments(immediates) {
                    arguments.insert(position, constant);
                }
                plan.callee.clone()
            }
        };
        let name = Global(&callee);
        let ty = if signature.variadic { signature.to_string() } else { result.to_string() };
        let call = format!("call {ty} {name}({})", arguments.join(", "));
        if *result == Type::Void {
            self.line(call);
            return Vec::new();
        }
        let whole = self.assign(result, call);
        let member = |(index, part): (usize, &Carried)| match result {
            Type::Value(_) => self.cast_out(part, &whole),
            _ => {
                let member =
                    self.assign(part.expected, format_args!("extractvalue {whole}, {index}"));
                self.cast_out(part, &member)
            }
        };
        plan.results.iter().enumerate().map(member).collect()
    }

    fn declare(&mut self, Plan { signature, callee, .. }: &Plan) {
        let types = signature.params.iter().map(Type::to_string);
        let types =
            Vec::from_iter(types.chain(signature.variadic.then(|| "...".into()))).join(", ");
        self.declarations.insert(format!(
            "declare {} {}({types})",
            signature.result,
            Global(callee)
        ));
    }

    fn cast_in(&mut self, part: &Carried, value: &str) -> Value {
        let Carried { expected, stand_in, cast } = *part;
        match cast {
            None => value.to_owned(),
            _ if part.is_mask_vector() => {
                self.assign(expected, format_args!("icmp slt {value}, zeroinitializer"))
            }
            Some(Cast::Mask) => {
                let lanes = self.resize(value, bits(stand_in), bits(expected));
                self.convert("bitcast", &lanes, expected)
            }
            Some(Cast::Tile) => self.cast_tile("vector.to.tile", value, stand_in, expected),
            Some(Cast::AddressSpace) => self.convert("addrspacecast", value, expected),
            Some(_) => self.convert("bitcast", value, expected),
        }
    }

    fn cast_out(&mut self, part: &Carried, value: &str) -> Value {
        let Carried { expected, stand_in, cast } = *part;
        match cast {
            None => value.to_owned(),
            _ if part.is_mask_vector() => self.convert("sext", value, stand_in),
            Some(Cast::Mask) => {
                // Without it, AArch64's back end takes the bits from a struct's first member instead.
                let frozen = self.assign(expected, format_args!("freeze {value}"));
                let lanes = self.convert("bitcast", &frozen, format_args!("i{}", bits(expected)));
                self.resize(&lanes, bits(expected), bits(stand_in))
            }
            Some(Cast::Tile) => self.cast_tile("tile.to.vector", value, expected, stand_in),
            Some(Cast::AddressSpace) => self.convert("addrspacecast", value, stand_in),
            Some(_) => self.convert("bitcast", value, stand_in),
        }
    }

    fn cast_tile(&mut self, direction: &str, value: &str, from: ValueType, to: ValueType) -> Value {
        let vector = if from.element == Scalar::X86Amx { to } else { from };
        let name = mangle(&format!("llvm.x86.cast.{direction}"), &[vector.into()]);
        self.declarations.insert(format!("declare {to} @{name}({from})"));
        self.assign(to, format_args!("call {to} @{name}({value})"))
    }
}

impl Plan {
    /// The position and the value of each constant argument, in the order in which to insert them.
    pub(crate) fn constant_arguments(&self, immediates: &[i64]) -> Vec<(usize, Value)> {
        let mut constants = Vec::new();
        for (immediate, value) in self.immediates.iter().zip(immediates) {
            let Some(position) = immediate.position else { continue };
            let lane = format!("i{} {value}", immediate.bits);
            let splat = immediate.splat.map(|vector| format!("{vector} splat ({lane})"));
            constants.push((position, splat.unwrap_or(lane)));
        }
        if let Some((position, value)) = self.constant {
            constants.push((position, format!("{} {value}", self.signature.params[position])));
        }
        constants
    }
}

fn bits(ty: ValueType) -> u64 {
    ty.bits().unwrap_or_default()
}

/// A function without its name.
pub(crate) struct UnnamedFunction {
    pub(crate) result: String,
    /// Each with its type.
    pub(crate) params: Vec<String>,
    pub(crate) body: BodyBuilder,
}
