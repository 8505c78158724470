//! The instructions that the kernels of `examples/kernels` execute, against the same in C.
//!
//! `.ci/run kernels` runs it with the tools that it needs. Loops of unknown length are not unrolled on
//! either side.

mod building;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use building::{RISCV64, library, linker, runner};
use support::{REPOSITORY, cross, succeed};

/// A count is the difference between these, so that what surrounds the loop drops out.
const ROUNDS: [usize; 2] = [256, 768];
const X86_64: &str = "x86_64-unknown-linux-gnu";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Counter {
    Valgrind,
    Qemu,
    /// Neither runs AVX-512 or AMX.
    Text,
}

/// A kernel's name, its target, its counter, and the feature in `/proc/cpuinfo` that timing it needs.
const KERNELS: [(&str, &str, Counter, &str); 13] = [
    ("dpbf16ps", X86_64, Counter::Text, "avx512_bf16"),
    ("reduce", X86_64, Counter::Valgrind, "avx2"),
    ("compress", X86_64, Counter::Text, "avx512f"),
    ("gemm", X86_64, Counter::Valgrind, "fma"),
    ("distances", X86_64, Counter::Valgrind, "avx2"),
    ("rotate", X86_64, Counter::Valgrind, "avx2"),
    ("masked", X86_64, Counter::Valgrind, "avx2"),
    ("amx", X86_64, Counter::Text, ""),
    ("smmla", cross::AARCH64, Counter::Qemu, ""),
    ("bfdot", cross::AARCH64, Counter::Qemu, ""),
    ("sdot_lane", cross::AARCH64, Counter::Qemu, ""),
    ("sve", cross::AARCH64, Counter::Qemu, ""),
    ("rvv", RISCV64, Counter::Qemu, ""),
];

struct Program {
    triple: &'static str,
    path: PathBuf,
}

fn clang(triple: &str, name: &str, flags: &[&str], object: &Path) {
    let mut clang = Command::new(env::var_os("CLANG").unwrap_or("clang".into()));
    clang.arg(Path::new(REPOSITORY).join(format!("benches/kernels/{name}.c")));
    let (triple, own) = match triple {
        RISCV64 => ("riscv64-linux-gnu", &["-march=rv64gcv"][..]),
        _ => (triple, &[][..]),
    };
    clang.args([
        "--no-default-config",
        "-O3",
        "-fPIC",
        "-ffreestanding",
        "-c",
        "-mllvm=-unroll-runtime=false",
    ]);
    succeed(clang.arg(format!("--target={triple}")).args(own).args(flags).arg("-o").arg(object));
}

impl Program {
    fn new(name: &str, triple: &'static str, folder: &Path) -> Self {
        let arch = triple.split('-').next().unwrap().trim_end_matches("gc");
        let [own, driver, path] = [arch, "driver.o", name].map(|it| folder.join(it));
        if !own.exists() {
            clang(triple, arch, &[], &own);
        }
        clang(triple, "driver", &[&format!("-DKERNEL={name}")], &driver);
        let library = library(triple, &["-Cllvm-args=-unroll-runtime=false"]);
        succeed(linker(triple).args([&driver, &own, &library]).arg("-o").arg(&path));
        Self { triple, path }
    }

    fn command(&self, before: &[&str], mode: &str, rounds: usize) -> Command {
        let mut words = runner(self.triple);
        words.extend(before.iter().map(|it| (*it).to_owned()));
        words.extend([self.path.display().to_string(), mode.to_owned(), rounds.to_string()]);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.path.parent().unwrap());
        command
    }

    fn executed(&self, counter: Counter, mode: &str, rounds: usize) -> usize {
        if counter == Counter::Qemu {
            let flags = ["-d", "exec,nochain", "-D", "log"];
            // The variable was renamed in qemu 8.1.
            let one_by_one = ["QEMU_SINGLESTEP", "QEMU_ONE_INSN_PER_TB"].map(|name| (name, "1"));
            succeed(self.command(&flags, mode, rounds).envs(one_by_one));
            return fs::read_to_string(self.path.with_file_name("log")).unwrap().lines().count();
        }
        let output = succeed(&mut self.command(&["valgrind", "--tool=callgrind"], mode, rounds));
        let text = String::from_utf8(output.stderr).unwrap();
        text.split_once("Collected : ").unwrap().1.lines().next().unwrap().parse().unwrap()
    }

    /// The length of the longest loop in a function, or in the shim that it calls.
    fn in_text(&self, symbol: &str) -> usize {
        let listing = succeed(
            Command::new("llvm-objdump").args(["-d", "--no-show-raw-insn"]).arg(&self.path),
        );
        let listing = String::from_utf8(listing.stdout).unwrap();
        let function = |name: &str| {
            listing.split("\n\n").find(|it| it.lines().next().is_some_and(|it| it.contains(name)))
        };
        let own = function(&format!("<{symbol}>")).unwrap();
        let has_loop = |text: &&str| longest_loop(text).is_some();
        longest_loop(Some(own).filter(has_loop).or_else(|| function("tile_product")).unwrap())
            .unwrap()
    }

    /// The instructions in one round of the kernel in Rust, and of the kernel in C.
    fn instructions(&self, name: &str, counter: Counter) -> [f64; 2] {
        [("rust", name.to_owned()), ("c", format!("c_{name}"))].map(|(mode, symbol)| {
            if counter == Counter::Text {
                return self.in_text(&symbol) as f64;
            }
            let [few, many] = ROUNDS.map(|rounds| self.executed(counter, mode, rounds));
            (many - few) as f64 / (ROUNDS[1] - ROUNDS[0]) as f64
        })
    }
}

/// From the target of a conditional jump backwards to that jump.
fn longest_loop(function: &str) -> Option<usize> {
    let lines = Vec::from_iter(function.lines().filter_map(|line| line.trim().split_once(':')));
    let length = |(index, (_, instruction)): (usize, &(&str, &str))| {
        let mut words = instruction.split_whitespace();
        words.next().filter(|it| it.starts_with('j') && *it != "jmp")?;
        let target = words.next()?.strip_prefix("0x")?;
        Some(index + 1 - lines[..index].iter().position(|(address, _)| *address == target)?)
    };
    lines.iter().enumerate().filter_map(length).max()
}

fn main() {
    let (folder, mut slower) = (tempfile::tempdir().unwrap(), Vec::new());
    let processor = fs::read_to_string("/proc/cpuinfo").unwrap();
    println!("| Kernel | Counted by | Rust | C | Ratio | Time |\n|---|---|---|---|---|---|");
    for (name, triple, counter, feature) in KERNELS {
        let program = Program::new(name, triple, folder.path());
        let is_here = processor.split_whitespace().any(|it| it == feature);
        if is_here || counter == Counter::Qemu {
            succeed(&mut program.command(&[], "same", ROUNDS[0]));
        }
        let time = is_here.then(|| succeed(&mut program.command(&[], "time", ROUNDS[0])).stdout);
        let (time, [rust, c]) = (time.unwrap_or_default(), program.instructions(name, counter));
        let time = String::from_utf8_lossy(&time);
        println!("| `{name}` | {counter:?} | {rust:.2} | {c:.2} | {:.2} | {time} |", rust / c);
        slower.extend((rust > 1.05 * c && rust > c + 1.01).then_some(name));
    }
    assert!(slower.is_empty(), "over 5% and one instruction a round more than C: {slower:?}");
}
