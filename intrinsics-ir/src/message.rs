//! What LLVM's messages mean.
//!
//! LLVM tells the kinds of its errors apart by nothing but their words. Those words stand here alone.

use std::fmt;
use std::process::ExitStatus;

/// What LLVM prints before the reason for a fatal error.
const FATAL: &str = "LLVM ERROR: ";

/// What LLVM prints before any other error, after its place if it has one.
const ERROR: &str = "error: ";

/// A back end prints this before the name of a function that has something which it doesn't support.
const IN_FUNCTION: &str = "in function ";

/// It stands for the last words of an LLVM that has none.
const CRASHED: &str = "LLVM crashed";

const CANNOT_SELECT: &str = "Cannot select";

/// What follows the reason for a crash.
const STACK_DUMP: [&str; 3] = ["PLEASE submit a bug report", "Stack dump", "Exception Code: "];

/// What `llc`, `opt` and `llvm-as` add to the verifier's complaints.
const UNVERIFIED: [&str; 3] =
    ["input module cannot be verified", "input module is broken", "does not verify as correct"];

/// What LLVM said of a module that it refused or could not compile. It may have several lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LlvmMessage(String);

/// Why `llc`, `opt` or `llvm-as` failed, as far as its words tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolComplaint {
    /// LLVM gave up with a fatal error.
    Fatal(LlvmMessage),
    /// The parser or the verifier refused the module.
    Invalid(LlvmMessage),
    /// The back end or the assembler reported an error.
    Diagnostic(LlvmMessage),
    /// The words are not about the module: the program can't start, or it lacks the back end.
    Unrelated,
}

impl LlvmMessage {
    /// The name under which LLVM must get a module, for [`LlvmMessage::parser_error`] to find its line.
    pub const INPUT: &str = "input";

    /// The message with this text.
    pub fn new(text: &str) -> Self {
        Self(text.trim_end().to_owned())
    }

    /// An error that LLVM has handed to a diagnostic handler, in the words that `llc` would print.
    pub fn of_diagnostic(description: &str) -> Self {
        Self::new(&format!("{ERROR}{description}"))
    }

    /// What a process printed before it died with this status.
    pub fn of_crash(last_words: &str, status: ExitStatus) -> Self {
        match last_words.trim() {
            "" => Self(format!("{CRASHED} ({status})")),
            words => Self::new(words),
        }
    }

    /// What a program of LLVM printed, without its own name before a line or a dump of its stack.
    pub fn of_tool(printed: &str, program: &str) -> Self {
        let names = [format!("{program}: "), format!("{program}.exe: ")];
        let mut lines = Vec::new();
        for line in printed.lines() {
            if STACK_DUMP.iter().any(|start| line.starts_with(start)) {
                break;
            }
            let after_name = names.iter().find_map(|name| line.rsplit_once(name));
            lines.push(after_name.map_or(line, |(_, rest)| rest));
        }
        Self(lines.join("\n").trim().replace("<stdin>", Self::INPUT))
    }

    /// All of its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Sorts a message that came from [`LlvmMessage::of_tool`], and keeps the part that gives the cause.
    pub fn tool_complaint(&self) -> ToolComplaint {
        let is_unverified = |line: &str| UNVERIFIED.iter().any(|words| line.contains(words));
        if let Some((_, reason)) = self.0.split_once(FATAL) {
            return ToolComplaint::Fatal(Self::new(reason));
        }
        if is_unverified(&self.0) {
            let complaints = Vec::from_iter(self.0.lines().filter(|line| !is_unverified(line)));
            return ToolComplaint::Invalid(Self::new(&complaints.join("\n")));
        }
        if self.0.starts_with(&format!("{}:", Self::INPUT)) {
            return ToolComplaint::Invalid(self.clone());
        }
        match self.0.find(ERROR) {
            // Warnings may come first. The first error is the one that counts.
            Some(start) if !self.0.contains("unable to get target for") => {
                let rest = &self.0[self.0[..start].rfind('\n').map_or(0, |end| end + 1)..];
                let first = rest.split_once("\nerror: ").map_or(rest, |(first, _)| first);
                ToolComplaint::Diagnostic(Self::new(first))
            }
            _ => ToolComplaint::Unrelated,
        }
    }

    /// Whether rustc would pass over this diagnostic, and keep the code that comes with it. It reports
    /// only what LLVM calls unsupported in a function, and the assembler's errors.
    pub fn is_ignored_by_rustc(&self) -> bool {
        self.0
            .strip_prefix(ERROR)
            .is_some_and(|it| !it.contains(IN_FUNCTION) && !it.contains(ERROR))
    }

    /// Whether LLVM died and gave no cause.
    pub fn is_wordless_crash(&self) -> bool {
        self.cause().starts_with(CRASHED)
    }

    /// Whether any line speaks of an error. The last words of a crash may be only warnings.
    pub fn names_an_error(&self) -> bool {
        self.0.lines().any(is_error)
    }

    /// The line that gives the cause, without the words that only say that it is an error.
    fn cause_line(&self) -> &str {
        // If LLVM has only warned of a name that it does not know, it has ended without a word.
        let is_said = |line: &&str| !line.is_empty() && !line.contains("is not a recognized");
        let mut lines = self.0.lines().map(str::trim).filter(is_said);
        let line = lines.clone().find(|line| is_error(line)).or(lines.next());
        line.unwrap_or(CRASHED).trim_start_matches(FATAL).trim_start_matches(ERROR)
    }

