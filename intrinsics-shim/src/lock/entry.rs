//! One form of a shim on some targets.

use std::fmt;

use super::fields;

/// The variable in which a build script names a file of the symbols that it has linked.
pub const LINKED_SYMBOLS: &str = "LLVM_INTRINSICS_LINKED";

/// What was prepared for some targets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Each triple, with a `cfg` predicate for all targets on which its code means the same. That
    /// is a flat `all(key = "value", not(key = "value"))`. Without one, it serves that triple alone.
    pub targets: Vec<(String, Option<String>)>,
    /// What they share.
    pub prepared: Prepared,
}

/// What LLVM made of one form of an intrinsic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prepared {
    /// That LLVM's major.
    pub llvm: u32,
    /// The form's signature, as LLVM prints it.
    pub signature: String,
    /// The shim, or why there can be none.
    pub code: Result<ShimCode, String>,
}

/// A shim as Rust that needs nothing but `core`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShimCode {
    /// The target features that it needs, whether or not `#[target_feature]` can state them.
    pub features: Vec<String>,
    /// The types in which `body` reads the parameters, from `a0`, `a1` and so on.
    pub parameters: Vec<String>,
    /// The number of members of the tuple that `body` ends in.
    pub results: usize,
    /// The statements of an `unsafe` block.
    pub body: String,
    /// Set if it would be faster with more target features.
    pub slow: Option<Slow>,
    /// Set on a GPU.
    pub linked: Option<Linked>,
}

/// Why a shim is slower than it need be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slow {
    /// The target features that would mend it.
    pub features: Vec<String>,
    /// What it does without them, as a clause.
    pub cause: String,
}

/// The function that a GPU's shim calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linked {
    /// Its name.
    pub symbol: String,
    /// A module that defines it. It is empty unless the shim is prepared.
    pub bitcode: Vec<u8>,
}

impl Entry {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mut targets, mut code) = (Vec::new(), ShimCode::default());
        let (mut llvm, mut signature, mut refusal) = (None, None, None);
        let (head, body) = text.split_once("\n|").unwrap_or((text, ""));
        for line in body.split_terminator('\n') {
            let line = line.strip_prefix('|').unwrap_or(line);
            code.body += line.strip_prefix(' ').unwrap_or(line);
            code.body.push('\n');
        }
        for (key, value) in fields(head) {
            match key {
                "target" => {
                    let (triple, predicate) = target(value);
                    targets.push((triple.to_owned(), predicate.map(str::to_owned)));
                }
                "llvm" => llvm = value.parse().ok(),
                "signature" => signature = Some(value.to_owned()),
                "refused" => refusal = Some(value.to_owned()),
                "feature" => code.features.push(value.to_owned()),
                "parameter" => code.parameters.push(value.to_owned()),
                "slow" => {
                    let (features, cause) = value.split_once(' ')?;
                    let features = features.split(',').map(str::to_owned).collect();
                    code.slow = Some(Slow { features, cause: cause.to_owned() });
                }
                "results" => code.results = value.parse().ok()?,
                "symbol" => value.clone_into(&mut code.linked.get_or_insert_default().symbol),
                "bitcode" => {
                    for at in (0..value.len()).step_by(2) {
                        let byte = u8::from_str_radix(value.get(at..at + 2)?, 16).ok()?;
                        code.linked.as_mut()?.bitcode.push(byte);
                    }
                }
                _ => return None,
            }
        }
        let code = refusal.map_or(Ok(code), Err);
        Some(Self { targets, prepared: Prepared { llvm: llvm?, signature: signature?, code } })
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (triple, predicate) in &self.targets {
            write!(f, "target {triple}")?;
            predicate.iter().try_for_each(|predicate| write!(f, " if {predicate}"))?;
            f.write_str("\n")?;
        }
        let Prepared { llvm, signature, code } = &self.prepared;
        write!(f, "llvm {llvm}\nsignature {signature}")?;
        let code = match code {
            Ok(code) => code,
            Err(reason) => {
                return write!(f, "\nrefused {}", reason.replace(['\n', '\r'], " ").trim());
            }
        };
        code.features.iter().try_for_each(|name| write!(f, "\nfeature {name}"))?;
        code.parameters.iter().try_for_each(|ty| write!(f, "\nparameter {ty}"))?;
        write!(f, "\nresults {}", code.results)?;
        if let Some(Slow { features, cause }) = &code.slow {
            write!(f, "\nslow {} {cause}", features.join(","))?;
        }
        if let Some(Linked { symbol, bitcode }) = &code.linked {
            write!(f, "\nsymbol {symbol}")?;
            for line in bitcode.chunks(64) {
                f.write_str("\nbitcode ")?;
                line.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
            }
        }
        // Editors strip the spaces at the end of a line.
        code.body.lines().try_for_each(|line| write!(f, "\n{}", format!("| {line}").trim_end()))
    }
}

/// The triples at the start of an entry's text, each with its predicate if it has one.
pub(super) fn targets(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split('\n').map_while(|line| line.strip_prefix("target ")).map(target)
}

fn target(value: &str) -> (&str, Option<&str>) {
    value.split_once(" if ").map_or((value, None), |(triple, it)| (triple, Some(it)))
}
