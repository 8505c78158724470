//! Shims that travel as bitcode, for targets that have no stable `asm!`.
//!
//! Rust calls one as `extern "C"`. Immediates are ordinary arguments, over which it switches. They,
//! and the memory through which vectors and structs go, are gone once the linker has inlined it.

use std::fmt::Write;

use intrinsics_core::{Scalar, ValueType};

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
        let values = self.immediates.iter().filter_map(|immediate| immediate.values.as_ref());
        let words = |values: &intrinsics_core::Values| {
            values.to_string().replace("..=", "to").replace(" | ", "or").replace('-', "m")
        };
        // One link name may stand for several forms.
        let form = self.written_for.map(|llvm| format!("_of{llvm}")).unwrap_or_default();
        let masks =
            self.params.iter().chain(&self.results).enumerate().filter(|it| it.1.is_mask_vector());
        let masks: String =
            masks.map(|(index, it)| format!("_mask{index}{}", it.stand_in.element)).collect();
        values.fold(self.symbol(&[]) + &form + &masks, |name, values| name + "_" + &words(values))
    }

    /// The result, if it is returned rather than written through pointers.
    fn direct_result(&self) -> Option<&Carried> {
        self.results.first().filter(|only| self.results.len() == 1 && is_direct(only))
    }

    /// Like [`AssemblyShim::body`](crate::generate::AssemblyShim::body), for a call of the linked function.
    pub(crate) fn linked_body(&self, constants: &[String]) -> Result<String, Reason> {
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
        for (index, part) in self.results.iter().enumerate() {
            let storage = part.storage()?;
            if self.direct_result().is_some() {
                (returned, results) = (format!(" -> {storage}"), vec!["_returned".to_owned()]);
            } else {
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

pub(crate) fn function(plan: &Plan) -> Result<UnnamedFunction, Reason> {
    let (mut body, mut params, mut stand_ins) = (BodyBuilder::default(), Vec::new(), Vec::new());
    for (index, part) in plan.params.iter().enumerate() {
        part.storage()?;
        let ty = if is_direct(part) { part.stand_in } else { ValueType::scalar(Scalar::Ptr(0)) };
        params.push(format!("{ty} %a{index}"));
        stand_ins.push(if is_direct(part) {
            params[index].clone()
        } else {
            body.load(part, &params[index])
        });
    }
    params.extend((0..plan.immediates.len()).map(|index| format!("i64 %i{index}")));
    let result = plan.direct_result();
    params.extend(
        (0..plan.results.len()).filter(|_| result.is_none()).map(|index| format!("ptr %r{index}")),
    );

    let choices = plan.choices()?;
    for (number, choice) in choices.iter().enumerate() {
        let is_last = number + 1 == choices.len();
        if !is_last {
            let mut is_chosen = "i1 true".to_owned();
            for (index, value) in choice.iter().enumerate() {
                let is_equal = body.assign("i1", format_args!("icmp eq i64 %i{index}, {value}"));
                is_chosen =
                    body.assign("i1", format_args!("select {is_chosen}, {is_equal}, i1 false"));
            }
            _ = writeln!(
                body.text,
                "  br {is_chosen}, label %is{number}, label %not{number}\nis{number}:"
            );
        }
        let results = body.call(plan, &stand_ins, choice);
        if result.is_none() {
            for (index, (part, value)) in plan.results.iter().zip(&results).enumerate() {
                part.storage()?;
                body.store(part, value, &format!("ptr %r{index}"));
            }
        }
        body.line(format_args!("ret {}", result.map_or("void", |_| &results[0])));
        body.text.extend((!is_last).then(|| format!("not{number}:\n")));
    }
    Ok(UnnamedFunction {
        result: result.map_or("void".to_owned(), |it| it.stand_in.to_string()),
        params,
        body,
    })
}
