//! A shim as Rust source.

use std::fmt::Write;

use intrinsics_core::Scalar;

use crate::generate::AssemblyShim;
use crate::generate::asm::{AsmOperand, Carrier, Code, Inline, Template, placeholder};
use crate::generate::immediates::{condition, range_checks};
use crate::generate::isa::{Bank, InlineIsa};
use crate::refusal::Reason;
use crate::rules::Carried;
use intrinsics_core::Values;

const TRANSMUTE: &str = "::core::mem::transmute";

impl AssemblyShim {
    /// The statements of an `unsafe` block that runs the shim.
    ///
    /// They read the parameters from `a0`, `a1` and so on, and end in a tuple of the results. All
    /// have their [storage](Carried::storage) types. `constants` name the const parameters.
    pub fn body(&self, constants: &[String]) -> Result<String, Reason> {
        let mut text = range_checks(&self.plan, constants);
        for (index, (code, choices)) in self.arms.iter().enumerate() {
            let arm = match code {
                Code::Inline(inline) => self.inline(inline, constants)?,
                Code::Naked { template, .. } => self.naked(template)?,
            };
            let indented: String = arm.lines().map(|line| format!("    {line}\n")).collect();
            text += &match (index, self.arms.len() - index) {
                (0, 1) => arm,
                (_, 1) => format!("{{\n{indented}}}\n"),
                _ => format!(
                    "if const {{ {} }} {{\n{indented}}} else ",
                    condition(constants, choices)
                ),
            };
        }
        Ok(text)
    }

    /// A whole function that needs nothing but `core`.
    pub fn function(&self, name: &str) -> Result<String, Reason> {
        let plan = &self.plan;
        let constants: Vec<_> =
            (0..plan.immediates.len()).map(|index| format!("IMM{index}")).collect();
        let generics = plan.immediates.iter().zip(&constants).map(|(immediate, name)| {
            let fits_signed = |values: &Values| {
                values.iter().all(|it| i128::from(it) < 1 << (immediate.bits - 1))
            };
            let sign = if immediate.values.as_ref().is_some_and(fits_signed) { 'i' } else { 'u' };
            let ty = if immediate.bits == 1 {
                "bool".to_owned()
            } else {
                format!("{sign}{}", immediate.bits)
            };
            format!("const {name}: {ty}")
        });
        let generics = if constants.is_empty() {
            String::new()
        } else {
            format!("<{}>", Vec::from_iter(generics).join(", "))
        };
        let storage =
            |parts: &[Carried]| parts.iter().map(Carried::storage).collect::<Result<Vec<_>, _>>();
        let params: Vec<_> = storage(&plan.params)?
            .iter()
            .enumerate()
            .map(|(index, ty)| format!("a{index}: {ty}"))
            .collect();
        let (result, member) = match &storage(&plan.results)?[..] {
            [] => (String::new(), ""),
            [only] => (format!(" -> {only}"), ".0"),
            several => (format!(" -> ({})", several.join(", ")), ""),
        };
        let guard = self.guard()?;
        let inlining = match &self.features[..] {
            [] => "#[inline(always)]".to_owned(),
            features => format!("#[inline]\n#[target_feature(enable = {:?})]", features.join(",")),
        };
        let body: String =
            self.body(&constants)?.lines().map(|line| format!("        {line}\n")).collect();
        Ok(format!(
            "/// Calls `{}`.\n///\n/// # Safety\n/// The processor has the intrinsic, and the arguments are valid for it.\n\
             #[cfg({guard})]\n{inlining}\n#[allow(clippy::all, non_snake_case)]\n\
             pub unsafe fn {name}{generics}({}){result} {{\n    let results = unsafe {{\n{body}    }};\n    results{member}\n}}\n",
            plan.link_name,
            params.join(", "),
        ))
    }

