//! Shims that travel as bitcode, for targets that have no stable `asm!`.
//!
//! Rust calls one as `extern "C"`. Immediates are ordinary arguments, over which it switches. They,
//! and the memory through which vectors and structs go, are gone once the linker has inlined it.

use std::fmt::Write;

use intrinsics_core::Scalar;

use crate::generate::Plan;
use crate::generate::immediates::range_checks;
use crate::generate::ir::{BodyBuilder, UnnamedFunction};
use crate::generate::rust::tuple;
use crate::refusal::Reason;
use crate::rules::Carried;

/// Whether the C ABI passes it as it is.
fn is_direct(part: &Carried) -> bool {
    let element = part.stand_in.element;
    !part.stand_in.is_vector()
        && matches!(element, Scalar::Int(..=64) | Scalar::Float | Scalar::Double | Scalar::Ptr(_))
}

impl Plan {
    /// The name under which the build script defines it, and the attribute calls it.
    pub fn linked_symbol(&self) -> String {
        let mut symbol = self.symbol(&[]);
        // A link name may have had another signature in another LLVM.
        if let Some(llvm) = self.written_for {
            _ = write!(symbol, "_of{llvm}");
        }
        for (index, part) in self.params.iter().chain(&self.results).enumerate() {
            if part.is_mask_vector() {
                _ = write!(symbol, "_mask{index}{}", part.stand_in.element);
            }
        }
        for values in self.immediates.iter().filter_map(|immediate| immediate.values.as_ref()) {
            let words = values.to_string().replace("..=", "to").replace(" | ", "or");
            _ = write!(symbol, "_{}", words.replace('-', "m"));
        }
        symbol
    }

    /// The result, if it is returned rather than written through pointers.
    fn direct_result(&self) -> Option<&Carried> {
        self.results.first().filter(|only| self.results.len() == 1 && is_direct(only))
    }

    /// Rust that checks the const parameters, calls the linked function and gives its results.
    /// The arguments are in the variables `a0`, `a1` and so on.
    pub(crate) fn linked_body(&self, constants: &[String]) -> Result<String, Reason> {
        // Refuses immediates with too many values, as making the function would.
        self.choices()?;
        let (mut text, mut types, mut arguments) =
            (range_checks(self, constants), Vec::new(), Vec::new());
        for (index, part) in self.params.iter().enumerate() {
            let (pointer, address) =
                if is_direct(part) { ("", "") } else { ("*const ", "&raw const ") };
            types.push(format!("_: {pointer}{}", part.storage()?));
            arguments.push(format!("{address}a{index}"));
        }
        for name in constants {
            types.push("_: i64".to_owned());
            arguments.push(format!("{name} as i64"));
        }
        let (mut returned, mut results) = (String::new(), Vec::new());
        if let Some(only) = self.direct_result() {
            returned = format!(" -> {}", only.storage()?);
            results.push("_returned".to_owned());
        } else {
            for (index, part) in self.results.iter().enumerate() {
                let storage = part.storage()?;
                _ = writeln!(
                    text,
                    "let mut out{index} = ::core::mem::MaybeUninit::<{storage}>::uninit();"
                );
                types.push(format!("_: *mut {storage}"));
                arguments.push(format!("out{index}.as_mut_ptr()"));
                results.push(format!("out{index}.assume_init()"));
            }
        }
        Ok(format!(
            "{text}unsafe extern \"C\" {{ #[link_name = {:?}] fn linked({}){returned}; }}\nlet _returned = linked({});\n{}",
            self.linked_symbol(),
            types.join(", "),
            arguments.join(", "),
            tuple(&results),
        ))
    }
}

/// The IR of the linked function. It branches on its immediates to a call that has them as constants.
pub(crate) fn function(plan: &Plan) -> Result<UnnamedFunction, Reason> {
    // Refuses a type that the Rust side could not hold.
    for part in plan.params.iter().chain(&plan.results) {
        part.storage()?;
    }
    let (mut body, mut params, mut stand_ins) = (BodyBuilder::default(), Vec::new(), Vec::new());
    for (index, part) in plan.params.iter().enumerate() {
        if is_direct(part) {
            params.push(format!("{} %a{index}", part.stand_in));
            stand_ins.push(params[index].clone());
        } else {
            params.push(format!("ptr %a{index}"));
            stand_ins.push(body.load(part, &params[index]));
        }
    }
    params.extend((0..plan.immediates.len()).map(|index| format!("i64 %i{index}")));
    if plan.direct_result().is_none() {
        params.extend((0..plan.results.len()).map(|index| format!("ptr %r{index}")));
    }

    let choices = plan.choices()?;
    for (number, choice) in choices.iter().enumerate() {
        // Rust has checked the immediates, so the last choice needs no test.
        let is_last = number + 1 == choices.len();
        if !is_last {
            branch_on_choice(&mut body, choice, number);
        }
        let values = body.call(plan, &stand_ins, choice);
        if plan.direct_result().is_some() {
            body.line(format_args!("ret {}", values[0]));
        } else {
            for (index, (part, value)) in plan.results.iter().zip(&values).enumerate() {
                body.store(part, value, &format!("ptr %r{index}"));
            }
            body.line(format_args!("ret void"));
        }
        if !is_last {
            _ = writeln!(body.text, "not{number}:");
        }
    }
    let result = plan.direct_result().map_or("void".to_owned(), |it| it.stand_in.to_string());
    Ok(UnnamedFunction { result, params, body })
}

/// Goes on if the immediates have the values of `choice`, and else jumps to the label `not{number}`.
fn branch_on_choice(body: &mut BodyBuilder, choice: &[i64], number: usize) {
    let mut is_chosen = "i1 true".to_owned();
    for (index, value) in choice.iter().enumerate() {
        let is_equal = body.assign("i1", format_args!("icmp eq i64 %i{index}, {value}"));
        is_chosen = body.assign("i1", format_args!("select {is_chosen}, {is_equal}, i1 false"));
    }
    _ = writeln!(body.text, "  br {is_chosen}, label %is{number}, label %not{number}\nis{number}:");
}
