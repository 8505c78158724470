//! The `asm!` and `naked_asm!` in the body of an entry.

/// Words that come before an x86 mnemonic, and have no operands of their own.
const PREFIXES: [&str; 3] = ["lock", "{{vex}}", "{{evex}}"];

pub(super) struct AsmBlock<'a> {
    pub(super) is_naked: bool,
    pub(super) instructions: Vec<AsmLine<'a>>,
    /// Each as it is written, such as `r0 = in(reg) in0,`.
    pub(super) operands: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub(super) struct AsmLine<'a> {
    pub(super) mnemonic: &'a str,
    pub(super) operands: &'a str,
}

impl<'a> AsmBlock<'a> {
    /// A body has one for each group of values of its immediates.
    pub(super) fn all_in(body: &'a str) -> Vec<Self> {
        let (mut lines, mut all) = (body.lines().map(str::trim), Vec::new());
        while let Some(start) = lines.find(|line| line.ends_with("asm!(")) {
            let is_naked = start.contains("naked_asm");
            let mut block = Self { is_naked, instructions: Vec::new(), operands: Vec::new() };
            for line in lines.by_ref().take_while(|line| *line != ");") {
                match line.strip_prefix('"').and_then(|line| line.strip_suffix("\",")) {
                    Some(text) if text.starts_with("/*") => {}
                    Some(text) => block.instructions.push(AsmLine::parse(text)),
                    None => block.operands.push(line),
                }
            }
            all.push(block);
        }
        all
    }

    /// Whether rustc chooses the registers of its operands.
    pub(super) fn is_renamed(&self) -> bool {
        self.named_operands().next().is_some()
    }

    /// The name of each operand whose register rustc chooses, and its class.
    pub(super) fn named_operands(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.operands.iter().filter_map(|operand| {
            let (name, rest) = operand.split_once(" = ")?;
            Some((name, rest.split_once('(')?.1.split_once(')')?.0))
        })
    }

    /// The registers that it is declared to overwrite, besides its operands.
    pub(super) fn clobbers(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().filter_map(|it| it.strip_prefix("out(\"")?.strip_suffix("\") _,"))
    }

    /// Whether an instruction has this text among its operands.
    pub(super) fn mentions(&self, text: &str) -> bool {
        self.instructions.iter().any(|instruction| instruction.operands.contains(text))
    }
}

impl<'a> AsmLine<'a> {
    fn parse(text: &'a str) -> Self {
        let text = PREFIXES.iter().fold(text, |text, it| text.trim_start_matches(it).trim_start());
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        Self { mnemonic, operands: operands.trim_start() }
    }
}
