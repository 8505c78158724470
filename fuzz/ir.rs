//! Any text is read, down to its instructions and its debug information. What is read has its place
//! in the text, and no function goes missing without a report.

#![no_main]

use std::ops::Range;

use intrinsics_ir::{IrInstruction, IrModule, ModuleFunction, NodeRef, tokens, unescape};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let module = IrModule::read(text);
    for function in &module.functions {
        read_function(&module, function);
    }
    for global in &module.globals {
        global.aliasee();
        module.resolve(&global.ty);
    }
    for numbered in &module.numbered_metadata {
        let node = NodeRef::Numbered(numbered.number);
        assert!(module.node(node).is_some());
        module.file(node);
    }
    module.has_unoptimised_unit();
    assert_every_definition_is_accounted_for(&module);
});

fn read_function<'a>(module: &IrModule<'a>, function: &ModuleFunction<'a>) {
    _ = module.signature(&function.function_type());
    module.attribute(function, "target-features");
    unescape(function.name);
    let body = function.body();
    let flow = intrinsics_ir::Flow::of(&body);
    for block in 0..body.blocks.len() {
        assert!(!flow.after(&[block])[block], "a forward branch leads back");
    }
    for unknown in &body.unknown {
        assert!(module.line(unknown.found) >= module.line(unknown.text), "{unknown}");
    }
    // The instructions lie inside the function, in order, and don't overlap.
    let mut rest = module.range(function.text);
    for instruction in body.instructions() {
        let range = module.range(instruction.text);
        assert!(contains(&rest, &range));
        rest.start = range.end;
        read_instruction(module, instruction);
    }
}

fn read_instruction<'a>(module: &IrModule<'a>, instruction: &IrInstruction<'a>) {
    assert_eq!(instruction.keyword, instruction.opcode.keyword());
    instruction.operands.for_each(&mut |ty, value| {
        _ = ty.map(|ty| (ty.has_vector(), ty.address_space(), module.resolve(ty)));
        value.walk(&mut |part| _ = part.integer());
    });
    if let Some(node) = instruction.debug_node() {
        // Both chains may be circles, which are cut off only after a thousand steps.
        for location in module.inlined_locations(node).take(4) {
            module.enclosing_scopes(location.scope).take(4).count();
        }
    }
}

/// Each `define` at the start of a line is inside a statement that was read or reported.
fn assert_every_definition_is_accounted_for(module: &IrModule<'_>) {
    let mut statements = Vec::from_iter(module.functions.iter().map(|it| it.text));
    statements.extend(module.unknown.iter().map(|it| it.text));
    for token in tokens(module.text).filter(|token| token.is("define")) {
        if token.start == 0 || module.text[..token.start].ends_with('\n') {
            assert!(statements.iter().any(|it| contains(&module.range(it), &token.range())));
        }
    }
}

fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
