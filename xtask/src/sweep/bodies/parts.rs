//! Steps that use other parts of the module: a constant table, or a helper function.

use std::fmt::Write;

use super::value::{POINTER, integer};
use super::writer::BodyWriter;

impl BodyWriter<'_> {
    /// Loads one of 16 random integers.
    pub(super) fn look_up(&mut self) {
        let (ty, index) = (integer(self.pick(&[8, 16, 32, 64])), self.chained_operand(integer(32)));
        let table = self.table(&ty.to_string());
        let index = self.assign(index.ty, format_args!("and {index}, 15"));
        let place = self.assign(POINTER, format_args!("getelementptr {ty}, ptr @{table}, {index}"));
        let entry = self.assign(ty, format_args!("load {ty}, {place}"));
        self.pending.push(entry);
    }

    /// Calls a helper that has a table of its own. One that `is_recursive` can't be inlined.
    pub(super) fn call_helper(&mut self, is_recursive: bool) {
        let (a, b) = (self.chained_operand(integer(32)), self.operand(integer(32)));
        let (table, name) = (self.table("i32"), self.name());
        let (first, second) = if is_recursive {
            (
                format!("call i32 @{name}(i32 %entry, i32 %less)"),
                format!("call i32 @{name}(i32 %first, i32 %less)"),
            )
        } else {
            ("mul i32 %entry, %less".to_owned(), "udiv i32 %first, %rest".to_owned())
        };
        _ = writeln!(
            self.parts,
            "define internal i32 @{name}(i32 %a, i32 %b) {{
  %index = and i32 %a, 15
  %place = getelementptr i32, ptr @{table}, i32 %index
  %entry = load i32, ptr %place
  %rest = and i32 %b, 3
  %is_done = icmp eq i32 %rest, 0
  br i1 %is_done, label %done, label %more
more:
  %less = sub i32 %b, 1
  %first = {first}
  %second = {second}
  %both = sub i32 %first, %second
  ret i32 %both
done:
  %mixed = xor i32 %entry, %b
  ret i32 %mixed
}}"
        );
        let result = self.assign(a.ty, format_args!("call i32 @{name}({a}, {b})"));
        self.pending.push(result);
    }

    /// Adds a table of 16 integers, and gives its name.
    fn table(&mut self, ty: &str) -> String {
        let entries = Vec::from_iter((0..16).map(|_| format!("{ty} {}", self.rng.i8(..))));
        let name = self.name();
        _ = writeln!(
            self.parts,
            "@{name} = internal constant [16 x {ty}] [{}]",
            entries.join(", ")
        );
        name
    }
}
