//! Printing and parsing, on seeded random input.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use fastrand::Rng;
use intrinsics_db::{
    Definition, Lanes, MAX_TYPE_DEPTH, Pattern, Properties, Releases, Rewrite, Scalar, Signature,
    Type, ValueType,
};

const CASES: usize = 5000;

fn value(rng: &mut Rng) -> ValueType {
    let named = rng.choice(Scalar::named()).unwrap().0;
    let elements = [named, Scalar::Int(rng.u32(1..300)), Scalar::Ptr(rng.u32(..4))];
    let element = rng.choice(elements).unwrap();
    let count = rng.u32(1..3000);
    let lanes = rng.choice([Lanes::None, Lanes::Fixed(count), Lanes::Scalable(count)]).unwrap();
    ValueType { lanes: if element.is_lane() { lanes } else { Lanes::None }, element }
}

fn members(rng: &mut Rng, depth: u32) -> Vec<Type> {
    (0..rng.u8(..4)).map(|_| member(rng, depth)).collect()
}

fn member(rng: &mut Rng, depth: u32) -> Type {
    match rng.u8(..4) {
        0 if depth > 0 => Type::Struct { fields: members(rng, depth - 1), packed: rng.bool() },
        1 if depth > 0 => {
            Type::Array { length: rng.u64(..), element: Box::new(member(rng, depth - 1)) }
        }
        _ => value(rng).into(),
    }
}

fn signature(rng: &mut Rng) -> Signature {
    let result = if rng.u8(..4) == 0 { Type::Void } else { member(rng, 3) };
    Signature { result, params: members(rng, 3), variadic: rng.bool() }
}

#[track_caller]
fn assert_round_trip<T: FromStr + Display + Debug + PartialEq>(value: T) {
    let text = value.to_string();
    assert_eq!(text.parse().ok(), Some(value), "{text}");
}

/// Whether `text` parses. If so, it must survive being printed.
fn is_accepted<T: FromStr + Display + Debug + PartialEq>(text: &str) -> bool {
    text.parse::<T>().map(assert_round_trip).is_ok()
}

fn damaged(rng: &mut Rng, text: &str) -> String {
    const PIECES: [&str; 14] =
        ["", "<", ">", "{", "}", "[", "(", ",", "...", "0", "99999999999999999999", "T", "é", "\0"];
    let start = rng.usize(..=text.len());
    let end = text.len().min(start + rng.usize(..4));
    [&text[..start], rng.choice(PIECES).unwrap(), &text[end..]].concat()
}

#[test]
fn types_and_signatures_survive_printing() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..CASES {
        assert_round_trip(member(&mut rng, 4));
        assert_round_trip(signature(&mut rng));
    }
}

#[test]
fn damaged_text_is_refused_or_understood() {
    let mut rng = Rng::with_seed(2);
    let overloaded: Vec<_> = Definition::all().filter(|it| it.is_overloaded()).collect();
    let mut accepted = 0;
    for _ in 0..CASES {
        let texts = [
            member(&mut rng, 3).to_string(),
            signature(&mut rng).to_string(),
            rng.choice(&overloaded).unwrap().pattern().to_string(),
            "reads argmem imm(1, -8..=7) imm(2)".to_owned(),
            "renamed llvm.sqrt".to_owned(),
            "19-22".to_owned(),
        ];
        let text = rng.choice(&texts).unwrap();
        let text = &damaged(&mut rng, text);
        let parsers = [
            is_accepted::<Type>,
            is_accepted::<Signature>,
            is_accepted::<Pattern>,
            is_accepted::<Properties>,
            is_accepted::<Rewrite>,
            is_accepted::<Releases>,
        ];
        accepted += usize::from(parsers.map(|parser| parser(text)).contains(&true));
    }
    assert!((1..CASES / 2).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn what_is_no_type_is_refused() {
    for text in ["", "i0", "i32 i32", "<0 x i8>", "<4 x <4 x i8>>", "{ void }", "{ i8, }", "[2 x]"]
    {
        assert!(text.parse::<Type>().is_err(), "{text}");
    }
    for text in ["i32", "i32 (void)", "i32 (..., i32)", "i32 (i32"] {
        assert!(text.parse::<Signature>().is_err(), "{text}");
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("{}i8{}", "{".repeat(depth), "}".repeat(depth)).parse::<Type>();
    assert!(nested(MAX_TYPE_DEPTH).is_ok());
    assert!(nested(MAX_TYPE_DEPTH + 1).is_err());
    assert!(nested(1_000_000).is_err());
}
