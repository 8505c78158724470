//! What is read from text that was written for the purpose.

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::path::Path;

use intrinsics_ir::{
    ComparePredicate, FunctionBody, IrInstruction, IrModule, IrOperands, IrType, IrValue, Linkage,
    ModuleFunction, UnresolvedIrType, unescape,
};

use crate::{OPAQUE_POINTERS, TYPED_POINTERS, all_unknown};

fn function<'m, 'a>(module: &'m IrModule<'a>, name: &str) -> &'m ModuleFunction<'a> {
    module.functions.iter().find(|it| it.name == name).unwrap()
}

fn defining<'b, 'a>(body: &'b FunctionBody<'a>, name: &str) -> &'b IrInstruction<'a> {
    body.instructions().find(|it| it.result.as_deref() == Some(name)).unwrap()
}

/// Each block's name, with the names of its successors.
fn edges(body: &FunctionBody<'_>) -> Vec<String> {
    let mut edges = Vec::new();
    for block in &body.blocks {
        let successors = Vec::from_iter(block.successors.iter().map(|it| &*body.blocks[*it].name));
        edges.push(format!("{}: {}", block.name, successors.join(", ")));
    }
    edges
}

#[test]
fn every_instruction_is_known() {
    let module = IrModule::read(OPAQUE_POINTERS);
    assert_eq!(all_unknown(&module), []);
    let mut opcodes = HashSet::new();
    for function in &module.functions {
        opcodes.extend(function.body().instructions().map(|it| it.opcode));
    }
    assert_eq!(opcodes.len(), 66);
}

#[test]
fn the_top_level_has_its_places() {
    let module = IrModule::read(OPAQUE_POINTERS);
    let triple = module.triple.unwrap();
    assert_eq!((triple.value, module.line(triple.text)), ("x86_64-pc-windows-msvc", 4));
    assert_eq!(module.assembly[0].value, [".globl }"]);
    let globals = module.globals.iter().map(|it| (it.name, it.linkage(), it.aliasee()));
    let expected = [
        ("text", Linkage::Private, None),
        ("outside", Linkage::External, None),
        ("table", Linkage::Internal, None),
        ("other", Linkage::WeakOdr, Some("text")),
        ("chosen", Linkage::External, None),
    ];
    assert_eq!(Vec::from_iter(globals), expected);
    assert_eq!(module.globals[1].value, None);
    let resolver = function(&module, "resolver");
    assert_eq!(resolver.body_text, Some(" ret ptr null "));
    assert_eq!(&OPAQUE_POINTERS[module.range(resolver.text)], resolver.text);
}

#[test]
fn attributes_are_found_on_a_function_and_in_its_groups() {
    let module = IrModule::read(OPAQUE_POINTERS);
    let numbers = function(&module, "numbers");
    let value = |name| module.attribute(numbers, name).map(|it| it.value);
    assert_eq!(value("target-features"), Some(Some("+avx2")));
    assert_eq!(value("memory"), Some(Some("read, argmem: none")));
    assert_eq!([value("own"), value("nounwind")], [Some(None), None]);
    let leading = Vec::from_iter(numbers.leading.iter().map(|it| it.text));
    assert_eq!(leading, ["internal", "cc 10", "noundef", "range(i32 0, 9)"]);
}

#[test]
fn what_has_no_name_gets_llvms_number() {
    let module = IrModule::read(OPAQUE_POINTERS);
    let body = function(&module, "numbers").body();
    assert_eq!(edges(&body), ["1: 5, the end", "5: the end, 5, the end", "the end: "]);
    assert_eq!(defining(&body, "3").text, "sub i32 %2, 1");
    assert_eq!(
        [0, 1, 2].map(|block| intrinsics_ir::Flow::of(&body).is_in_loop(block)),
        [false, true, false]
    );
    assert!(intrinsics_ir::Flow::of(&body).runs_in_every_round(1));

    let old = IrModule::read(TYPED_POINTERS);
    assert_eq!(all_unknown(&old), []);
    assert_eq!(edges(&old.functions[0].body()), ["1: 2", "2: 6, 2", "6: "]);
}

