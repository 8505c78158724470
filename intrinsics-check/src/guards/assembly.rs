//! What the instructions of inline assembly need, and whether they ask the processor.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::feature_bits::Question;
use super::fleet::Family;

/// For each mnemonic, its features with no `ymm` or `zmm` operand, with a `ymm`, and with a `zmm`.
/// `cargo xtask instructions` generates the table.
static X86: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("x86.tsv").lines().skip(1).filter_map(|row| row.split_once('\t')).collect()
});

/// The directives that put bytes among the instructions, or that let the assembler take more.
const HIDING: [&str; 12] = [
    ".2byte",
    ".4byte",
    ".8byte",
    ".arch",
    ".arch_extension",
    ".byte",
    ".cpu",
    ".inst",
    ".long",
    ".quad",
    ".short",
    ".word",
];

const PREFIXES: [&str; 7] = ["lock", "notrack", "rep", "repe", "repne", "repnz", "repz"];

/// An instruction that some processor may lack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct InstructionNeed {
    pub(super) mnemonic: String,
    /// `None` if they are not known.
    pub(super) features: Option<Vec<&'static str>>,
}

/// One statement of a template, in lower case.
pub(super) struct AssemblyStatement {
    pub(super) mnemonic: String,
    operands: String,
}

/// The instructions and directives of a template, without labels, prefixes and comments.
pub(super) fn statements(template: &str, family: Family) -> Vec<AssemblyStatement> {
    let mut pieces = template.split("/*");
    let first = pieces.next().unwrap_or_default();
    let after_comments = pieces.map(|piece| piece.split_once("*/").map_or("", |(_, rest)| rest));
    let text = String::from_iter([first].into_iter().chain(after_comments)).to_lowercase();

    let mut statements = Vec::new();
    for line in text.lines().filter_map(|line| line.split("//").next()) {
        // On aarch64, `#` starts a number.
        let line = line.split(|it| it == '#' && family == Family::X86).next().unwrap_or_default();
        for statement in line.split(';') {
            let is_lead = |word: &&str| word.ends_with(':') || PREFIXES.contains(word);
            let mut words = statement.split_whitespace().skip_while(is_lead);
            let Some(mnemonic) = words.next().map(str::to_owned) else { continue };
            statements.push(AssemblyStatement { mnemonic, operands: String::from_iter(words) });
        }
    }
    statements
}

/// Whether a template for x86 has an SSE instruction of which AVX has a form.
pub(crate) fn has_legacy_sse(template: &str) -> bool {
    statements(template, Family::X86).iter().any(|AssemblyStatement { mnemonic, operands }| {
        (operands.contains("xmm") || operands.contains(":x}"))
            && X86.contains_key(&*format!("v{mnemonic}"))
    })
}

/// The question that some statements ask, if they do nothing else than keep `rbx` around it.
pub(super) fn question(statements: &[AssemblyStatement]) -> Option<Question> {
    let keeps_rbx = |it: &&AssemblyStatement| {
        (it.mnemonic.starts_with("mov") || it.mnemonic.starts_with("xchg"))
            && it.operands.contains("bx")
    };
    let rest =
        Vec::from_iter(statements.iter().filter(|it| !keeps_rbx(it)).map(|it| &*it.mnemonic));
    match rest[..] {
        ["cpuid"] => Some(Question::Cpuid),
        ["xgetbv"] => Some(Question::Xgetbv),
        _ => None,
    }
}

impl AssemblyStatement {
    /// An instruction with no operands.
    pub(super) fn bare(mnemonic: &str) -> Option<Self> {
        let statement = || Self { mnemonic: mnemonic.to_owned(), operands: String::new() };
        X86.contains_key(mnemonic).then(statement)
    }

    /// Whether its result may tell something about the processor.
    pub(super) fn may_ask(&self) -> bool {
        ["cpuid", "mrs", "xgetbv"].contains(&&*self.mnemonic) || HIDING.contains(&&*self.mnemonic)
    }

    /// `None` if every processor has it. On aarch64, the assembler sees to that.
    pub(super) fn need(&self, family: Family) -> Option<InstructionNeed> {
        let features = if HIDING.contains(&&*self.mnemonic) {
            None
        } else if family != Family::X86 || self.mnemonic.starts_with('.') {
            return None;
        } else {
            self.x86_features()
        };
        let is_common = features.as_ref().is_some_and(Vec::is_empty);
        (!is_common).then(|| InstructionNeed { mnemonic: self.mnemonic.clone(), features })
    }

    fn x86_features(&self) -> Option<Vec<&'static str>> {
        let Self { mnemonic, operands } = self;
        // AT&T's syntax adds the operands' size.
        let without_size = || X86.get(mnemonic.strip_suffix(['b', 'w', 'l', 'q'])?);
        let Some(row) = X86.get(&**mnemonic).or_else(without_size) else {
            // These have a name for each way to say their condition or their sizes.
            let starts = ["cmov", "j", "movabs", "movs", "movz", "set"];
            return starts.iter().any(|it| mnemonic.starts_with(it)).then(Vec::new);
        };
        let has = |name, modifier| operands.contains(name) || operands.contains(modifier);
        let width = if has("zmm", ":g}") { 2 } else { usize::from(has("ymm", ":t}")) };
        let has_high_register = (16..32).any(|number| operands.contains(&format!("mm{number}")));
        let needs_evex = mnemonic.starts_with('v') && (has_high_register || has("{k", "{$"));

        let cells = Vec::from_iter(row.split('\t'));
        let cell = if needs_evex { cells.last()? } else { cells.get(width)? };
        let mut features = Vec::from_iter(cell.split(',').filter(|name| *name != "-"));
        if needs_evex && width < 2 && cells.len() == 3 {
            features.push("avx512vl");
        }
        (!cell.is_empty()).then_some(features)
    }
}