    fn inline(&self, inline: &Inline, constants: &[String]) -> Result<String, Reason> {
        let isa = self.processor.isa.inline().expect("inline code comes from such an architecture");
        let (mut text, mut results) = (String::new(), Vec::new());
        for (index, (part, input)) in self.plan.params.iter().zip(&inline.inputs).enumerate() {
            let value = convert(&format!("a{index}"), part, input.carrier, true, isa)?;
            _ = writeln!(text, "let in{index} = {value};");
            // An instruction may read all of a fixed register, as `mwaitx` does of `rcx`.
            if input.carrier == Carrier::Int(32) && isa.word_bits() == 64 && !inline.is_renamed {
                _ = writeln!(text, "let in{index} = in{index} as u64;");
            }
        }
        for (index, (part, output)) in self.plan.results.iter().zip(&inline.outputs).enumerate() {
            _ = writeln!(text, "let out{index}: {};", output.carrier.rust(isa));
            results.push(convert(&format!("out{index}"), part, output.carrier, false, isa)?);
        }
        let uses_other = inline.clobbers.iter().any(|it| it.bank == Bank::Other);
        let mut lines = inline.template.lines.clone();
        lines.extend(isa.after_other_registers().filter(|_| uses_other).map(str::to_owned));
        let mut operands = operands(inline, isa);
        for (name, _) in operands.iter().filter_map(|operand| operand.split_once(" = ")) {
            let uses = [':', '}'].map(|end| format!("{{{name}{end}"));
            if !lines.iter().any(|line| uses.iter().any(|it| line.contains(it))) {
                let index: usize = name[1..].parse().unwrap_or_default();
                let carrier =
                    inline.inputs.iter().chain(&inline.outputs).nth(index).map(|it| it.carrier);
                let modifier = carrier.map_or("", |it| isa.any_modifier(it.bank(), it.bits()));
                lines.push(format!("/* {} */", placeholder(name, modifier)));
            }
        }
        for (index, name) in constants.iter().enumerate() {
            if lines.iter().any(|line| line.contains(&format!("{{i{index}}}"))) {
                operands.insert(0, format!("i{index} = const {name} as i64"));
            }
        }
        let single =
            inline.clobbers.iter().filter(|it| it.bank != Bank::Other).map(|it| isa.name(*it, 128));
        let others = uses_other.then(|| isa.other_registers()).into_iter().flatten();
        operands.extend(single.chain(others).map(|name| format!("out({name:?}) _")));
        if let Some(AsmOperand { carrier, register, .. }) = inline.wide_clobber {
            _ = writeln!(text, "let _wide: {};", carrier.rust(isa));
            operands.push(format!("out({:?}) _wide", isa.name(register, carrier.bits())));
        }
        // rustc may drop `pure` code whose result is unused, and with it the trap.
        let (memory, is_pure) = self.plan.purity().unzip();
        let pure = (is_pure == Some(true) && !inline.template.may_trap).then_some("pure");
        let options = ["nostack"].into_iter().chain(pure).chain(memory);
        Ok(text + &self.invocation("asm", &lines, &operands, options) + &tuple(&results))
    }

    fn naked(&self, template: &Template) -> Result<String, Reason> {
        let (plan, mut text) = (&self.plan, String::new());
        let names_itself = template.lines.iter().any(|line| line.contains("{own}"));
        let operands = Vec::from_iter(names_itself.then(|| "own = sym code::<USED>".to_owned()));
        let code = self.invocation("naked_asm", &template.lines, &operands, [].into_iter());
        let abi = self.processor.isa.linux_abi();
        let params = vec!["_: *mut u8"; plan.params.len() + plan.results.len()].join(", ");
        let code: String = code.lines().map(|line| format!("    {line}\n")).collect();
        // Being generic, it is assembled only if its arm is taken.
        _ = writeln!(
            text,
            "#[unsafe(naked)]\nunsafe extern {abi:?} fn code<const USED: bool>({params}) {{\n{code}}}"
        );
        let mut arguments: Vec<_> = (0..plan.params.len())
            .map(|it| format!("(&raw const a{it}).cast_mut().cast()"))
            .collect();
        let mut results = Vec::new();
        for (index, part) in plan.results.iter().enumerate() {
            _ = writeln!(
                text,
                "let mut out{index} = ::core::mem::MaybeUninit::<{}>::uninit();",
                part.storage()?
            );
            arguments.push(format!("out{index}.as_mut_ptr().cast()"));
            results.push(format!("out{index}.assume_init()"));
        }
        Ok(format!("{text}code::<true>({});\n{}", arguments.join(", "), tuple(&results)))
    }

