//! Finds the values that the verifier or a back end takes for an immediate.

use std::collections::BTreeSet;

use intrinsics_core::live::{Machine, Output};
use intrinsics_db::{Scalar, Table, Values};

use super::call::{Bench, ProbedCall, machine};
use crate::timeline::Fact;

/// A back end that takes this checks nothing.
const HUGE: i64 = 1 << 20;

/// A row's value for each immediate of `call`, which compiles, whose values can be told.
pub(super) fn probe(
    bench: &Bench,
    family: &str,
    call: &ProbedCall,
    machine: &Machine,
) -> Vec<String> {
    let values = |param: usize| {
        let compile = |value, output| {
            let mut call = call.clone();
            call.constants[param] = Some(value);
            bench.output(&call.ir(), machine, output)
        };
        let is = |bits| call.signature.params[param] == Scalar::Int(bits).into();
        match family {
            "x86" => x86(compile, is(8)),
            // On the others, what one immediate may be often depends on another, or on features.
            "loongarch" | "riscv" | "s390" | "prefetch" if is(32) || is(64) => {
                interval(|value| compile(value, Output::Assembly).is_some())
            }
            _ => None,
        }
    };
    let open = call.immediates.iter().filter(|it| it.range.is_none());
    open.filter_map(|it| Some(format!("{}: {}", it.param, values(it.param)?))).collect()
}

/// The verifier limits this one on every target.
pub(super) fn of_prefetch(bench: &Bench, table: Table) -> BTreeSet<Fact> {
    let (name, machine) = ("llvm.prefetch", machine("aarch64-unknown-linux-gnu", "generic", ""));
    let call = table.get(name).and_then(|it| ProbedCall::new(table, it, &[Scalar::Ptr(0).into()]));
    let call = call.and_then(|call| bench.settle(&call, &machine));
    let values = call.iter().flat_map(|call| probe(bench, "prefetch", call, &machine));
    values.map(|values| (name.to_owned(), values)).collect()
}

/// The values around 0 and 1, if nothing hints at holes or at more beyond them.
fn interval(takes: impl Fn(i64) -> bool) -> Option<Values> {
    if !takes(1) || !takes(0) || takes(HUGE) {
        return None;
    }
    let reach = |sign: i64| {
        let mut bad = (0..=20).map(|power| 1 << power).find(|it| !takes(sign * it))?;
        let mut good = bad / 2;
        // Most fields are full.
        if takes(sign * (bad - 1)) {
            good = bad - 1;
        } else if !takes(sign * (good + 1)) {
            bad = good + 1;
        }
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            *(if takes(sign * middle) { &mut good } else { &mut bad }) = middle;
        }
        let beyond = [bad + 1, bad + 2, 2 * bad, 4 * bad];
        (!beyond.iter().any(|it| takes(sign * it))).then_some(sign * good)
    };
    Some((reach(-1)?..=reach(1)?).into())
}

/// x86 checks only rounding modes, so the rest is read from the code.
fn x86(compile: impl Fn(i64, Output) -> Option<Vec<u8>>, is_byte: bool) -> Option<Values> {
    let text = |value| String::from_utf8(compile(value, Output::Assembly)?).ok();
    let Some(one) = text(1) else {
        let modes: Values = (0..16).filter(|mode| text(*mode).is_some()).collect();
        return (modes.contains(4) && modes.contains(8)).then_some(modes);
    };
    if one.contains("%tmm") {
        // The back end adds the number to its first tile register, and checks nothing.
        let names = |tile: &i64| text(*tile).is_some_and(|it| it.contains(&format!("%tmm{tile}")));
        let tiles: Values = (0..16).take_while(names).collect();
        return (is_byte && tiles.count() > 2).then_some(tiles);
    }
    if text(8)?.contains(",8)") && text(4)?.contains(",4)") {
        return Some([1, 2, 4, 8].into_iter().collect());
    }
    // In a field of eight bits the eighth counts, and the ninth doesn't.
    let code = |value| compile(value, Output::Object);
    let low = code(1)?;
    (code(129)? != low && (is_byte || code(257)? == low)).then(|| (0..=255).into())
}
