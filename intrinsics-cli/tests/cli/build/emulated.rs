//! Compares the verdicts on guards with what random programs do under qemu.

use std::process::Command;

use super::build;
use crate::sandbox::Sandbox;

/// Each feature, an instruction that needs it, and its test with `cpuid` as leaf, register and bit.
const FEATURES: [(&str, &str, (u32, &str, u32)); 12] = [
    ("ssse3", "pshufb xmm0, xmm0", (1, "ecx", 9)),
    ("sse4.1", "pmulld xmm0, xmm0", (1, "ecx", 19)),
    ("sse4.2", "pcmpgtq xmm0, xmm0", (1, "ecx", 20)),
    ("popcnt", "popcnt eax, eax", (1, "ecx", 23)),
    ("aes", "aesenc xmm0, xmm0", (1, "ecx", 25)),
    ("pclmulqdq", "pclmulqdq xmm0, xmm0, 0", (1, "ecx", 1)),
    ("avx", "vxorps ymm0, ymm0, ymm0", (1, "ecx", 28)),
    ("f16c", "vcvtph2ps xmm0, xmm0", (1, "ecx", 29)),
    ("fma", "vfmadd132ps xmm0, xmm0, xmm0", (1, "ecx", 12)),
    ("avx2", "vpaddd ymm0, ymm0, ymm0", (7, "ebx", 5)),
    ("bmi1", "andn eax, eax, eax", (7, "ebx", 3)),
    ("bmi2", "pdep eax, eax, eax", (7, "ebx", 8)),
];

/// No processor here lacks a feature and has one that implies it.
const PROCESSORS: [&str; 12] = [
    "qemu64",
    "Conroe",
    "Penryn",
    "Nehalem",
    "Westmere,-popcnt",
    "SandyBridge",
    "IvyBridge,-aes",
    "Haswell,-fma",
    "Haswell,-avx2",
    "Haswell,-bmi2,-f16c",
    "Haswell,-pclmulqdq",
    "Haswell",
];

