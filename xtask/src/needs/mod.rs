//! Finds out what each target intrinsic needs, and which values its immediates take.

mod amdgpu;
mod call;
pub(crate) mod compiles;
mod cpuid;
mod features;
mod immediates;
mod nvptx;
mod subtargets;
mod x86;

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use intrinsics_db::{Definition, Table};

use self::call::Bench;
pub(crate) use self::features::instances;
use self::subtargets::Lister;
use crate::install::Install;
use crate::timeline::{Fact, Timeline};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    install: Install,
    /// Regenerate only these back ends, such as `x86` or `nvvm`
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Regenerate only the lists of features and processors, and probe no intrinsic
    #[arg(long)]
    lists: bool,
}

/// How a back end is probed.
struct Family {
    /// The second part of its intrinsics' names.
    name: &'static str,
    /// Triples and processors. An intrinsic must need the same on all that can compile it.
    /// With none, only its features and processors are listed.
    machines: &'static [(&'static str, &'static str)],
    /// Features that choose a mode or take something away, and so are never switched. A final `*`
    /// matches anything.
    modes: &'static str,
    /// The widths of vector to try. With several, each instance gets a row of its own.
    vector_bits: &'static [u32],
}

const USUAL: Family = Family { name: "", machines: &[], modes: "", vector_bits: &[128] };

const FAMILIES: [Family; 13] = [
    Family {
        name: "x86",
        machines: &[("x86_64-unknown-linux-gnu", "x86-64")],
        modes: "16bit-mode 32bit-mode 64bit* soft-float no-* prefer-* retpoline* lvi-* seses",
        vector_bits: &[128, 256, 512],
    },
    Family { name: "nvvm", machines: &[("nvptx64-nvidia-cuda", "")], ..USUAL },
    Family { name: "amdgcn", machines: &[("amdgcn-amd-amdhsa", "")], ..USUAL },
    Family {
        name: "aarch64",
        machines: &[("aarch64-unknown-linux-gnu", "generic")],
        modes: "no-* reserve-* call-saved-* disable-* execute-only strict-align harden-* tpidr-*",
        ..USUAL
    },
    Family {
        name: "arm",
        machines: &[("arm-none-eabi", "generic"), ("thumb-none-eabi", "generic")],
        modes: "thumb-mode soft-float no* mclass rclass arm* reserve-* execute-only big-endian* \
                strict-align harden-* read-tp-* cortex-* iwmmxt* xscale m3 m5* m7 m85 long-calls",
        ..USUAL
    },
    Family {
        name: "riscv",
        machines: &[("riscv64", "generic-rv64"), ("riscv32", "generic-rv32")],
        // With the longest vectors, LLVM takes a tenth of a second for each function.
        modes: "32bit 64bit e i no-* reserve-* zfinx zdinx zhinx* experimental zvl1024b zvl2048b \
                zvl4096b zvl8192b zvl16384b zvl32768b zvl65536b",
        ..USUAL
    },
    Family {
        name: "ppc",
        machines: &[("powerpc64le-unknown-linux-gnu", "ppc64")],
        modes: "64bit* hard-float spe efpu2 aix* modern-aix-as booke e500 msync ppc4xx ppc6xx",
        ..USUAL
    },
    Family {
        name: "s390",
        machines: &[("s390x-unknown-linux-gnu", "z10")],
        modes: "soft-float backchain",
        ..USUAL
    },
    Family {
        name: "loongarch",
        machines: &[("loongarch64-unknown-linux-gnu", "generic-la64")],
        modes: "32bit 64bit 32s la-*",
        ..USUAL
    },
    Family { name: "wasm", machines: &[("wasm32-unknown-unknown", "mvp")], ..USUAL },
    Family {
        name: "mips",
        modes: "mips16 micromips mips32r6 mips64* mips3 mips4 mips5 cnmips* gp64 ptr64 soft-float \
                single-float fpxx no* sym32 xgot long-calls use-* strict-align p5600 i6*",
        ..USUAL
    },
    Family {
        name: "hexagon",
        modes: "hvx-length* no* reserved-* long-calls tinycore small-data prev65",
        ..USUAL
    },
    Family { name: "bpf", modes: "dummy dwarfris", ..USUAL },
];

/// The new rows of one back end.
#[derive(Default)]
struct Found {
    needs: BTreeSet<Fact>,
    immediates: BTreeSet<Fact>,
}

pub(crate) fn run(Options { install, only, lists }: &Options) -> Result<()> {
    let (_, major) = install.version()?;
    let (table, lister) = (Table::nearest(major), Lister::build(install)?);
    let bench = Bench(install.live()?);
    for family in FAMILIES.iter().filter(|it| only.is_empty() || only.contains(&it.name.into())) {
        let (start, prefix) = (Instant::now(), format!("llvm.{}.", family.name));
        let intrinsics: Vec<_> =
            table.intrinsics().filter(|it| it.name().starts_with(&prefix)).collect();
        let mut subtargets = lister.list(family)?;
        if *lists || family.machines.is_empty() {
            if family.name == "nvvm" {
                nvptx::probe(&bench, family, &mut subtargets, table, &[])?;
            }
            store(major, [("subtargets", family.name, subtargets.facts(family))])?;
            continue;
        }
        let mut found = match family.name {
            "nvvm" => nvptx::probe(&bench, family, &mut subtargets, table, &intrinsics)?,
            "amdgcn" => amdgpu::probe(&bench, family, &subtargets, install, table, &intrinsics)?,
            _ => features::probe(&bench, family, &subtargets, table, &intrinsics),
        };
        if family.name == "x86" {
            x86::Raiser { bench: &bench, family, subtargets: &subtargets, table }
                .raise(install, &mut found)?;
        }
        println!("{}, in {:.0?}", coverage(family, &intrinsics, &found), start.elapsed());
        store(
            major,
            [
                ("needs", &prefix, found.needs),
                ("immediates", &prefix, found.immediates),
                ("subtargets", family.name, subtargets.facts(family)),
            ],
        )?;
    }
    store(major, [("immediates", "llvm.prefetch", immediates::of_prefetch(&bench, table))])
}

/// Replaces the rows whose names start with each prefix.
fn store<const N: usize>(major: u32, sheets: [(&str, &str, BTreeSet<Fact>); N]) -> Result<()> {
    let mut timeline = Timeline::read()?;
    for (sheet, prefix, mut facts) in sheets {
        let stored = timeline.facts(sheet, |other| other == major);
        facts.extend(stored.into_iter().filter(|(name, _)| !name.starts_with(prefix)));
        timeline.replace(sheet, major, facts)?;
    }
    timeline.write()
}

fn coverage(family: &Family, intrinsics: &[Definition], found: &Found) -> String {
    let known: BTreeSet<_> = found.needs.iter().map(|(name, _)| name.as_str()).collect();
    let [plain, overloaded] = [false, true].map(|is_overloaded| {
        let all = intrinsics.iter().filter(|it| it.is_overloaded() == is_overloaded);
        let count = all.clone().filter(|it| known.contains(it.name())).count();
        format!("{count} of {}", all.count())
    });
    let (name, immediates) = (family.name, found.immediates.len());
    format!("{name}: {plain} plain, {overloaded} overloaded, {immediates} immediates")
}

/// A row's value: its clauses, then any remark.
fn row(clauses: impl IntoIterator<Item = String>, remark: Option<&str>) -> String {
    let words: Vec<_> = clauses.into_iter().chain(remark.map(|it| format!("({it})"))).collect();
    if words.is_empty() { "-".to_owned() } else { words.join(" ") }
}
