//! Properties that hold of generated and of damaged text.

use fastrand::Rng;
use intrinsics_db::{Lanes, Scalar, Type, ValueType};
use intrinsics_ir::{IrModule, tokens, unescape};

use crate::{OPAQUE_POINTERS, TYPED_POINTERS, all_unknown};

fn any_type(rng: &mut Rng, depth: u32) -> Type {
    let scalars = [Scalar::Int(rng.u32(1..200)), Scalar::Ptr(rng.u32(..3)), Scalar::BFloat];
    let lanes = [Lanes::Fixed(rng.u32(1..9)), Lanes::Scalable(rng.u32(1..9))];
    let element = rng.choice(scalars).unwrap();
    match rng.u32(..if depth == 0 { 2 } else { 4 }) {
        0 => element.into(),
        1 => ValueType { lanes: rng.choice(lanes).unwrap(), element }.into(),
        2 => Type::Array { length: rng.u64(..), element: Box::new(any_type(rng, depth - 1)) },
        _ => {
            let fields = (0..rng.u32(..3)).map(|_| any_type(rng, depth - 1)).collect();
            Type::Struct { fields, packed: rng.bool() }
        }
    }
}

/// A name that holds what could be taken for syntax, and the string that IR writes for it.
fn any_name(rng: &mut Rng) -> (String, String) {
    let pieces = ["\\", "\"", "5C", "é", "\n", ";", "}", ")", "/*", "@", " ", "a"];
    let name: String = (0..rng.usize(..6)).filter_map(|_| rng.choice(pieces)).collect();
    let written = name.replace('\\', "\\\\").replace('"', "\\22").replace('\n', "\\0A");
    (name, format!("\"{written}\""))
}

#[test]
fn a_call_is_read_back_whatever_its_name_and_types() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let (name, written) = any_name(&mut rng);
        let [result, param] = [(); 2].map(|()| any_type(&mut rng, 3));
        let text = format!(
            "define void @f() {{ call noundef {result} @{written}({param} inreg %{written}) }}"
        );
        let module = IrModule::read(&text);
        let body = module.functions[0].body();
        let call = body.blocks[0].instructions[0].call().unwrap();
        let signature = module.signature(&call.function_type()).unwrap();
        assert_eq!(unescape(call.callee_name().unwrap()), name, "{text}");
        assert_eq!((signature.result, signature.params), (result, vec![param]), "{text}");
    }
}

#[test]
fn a_block_is_in_a_loop_if_a_path_leads_back_to_it() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let count = rng.usize(1..8);
        let edges = Vec::from_iter((0..count).map(|_| [rng.usize(..=count), rng.usize(..=count)]));
        let mut text = "define void @f(i1 %c) {\n".to_owned();
        for (from, [yes, no]) in edges.iter().enumerate() {
            text += &format!("\"b{from}\": br i1 %c, label %b{yes}, label %\"b{no}\"\n");
        }
        text += &format!("b{count}: ret void }}");
        let body = IrModule::read(&text).functions[0].body();
        let flow = intrinsics_ir::Flow::of(&body);
        let from_entry = flow.after(&[0]);
        for block in (0..count).filter(|&block| block == 0 || from_entry[block]) {
            assert!(!flow.after(&[block])[block], "{block} in {text}");
            let mut reached = Vec::from(edges[block]);
            for _ in 0..count {
                let further = reached.iter().filter_map(|it| edges.get(*it)).flatten().copied();
                reached.extend(Vec::from_iter(further));
                reached.sort_unstable();
                reached.dedup();
            }
            assert_eq!(flow.is_in_loop(block), reached.contains(&block), "{block} in {text}");
        }
    }
}

/// The number of calls of `@printf` that were read, or that stand in what was reported as unknown.
fn accounted_calls(module: &IrModule<'_>) -> usize {
    let mut count = 0;
    for function in &module.functions {
        let body = function.body();
        count += body.instructions().filter(|it| it.text.contains("@printf(ptr nonnull")).count();
    }
    count + all_unknown(module).iter().filter(|it| it.text.contains("@printf")).count()
}

#[test]
fn damage_hides_no_call_and_never_panics() {
    let mut rng = Rng::with_seed(3);
    let sample = [OPAQUE_POINTERS, TYPED_POINTERS].concat();
    let words = Vec::from_iter(sample.split_inclusive([' ', '(', '\n', '!', '"']));
    let mut with_the_call = 0;
    for _ in 0..400 {
        let mut words = words.clone();
        for _ in 0..rng.usize(1..20) {
            let word = words.remove(rng.usize(..words.len()));
            words.insert(rng.usize(..words.len()), if rng.u8(..9) > 0 { word } else { "é" });
        }
        let text = words.concat();
        let module = IrModule::read(&text);
        for unknown in all_unknown(&module) {
            assert_eq!(&text[module.range(unknown.text)], unknown.text);
        }
        let is_call = |start: usize| text[start..].starts_with("@printf(ptr nonnull @text");
        if tokens(&text).any(|token| is_call(token.start)) {
            assert!(accounted_calls(&module) > 0, "{text}");
            with_the_call += 1;
        }
    }
    assert!(with_the_call > 200);
}
