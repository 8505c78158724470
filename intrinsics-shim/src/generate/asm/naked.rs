//! A shim as a whole function, for code that has a frame or makes calls.
//!
//! All values go through pointers, so the calling convention has nothing to say about their types.

use super::compiler::PlanCompiler;
use super::listing::{mnemonic, registers};
use super::template::Template;
use super::{bridges, runtime};
use crate::generate::ir::BodyBuilder;
use crate::generate::isa::{Bank, ObjectFormat};
use crate::generate::optimiser::FRAME_ATTRIBUTES;
use crate::refusal::Reason;

/// Rounds to the nearest `bfloat`, ties to even. x86 without hardware for it calls this, and Rust's
/// runtime does not have it.
const TRUNCATE: &str = "
define internal bfloat @__truncsfbf2(float %x) nounwind noredzone {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %rounded = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %is_nan = fcmp uno float %x, 0.0
  %chosen = select i1 %is_nan, i32 %quiet, i32 %rounded
  %narrow = trunc i32 %chosen to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}";

/// Gives its template, and that template's lines before any instruction was given as a number.
pub(super) fn function(compiler: PlanCompiler<'_>) -> Result<(Template, Vec<String>), Reason> {
    let PlanCompiler { plan, processor, immediates, .. } = compiler;
    let (isa, mut body) = (processor.isa, BodyBuilder::default());
    // Rust aligns each value at least so, and some processors would else load it byte by byte.
    body.most_alignment = u64::from(processor.target.pointer_width() / 8);
    let load = |(index, part)| body.load(part, &format!("ptr %p{index}"));
    let stand_ins: Vec<_> = plan.params.iter().enumerate().map(load).collect();
    let results = body.call(plan, &stand_ins, immediates);
    for ((part, value), index) in plan.results.iter().zip(results).zip(stand_ins.len()..) {
        body.store(part, &value, &format!("ptr %p{index}"));
    }
    let pointers: Vec<_> =
        (0..stand_ins.len() + plan.results.len()).map(|it| format!("ptr %p{it}")).collect();
    let declarations = Vec::from_iter(body.declarations).join("\n");
    let ir = format!(
        "define void @shim({}) nounwind {FRAME_ATTRIBUTES} {} {} {{\n{}  ret void\n}}\n{declarations}",
        pointers.join(", "),
        isa.attributes(),
        plan.wrapper_attributes(),
        body.text
    );

    let mut listing = compiler.compile(&ir)?.listing("shim");
    if listing.code.iter().any(|line| line.contains("__truncsfbf2"))
        && isa.calls_as_on_linux("__truncsfbf2", ObjectFormat::Elf)
    {
        listing = compiler.compile(&format!("{ir}{TRUNCATE}"))?.listing("shim");
    }
    if listing.code.is_empty() && !plan.diverges() {
        return Err(Reason::unsupported("its assembly is not understood"));
    }
    for (name, code) in isa.support_routines() {
        if listing.code.iter().any(|line| line.ends_with(name)) {
            listing.append(name, code.lines().map(str::to_owned));
        }
    }
    isa.adapt(&mut listing.code, &mut listing.data);
    if let Some(isa) = isa.inline()
        && let Some(reset) = isa.after_other_registers()
        && registers(&listing.code, isa).iter().any(|it| it.bank == Bank::Other)
    {
        let with_reset = |line: String| {
            isa.is_return(mnemonic(&line)).then(|| reset.to_owned()).into_iter().chain([line])
        };
        listing.code = listing.code.into_iter().flat_map(with_reset).collect();
    }
    bridges::add(compiler, &mut listing)?;
    let mut template = Template::new(&listing, processor, &|_| None)?
        .ok_or_else(|| Reason::unsupported("its assembly is not understood"))?;
    runtime::check_calls(compiler, &template.callees, &ir, &listing)?;
    let readable = template.lines.clone();
    template.apply(compiler.aid_for_naked(&listing)?);
    Ok((template, readable))
}
