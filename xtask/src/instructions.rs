//! Generates the features of each x86 mnemonic from iced-x86, for the instructions in `asm!`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use iced_x86::{Code, CpuidFeature, EncodingKind, Mnemonic, OpCodeTableKind};
use intrinsics_core::needs::rustc_name;

use crate::needs::cpuid::in_llvm;
use crate::timeline::repository;

const HEADING: &str = "mnemonic\tfeatures\twith ymm\twith zmm\n";

/// Without `{vex}`, LLVM's assembler takes the AVX-512 form of these features' instructions.
const ONLY_ON_REQUEST: [CpuidFeature; 3] =
    [CpuidFeature::AVX_VNNI, CpuidFeature::AVX_IFMA, CpuidFeature::AVX_NE_CONVERT];

/// Writes the table, or with `check` fails unless it is up to date.
pub(crate) fn run(check: bool) -> Result<()> {
    let (path, table) = (repository().join("intrinsics-check/src/guards/x86.tsv"), generate());
    if check {
        ensure!(fs::read_to_string(&path)? == table, "`{}` is out of date", path.display());
        return Ok(());
    }
    Ok(fs::write(path, table)?)
}

fn generate() -> String {
    let mut forms = BTreeMap::<_, Vec<_>>::new();
    for code in Code::values().filter(|code| is_instruction(*code)) {
        forms.entry(format!("{:?}", code.mnemonic()).to_lowercase()).or_default().push(code);
    }
    let mut table = HEADING.to_owned();
    for (mnemonic, codes) in forms {
        let cells = [None, Some("ymm"), Some("zmm")].map(|widest| cell(&codes, widest));
        table += format!("{mnemonic}\t{}", cells.join("\t")).trim_end();
        table.push('\n');
    }
    table
}

fn is_instruction(code: Code) -> bool {
    use Mnemonic::{Db, Dd, Dq, Dw, INVALID};
    let is_of_xeon_phi = code.cpuid_features().contains(&CpuidFeature::KNC);
    !is_of_xeon_phi && !matches!(code.mnemonic(), INVALID | Db | Dw | Dd | Dq)
}

/// The features of the form that an assembler chooses for operands with this widest register. It is
/// `-` for none, and empty if there is no such form.
fn cell(codes: &[Code], widest: Option<&str>) -> String {
    let name = |code: &Code| format!("{code:?}");
    let widest_of = |code: &Code| ["zmm", "ymm"].into_iter().find(|it| name(code).contains(it));
    let rank = |code: &&Code| {
        let is_on_request = code.cpuid_features().iter().any(|it| ONLY_ON_REQUEST.contains(it));
        (is_on_request, code.encoding() == EncodingKind::EVEX, name(code).contains("_mm"))
    };
    let Some(code) = codes.iter().filter(|code| widest_of(code) == widest).min_by_key(rank) else {
        return String::new();
    };
    if is_hint(*code) {
        return "-".to_owned();
    }
    let features =
        Vec::from_iter(code.cpuid_features().iter().filter_map(|&feature| match feature {
            CpuidFeature::RDTSCP => Some("rdtscp".to_owned()),
            _ => Some(rustc_name("x86_64", &in_llvm(feature)?).to_owned()),
        }));
    if features.is_empty() { "-".to_owned() } else { features.join(",") }
}

/// Whether its opcode is one of those that a processor without the feature runs as `nop`.
fn is_hint(code: Code) -> bool {
    let info = code.op_code();
    (info.encoding(), info.table()) == (EncodingKind::Legacy, OpCodeTableKind::T0F)
        && matches!(info.op_code(), 0x0d | 0x18..=0x1f)
}