#[test]
fn unwinding_has_its_edges() {
    let module = IrModule::read(OPAQUE_POINTERS);
    let calls = ["entry: next, done", "next: done, landing", "landing: ", "done: "];
    assert_eq!(edges(&function(&module, "calls").body()), calls);
    let funclets =
        ["0: done, clean", "clean: choose", "choose: handler", "handler: done", "done: "];
    assert_eq!(edges(&function(&module, "funclets").body()), funclets);
}

#[test]
fn operands_are_typed() {
    let module = IrModule::read(OPAQUE_POINTERS);
    let numbers = function(&module, "numbers").body();
    let IrOperands::Compare(predicate, left, right) = &defining(&numbers, "less").operands else {
        panic!("not a comparison");
    };
    assert_eq!(*predicate, ComparePredicate::Ult);
    assert_eq!((&left.value, &right.value), (&IrValue::Local("k"), &IrValue::Integer(9)));
    assert_eq!(module.resolve(&right.ty), "i32".parse().ok());

    let memory = function(&module, "memory").body();
    let IrOperands::Load { access, .. } = &defining(&memory, "word").operands else {
        panic!("not a load");
    };
    assert!(access.is_atomic && access.is_volatile);
    let mut used = Vec::new();
    defining(&memory, "both").operands.for_each(&mut |_, value| used.push(value.clone()));
    assert_eq!(used, [IrValue::Local("p"), IrValue::Local("old"), IrValue::Integer(0)]);
}

#[test]
fn a_call_has_its_callee_and_its_signature() {
    let module = IrModule::read(OPAQUE_POINTERS);
    let body = function(&module, "calls").body();
    let calls = Vec::from_iter(body.instructions().filter_map(IrInstruction::call));
    assert_eq!(calls[0].text, "tail call i32 (ptr, ...) @printf(ptr nonnull @text, i1 true)");
    assert_eq!(calls[0].bundles[0].tag, "deopt");
    let signature = |index: usize| module.signature(&calls[index].function_type()).unwrap();
    assert_eq!([0, 1].map(|it| signature(it).to_string()), ["i32 (ptr, ...)", "i64 (metadata)"]);
    let IrValue::Assembly(assembly) = &calls[2].callee else { panic!("not assembly") };
    assert_eq!(unescape(assembly.template), "jmp ${0:l}\n");
    assert_eq!(calls[3].callee, IrValue::Local("f"));
}

#[test]
fn a_type_is_resolved_or_refused() {
    let module = IrModule::read(OPAQUE_POINTERS);
    let pair = module.resolve(&IrType::Named("pair")).unwrap();
    assert_eq!(pair.to_string(), "{ i8, <{ [2 x <4 x float>], ptr addrspace(3) }> }");
    assert_eq!(module.resolve(&IrType::Named("hidden")), None);

    let old = IrModule::read(TYPED_POINTERS);
    let prefetch = function(&old, "llvm.prefetch").function_type();
    assert_eq!(old.signature(&prefetch), Err(UnresolvedIrType::Param(0)));
    assert_eq!(old.types["struct.node"].value.members()[2].address_space(), Some(1));

    let doubling = (0..60).map(|it| format!("%t{it} = type {{ %t{0}, %t{0} }}\n", it + 1));
    let text = doubling.collect::<String>() + "%t60 = type i8 %circle = type { %circle }";
    let module = IrModule::read(&text);
    let is_resolved = |name| module.resolve(&IrType::Named(name)).is_some();
    assert_eq!(["t58", "t35", "circle"].map(is_resolved), [true, false, false]);
}