    fn invocation<'a>(
        &self,
        name: &str,
        lines: &[String],
        operands: &[String],
        options: impl Iterator<Item = &'a str>,
    ) -> String {
        let mut text = format!("::core::arch::{name}!(\n");
        let nothing = lines.is_empty().then(String::new);
        for line in lines.iter().chain(&nothing) {
            _ = writeln!(text, "    {line:?},");
        }
        operands.iter().for_each(|operand| _ = writeln!(text, "    {operand},"));
        let options: Vec<_> = options.chain(self.processor.isa.syntax_option()).collect();
        text + &format!("    options({}),\n);\n", options.join(", "))
    }
}

/// An output is `out` unless it is known not to be written before the inputs are read.
fn operands(inline: &Inline, isa: &dyn InlineIsa) -> Vec<String> {
    let place = |index: usize, kind: &str, AsmOperand { carrier, class, register }: AsmOperand| {
        match inline.is_renamed {
            true => format!("r{index} = {kind}({})", class.name),
            false => format!("{kind}({:?})", isa.name(register, carrier.bits())),
        }
    };
    let mut operands = Vec::new();
    for (index, (input, is_kept)) in inline.inputs.iter().zip(&inline.kept).enumerate() {
        operands.push(match inline.outputs.iter().position(|it| it.register == input.register) {
            Some(output) if inline.is_renamed => {
                format!("{} in{index} => out{output}", place(index, "inout", *input))
            }
            None if !is_kept => format!("{} in{index} => _", place(index, "inout", *input)),
            _ => format!("{} in{index}", place(index, "in", *input)),
        });
    }
    for (index, output) in inline.outputs.iter().enumerate() {
        let is_shared = inline.inputs.iter().any(|it| it.register == output.register);
        if !(is_shared && inline.is_renamed) {
            let kind = if is_shared || inline.is_output_late { "lateout" } else { "out" };
            operands
                .push(format!("{} out{index}", place(inline.inputs.len() + index, kind, *output)));
        }
    }
    operands
}

/// Between a part's storage type and its carrier.
fn convert(
    value: &str,
    part: &Carried,
    carrier: Carrier,
    is_input: bool,
    isa: &dyn InlineIsa,
) -> Result<String, Reason> {
    let (storage, wide, bits) =
        (part.storage()?, carrier.rust(isa), part.stand_in.bits().unwrap_or(64));
    let narrow = if matches!(carrier, Carrier::Int(_)) { format!("u{bits}") } else { wide.clone() };
    let is_number = !part.stand_in.is_vector() && matches!(part.stand_in.element, Scalar::Int(_));
    let (is_float, is_in_float) =
        (["f32", "f64"].contains(&&*storage), matches!(carrier, Carrier::Float(_)));
    let cast = |to: &str| if narrow == wide { String::new() } else { format!(" as {to}") };
    Ok(match is_input {
        _ if storage == wide => value.to_owned(),
        false if bits == 1 => format!("{value} != 0"),
        true if is_number && is_in_float => format!("{wide}::from_bits({value} as u{bits})"),
        false if is_number && is_in_float => format!("{value}.to_bits() as {storage}"),
        true if is_float => format!("{value}.to_bits()"),
        false if is_float => format!("{storage}::from_bits({value})"),
        true if is_number && bits <= 64 => format!("{value} as {wide}"),
        false if is_number && bits <= 64 || storage == narrow => format!("{value} as {storage}"),
        true if storage == narrow => format!("{value} as {wide}"),
        true => format!("{TRANSMUTE}::<{storage}, {narrow}>({value}){}", cast(&wide)),
        false => format!("{TRANSMUTE}::<{narrow}, {storage}>({value}{})", cast(&narrow)),
    })
}

pub(crate) fn tuple(members: &[String]) -> String {
    match members {
        [] => String::new(),
        [only] => format!("({only},)\n"),
        _ => format!("({})\n", members.join(", ")),
    }
}