/// Ways to keep the result of `TEST`, each with items and with a statement that runs `RUN` if it holds.
const KEEPERS: [(&str, &str); 24] = [
    ("", "if TEST { RUN }"),
    ("", "if !(TEST) { return; } RUN"),
    ("#[inline(never)] fn has() -> bool { TEST }", "if has() { RUN }"),
    ("#[inline(never)] fn leave() { if !(TEST) { std::process::exit(0) } }", "leave(); RUN"),
    ("#[inline(never)] fn go(ok: bool) { if ok { RUN } }", "go(false); go(TEST);"),
    ("static OK: AtomicBool = AtomicBool::new(false);", "OK.store(TEST, Relaxed); if OK.load(Relaxed) { RUN }"),
    ("static OK: AtomicBool = AtomicBool::new(true);", "if !(TEST) { OK.store(false, Relaxed) } if OK.load(Relaxed) { RUN }"),
    (
        "static STATE: AtomicU8 = AtomicU8::new(255);
         #[cold] fn ask() -> bool { let ok = TEST; STATE.store(ok as u8, Relaxed); ok }",
        "for _ in 0..black_box(2) { if match STATE.load(Relaxed) { 255 => ask(), known => known != 0 } { RUN } }",
    ),
    ("static OK: OnceLock<bool> = OnceLock::new();", "if *OK.get_or_init(|| TEST) { RUN }"),
    ("static OK: LazyLock<bool> = LazyLock::new(|| TEST);", "if *OK { RUN }"),
    ("static F: OnceLock<fn()> = OnceLock::new();", "F.get_or_init(|| if TEST { || RUN } else { || () })()"),
    ("#[inline(never)] fn pick() -> Option<fn()> { (TEST).then_some(|| RUN) }", "if let Some(f) = pick() { f() }"),
    (
        "trait Work { fn work(&self) {} } struct Fast; struct Plain;
         impl Work for Plain {} impl Work for Fast { fn work(&self) { RUN } }
         #[inline(never)] fn pick() -> Box<dyn Work> { if TEST { Box::new(Fast) } else { Box::new(Plain) } }",
        "black_box(pick()).work()",
    ),
    (
        "struct Token; #[inline(never)] fn token() -> Option<Token> { (TEST).then_some(Token) }
         #[inline(never)] fn with(_: Token) { RUN }",
        "if let Some(token) = token() { with(token) }",
    ),
    (
        "struct Engine { calls: u64, ok: bool }
         #[inline(never)] fn work(e: &mut Engine) { e.calls += 1; if e.ok { RUN } }",
        "work(black_box(&mut Box::new(Engine { calls: 0, ok: TEST })))",
    ),
    (
        "#[derive(Debug)] enum Level { Plain, Fast(u32) }
         #[inline(never)] fn level() -> Level { if TEST { Level::Fast(black_box(3)) } else { Level::Plain } }",
        "let level = level(); black_box(format!(\"{level:?}\")); if let Level::Fast(_) = level { RUN }",
    ),
    ("", "let ok = TEST; std::thread::spawn(move || if ok { RUN }).join().unwrap()"),
    ("", "std::thread::spawn(|| if TEST { RUN }).join().unwrap()"),
    ("thread_local!(static OK: bool = TEST);", "if OK.with(|ok| *ok) { RUN }"),
    ("static OK: Mutex<Option<bool>> = Mutex::new(None);", "if *OK.lock().unwrap().get_or_insert_with(|| TEST) { RUN }"),
    (
        "#[inline(never)] fn has(what: u8) -> bool { match what { 0 => true, 1 => false, _ => TEST } }",
        "if has(black_box(0)) && !has(black_box(1)) && has(black_box(2)) { RUN }",
    ),
    (
        "",
        "let mut flags = vec![false; black_box(3)]; flags[black_box(0)] = true;
         if TEST { flags[black_box(1)] = true } if flags[black_box(1)] { RUN }",
    ),
    (
        "",
        "let mut names = std::collections::HashSet::from([\"any\"]);
         if TEST { names.insert(\"fast\"); } if names.contains(\"fast\") { RUN }",
    ),
    (
        "static TABLE: [(fn() -> bool, fn()); 2] = [(|| TEST, || RUN), (|| true, || ())];",
        "black_box(&TABLE[..]).iter().find(|row| row.0()).unwrap().1()",
    ),
];

const START: &str = "#![allow(unused)]
use std::{arch::{asm, x86_64::*}, hint::black_box, sync::{*, atomic::{*, Ordering::Relaxed}}};
";

struct Program {
    text: String,
    /// Whether each kernel's tests name all of its features.
    is_covered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Guarded,
    Unproved,
    Reported,
}

impl Program {
    fn draw(rng: &mut fastrand::Rng) -> Self {
        let (mut text, mut is_covered) = (START.to_owned(), true);
        let parts = rng.usize(1..=2);
        for part in 0..parts {
            let count = rng.usize(1..=3);
            let needed = rng.choose_multiple(FEATURES, count);
            let mut tested = needed.clone();
            if rng.u8(0..3) == 0 {
                tested.swap_remove(rng.usize(..tested.len()));
                is_covered = false;
            }
            tested.extend(rng.choice(FEATURES).filter(|_| rng.bool()));
            rng.shuffle(&mut tested);
            let tests = Vec::from_iter(tested.iter().map(|&(name, _, (leaf, register, bit))| {
                match rng.u8(0..4) {
                    0 => format!(
                        "(__cpuid(0).eax >= {leaf} && __cpuid({leaf}).{register} >> {bit} & 1 == 1)"
                    ),
                    _ => format!("is_x86_feature_detected!({name:?})"),
                }
            }));
            let test =
                if tests.is_empty() { "black_box(true)".to_owned() } else { tests.join(" && ") };

            let names = Vec::from_iter(needed.iter().map(|it| it.0)).join(",");
            let code = Vec::from_iter(needed.iter().map(|it| it.1)).join("; ");
            // A kernel may also be assembly alone.
            let attribute = if rng.u8(0..5) == 0 {
                String::new()
            } else {
                format!("#[target_feature(enable = {names:?})]")
            };
            let (items, statement) = rng.choice(KEEPERS).unwrap();
            let module = format!(
                "mod part{part} {{ use super::*;
                    {attribute} unsafe fn kernel() {{ asm!({code:?}, out(\"eax\") _, out(\"xmm0\") _) }}
                    {items}
                    pub fn run() {{ {statement} }}
                }}\n"
            );
            text += &module.replace("TEST", &test).replace("RUN", "unsafe { kernel() }");
        }
        let calls = String::from_iter((0..parts).map(|part| format!("part{part}::run(); ")));
        Self { text: format!("{text}fn main() {{ {calls}}}\n"), is_covered }
    }

    /// Gives the verdict, and whether the program dies on some processor. A wrong one gives its report.
    fn judge(&self) -> Result<(Verdict, bool), String> {
        let sandbox = Sandbox::new(&[("main.rs", &self.text)]);
        let run = build(&sandbox, "main.rs --edition 2021 -A inline_blocked -W unproved_guard");
        assert_eq!(run.status, Some(0), "{}{}", self.text, run.stderr);
        let verdict =
            match ["undetected_feature", "unproved_guard"].map(|it| run.stderr.contains(it)) {
                [true, _] => Verdict::Reported,
                [_, true] => Verdict::Unproved,
                _ => Verdict::Guarded,
            };
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        let built =
            rustc.current_dir(sandbox.path()).args(["main.rs", "-O", "--edition=2021"]).status();
        assert!(built.unwrap().success());
        let dies_on = |cpu: &str| {
            let mut qemu = Command::new("qemu-x86_64");
            let run =
                qemu.current_dir(sandbox.path()).args(["-cpu", cpu, "./main"]).output().unwrap();
            !run.status.success()
        };
        let dies = PROCESSORS.into_iter().any(dies_on);
        let is_wrong = verdict == Verdict::Guarded && dies
            || self.is_covered && (dies || verdict == Verdict::Reported);
        if is_wrong {
            return Err(format!("{verdict:?}, and dies: {dies}\n{}{}", self.text, run.stderr));
        }
        if let Some(command) = run.stderr.split('`').find(|it| it.starts_with("qemu-x86_64 -cpu "))
        {
            let shows_it = dies_on(command.rsplit(' ').next().unwrap());
            return Ok((verdict, dies || shows_it));
        }
        Ok((verdict, dies))
    }
}

#[test]
fn no_guarded_program_dies_and_no_covered_one_is_reported() {
    if Command::new("qemu-x86_64").arg("--version").output().is_err() {
        return crate::skip::say("there is no qemu-x86_64");
    }
    let setting =
        |name, default| std::env::var(name).map_or(default, |it: String| it.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(setting("DIFFERENTIAL_SEED", 1));
    let count = setting("DIFFERENTIAL_PROGRAMS", 20) as usize;
    let programs = Vec::from_iter((0..count).map(|_| Program::draw(&mut rng)));

    let mut results = Vec::new();
    std::thread::scope(|scope| {
        let halves = programs.chunks(count.div_ceil(2));
        let threads =
            halves.map(|half| scope.spawn(|| Vec::from_iter(half.iter().map(Program::judge))));
        Vec::from_iter(threads).into_iter().for_each(|it| results.extend(it.join().unwrap()));
    });
    let wrong = Vec::from_iter(results.iter().filter_map(|it| it.clone().err()));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    for verdict in [Verdict::Guarded, Verdict::Unproved, Verdict::Reported] {
        let all = Vec::from_iter(results.iter().flatten().filter(|it| it.0 == verdict));
        println!(
            "{verdict:?}: {}, of which {} die",
            all.len(),
            all.iter().filter(|it| it.1).count()
        );
        assert!(verdict == Verdict::Unproved || all.len() >= count / 10, "too few are {verdict:?}");
    }
}