    /// The cause in one line, with its place. Of a node that can't be selected it says no more than that.
    pub fn cause(&self) -> &str {
        let line = self.cause_line();
        if line.starts_with(CANNOT_SELECT) { CANNOT_SELECT } else { line }
    }

    /// The cause in one line that is the same in every run and for every function: it has no place, no
    /// function's name, and no addresses or numbers of nodes.
    pub fn summary(&self) -> Self {
        const LONGEST: usize = 200;
        let line = self.cause_line();
        let mut cause = line.rsplit_once(ERROR).map_or(line, |(_, cause)| cause);
        if let Some((_, function)) = cause.split_once(IN_FUNCTION)
            && let Some((_, after_signature)) = function.split_once("): ")
        {
            cause = after_signature;
        }
        let words = Vec::from_iter(cause.split_whitespace().filter(|word| !is_node(word)));
        Self(words.join(" ").chars().filter(|it| !it.is_control()).take(LONGEST).collect())
    }

    /// The line (from 1) at which the parser stopped, and its reason.
    pub fn parser_error(&self) -> Option<(usize, &str)> {
        // It is `input:LINE:COLUMN: error: REASON`.
        self.0.lines().find_map(|line| {
            let (place, reason) = line.split_once(": error: ")?;
            let (number, _column) =
                place.split_once(Self::INPUT)?.1.strip_prefix(':')?.split_once(':')?;
            Some((number.parse().ok()?, reason))
        })
    }

    /// The verifier's first complaint, and the lines after it. Those start with the values that the
    /// complaint is about, in LLVM's own spelling.
    pub fn first_complaint(&self) -> (&str, impl Iterator<Item = &str>) {
        let mut lines = self.0.lines();
        (lines.next().unwrap_or_default(), lines)
    }

    /// The name that the verifier wants for an overloaded intrinsic. It gives one only if it accepts
    /// the types.
    pub fn right_name(&self) -> Option<&str> {
        self.0.lines().find_map(|line| Some(line.split_once("Should be: ")?.1))
    }

    /// Whether more target features might mend what the back end fails on.
    pub fn may_lack_features(&self) -> bool {
        [CANNOT_SELECT, "Do not know how", "feature"]
            .iter()
            .any(|words| self.cause().contains(words))
    }

    /// Whether the call lacks the attribute `elementtype`.
    pub fn asks_for_element_type(&self) -> bool {
        self.0.to_lowercase().contains("elementtype")
    }

    /// The first thing that the assembler needs for an instruction. That is LLVM's name for a feature,
    /// except on 32-bit Arm, where it is a predicate such as `VFP2`.
    pub fn assembler_requirement(&self) -> Option<String> {
        if let Some((_, listed)) = self.0.split_once("instruction requires: ") {
            return listed.split_whitespace().next().map(str::to_owned);
        }
        // RISC-V goes on with `'Zbb' (Basic Bit-Manipulation) or ..`.
        self.0.split_once("requires the following: ")?.1.split('\'').nth(1).map(str::to_lowercase)
    }

    /// The names between single quotes, as which RISC-V lists the features that don't go together.
    pub fn quoted_names(&self) -> impl Iterator<Item = &str> {
        self.0.split('\'').skip(1).step_by(2)
    }
}

fn is_error(line: &str) -> bool {
    line.contains("ERROR") || line.contains("error:")
}

/// Whether a word is a node of a selection graph, such as `t12:` or `0x55d0,`.
fn is_node(word: &str) -> bool {
    let name = word.trim_end_matches(',').split(':').next().unwrap_or_default();
    name.starts_with("0x") || name.strip_prefix('t').is_some_and(|it| it.parse::<u32>().is_ok())
}

impl fmt::Display for LlvmMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LlvmMessage {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_leaves_out_what_differs_between_runs() {
        let summary = |text| LlvmMessage::new(text).summary().0;
        let unselected = "LLVM ERROR: Cannot select: t5: i32 = ctpop 0x55d0, t2\n  t2: i32 = undef";
        assert_eq!(summary(unselected), "Cannot select: i32 = ctpop");
        assert_eq!(LlvmMessage::new(unselected).cause(), "Cannot select");
        let unsupported = "warning: x\nerror: <unknown>:0:0: in function f0 void (ptr): no SSE\n";
        assert_eq!(summary(unsupported), "no SSE");
    }

    #[test]
    fn the_words_of_a_tool_are_sorted_by_their_cause() {
        let complaint = |text| LlvmMessage::of_tool(text, "llc").tool_complaint();
        let ToolComplaint::Invalid(parse) =
            complaint("llc: error: llc: <stdin>:3:7: error: expected type")
        else {
            panic!()
        };
        assert_eq!(parse.parser_error(), Some((3, "expected type")));
        let fatal = complaint("LLVM ERROR: no\nPLEASE submit a bug report\nStack dump:");
        assert_eq!(fatal, ToolComplaint::Fatal(LlvmMessage::new("no")));
        let first = ToolComplaint::Diagnostic(LlvmMessage::of_diagnostic("one"));
        assert_eq!(complaint("warning: x\nerror: one\nerror: two"), first);
        assert_eq!(complaint("llc: error: unable to get target for 'x'"), ToolComplaint::Unrelated);
    }

    #[test]
    fn rustc_ignores_a_diagnostic_without_a_function() {
        let is_ignored = |text| LlvmMessage::of_diagnostic(text).is_ignored_by_rustc();
        assert!(is_ignored("llvm.loongarch.crc.w.d.w: requires loongarch64."));
        assert!(!is_ignored("<unknown>:0:0: in function f void (): no SSE"));
    }
}
