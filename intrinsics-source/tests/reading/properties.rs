use crate::fixture::{Fixture, declare, describe};
use fastrand::Rng;
use intrinsics_source::Cfg;
use std::collections::BTreeSet;

const OPTIONS: [&str; 3] = ["a", "b", "c"];

/// A predicate, and its truth table with one bit for each choice of the options.
fn predicate(rng: &mut Rng, depth: u32) -> (String, u8) {
    if depth == 0 {
        let index = rng.usize(..OPTIONS.len());
        return (OPTIONS[index].to_owned(), [0b1010_1010, 0b1100_1100, 0b1111_0000][index]);
    }
    let ((left, p), (right, q)) = (predicate(rng, depth - 1), predicate(rng, depth - 1));
    match rng.u8(..3) {
        0 => (format!("all({left}, {right})"), p & q),
        1 => (format!("any({left}, {right})"), p | q),
        _ => (format!("not({left})"), !p),
    }
}

#[test]
fn variants_are_exactly_those_of_the_truth_table() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let [(first, p), (second, q), (gate, exists)] = [(); 3].map(|()| predicate(&mut rng, 3));
        let text = format!(
            "mod m {{ pub type T = i8; }} use m::*; #[cfg({first})] type T = u8;
            struct S(#[cfg({second})] T); #[cfg({gate})] {}",
            declare(&["T", "S"])
        );
        let meaning = |world: u8| {
            let ty = if p >> world & 1 == 1 { "u8" } else { "i8" };
            format!("llvm.f({ty}, {{{}}})", if q >> world & 1 == 1 { ty } else { "" })
        };
        let expected: BTreeSet<_> =
            (0..8).filter(|world| exists >> world & 1 == 1).map(meaning).collect();
        let mut found = Fixture::new(&text).found();
        found.sort();
        assert_eq!(found, Vec::from_iter(expected), "{text}");
    }
}

#[test]
fn damaged_source_never_panics() {
    let seed = r#"macro_rules ! m { ( $ ( $ n : ident : $ t : ty = $ e : expr ) , * ) => { $ ( type $ n = [ $ t ; $ e ] ; ) * } }
        m ! ( A : u8 = 1 + 2 ) ; pub ( crate ) mod a { pub use super :: { * , A as B } ; } enum E { X = 'é' as u8 }
        # [ cfg_attr ( x , repr ( C ) ) ] struct S < T , const N : usize = 1 > { t : & 'a T } impl < T > U for S < T > { type V = T ; }
        fn f ( ) { extern "C" { # [ link_name = concat ! ( "llvm." , 1.5 ) ] fn g ( a : a :: B , e : E , ... ) -> < S < A > as U > :: V ; } }"#;
    let words: Vec<_> = seed.split_whitespace().collect();
    let is_movable = |word: &str| !"()[]{}".contains(word);
    let mut rng = Rng::with_seed(2);
    for _ in 0..1500 {
        let mut damaged = words.clone();
        for _ in 0..rng.usize(1..12) {
            let (index, word) = (rng.usize(..words.len()), words[rng.usize(..words.len())]);
            if is_movable(words[index]) {
                damaged[index] =
                    if is_movable(word) { word } else { ["", "()", "{}", "[]"][rng.usize(..4)] };
            }
        }
        for declaration in Fixture::new(damaged.join(" "))
            .try_read()
            .iter()
            .flat_map(|source| source.declarations())
        {
            assert!(
                declaration
                    .resolve(&Cfg::new())
                    .iter()
                    .all(|variant| !describe(variant).is_empty())
            );
        }
    }
}