#[test]
fn debug_information_leads_to_the_source() {
    let module = IrModule::read(OPAQUE_POINTERS);
    let body = function(&module, "calls").body();
    let places = |name| {
        let chain = module.inlined_locations(defining(&body, name).debug_node().unwrap());
        Vec::from_iter(chain.map(|it| [it.line, it.column].map(|it| it.map(NonZeroU32::get))))
    };
    assert_eq!(places("n"), [[Some(22), None], [Some(11), Some(5)]]);
    assert_eq!(places("sp"), [[None, None]]);

    let location = module.location(defining(&body, "n").debug_node().unwrap()).unwrap();
    let scopes = Vec::from_iter(module.enclosing_scopes(location.scope));
    let described = scopes.iter().map(|it| (it.is_function, it.name, it.line.unwrap().get()));
    assert_eq!(Vec::from_iter(described), [(false, None, 21), (true, Some(" line: 9,"), 20)]);
    assert_eq!(module.file(scopes[0].file.unwrap()).unwrap(), Path::new("src").join("café\\).rs"));
    assert!(module.has_unoptimised_unit());
}

#[test]
fn unknown_syntax_is_reported_and_costs_only_its_statement() {
    let module = IrModule::read(
        "declare void @first() nounwind
        novelty @x = 3
        define void @f(i32 %x) {
          call void @first() cold
          novel i32 %x
          %y = add novel i32 %x, 1
          %z = add i32 %x,
          call void @last()
          br label %nowhere
        }
        declare q8 @second()
        declare void @last()",
    );
    let unknown = all_unknown(&module).into_iter().map(|it| (module.line(it.text), it.to_string()));
    let expected = [
        (2, "expected a declaration or a definition, found `novelty`"),
        (11, "expected a type, found `@second`"),
        (5, "expected an instruction, found `novel`"),
        (6, "expected a type, found `novel`"),
        (7, "expected `(`, found `void`"),
        (9, "expected a block of this function, found `nowhere`"),
    ];
    assert_eq!(Vec::from_iter(unknown), expected.map(|(line, why)| (line, why.to_owned())));
    assert_eq!(Vec::from_iter(module.functions.iter().map(|it| it.name)), ["first", "f", "last"]);
}

#[test]
fn a_second_definition_is_not_dropped_in_silence() {
    for statement in ["target triple = \"x\"", "%t = type i8", "attributes #0 = { cold }"] {
        let text = format!("{statement}\n{statement}");
        let module = IrModule::read(&text);
        let unknown = module.unknown.iter().map(|it| (module.line(it.text), it.text));
        assert_eq!(Vec::from_iter(unknown), [(2, statement)]);
    }
}

#[test]
fn a_statement_that_runs_into_a_function_is_reported() {
    for broken in ["!9 = !DIFile(", "$name = comdat", "@g = global i8 0,"] {
        let text = format!("{broken}\ndefine void @f() {{ ret void }})");
        let unknown = IrModule::read(&text).unknown;
        assert!(unknown[0].text.starts_with(&format!("{broken}\ndefine")), "{unknown:?}");
    }
}

#[test]
fn the_syntax_of_llvm_23_is_known() {
    let module = IrModule::read(
        r#"module asm(target_features: "+sse2")
             "one"
             "two"
        @bytes = global <2 x b8> <b8 1, b8 2>
        @floats = global [4 x float] [float +inf, float -nan(0x1), float f0x3F800000, float 0x1.8p+1]"#,
    );
    assert_eq!(module.unknown, []);
    assert_eq!(module.assembly[0].value, ["one", "two"]);
    assert_eq!(module.globals[1].value.as_ref().unwrap().parts().len(), 4);
}

#[test]
fn deep_nesting_is_unknown_and_overflows_no_stack() {
    let pieces = ["{", "[1 x ", "<{", "i8 (", "*", "()", "splat (i8 ", "{ metadata metadata "];
    for piece in pieces {
        for start in ["@g = global ", "@g = global i8 ", "!0 = !{metadata "] {
            let text = format!("{start}{}}}", piece.repeat(50_000));
            assert_ne!(all_unknown(&IrModule::read(&text)), [], "{start}{piece}");
        }
    }
}
