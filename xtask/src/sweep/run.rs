//! Runs shims among sentinels, and compares their results with those of direct calls.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use fastrand::Rng;
use intrinsics_core::internal::{AttributeOptions, ShimRequest, is_available, output};
use intrinsics_core::live::Output;
use intrinsics_core::{Checker, Signature, Values, architectures};
use intrinsics_shim::{Build, Error, Plan, Shim};

use super::maker::{Maker, Selected};
use super::{bodies, instrument, reference};
use crate::needs::instances;
use crate::rustc::toolchain;

const HARNESS: [(&str, &str); 4] = [
    ("main.rs", include_str!("harness/main.rs")),
    ("context.rs", include_str!("harness/context.rs")),
    ("runtime.rs", include_str!("harness/runtime.rs")),
    ("watch.rs", include_str!("harness/watch.rs")),
];

/// How many shims one program holds.
const BATCH: usize = 500;

struct Case {
    /// The shim, and a function that calls it with the slots.
    items: String,
    /// Its entry in the harness's list.
    entry: String,
    /// The object file of the direct call.
    direct: Vec<u8>,
}

struct Runner<'a> {
    maker: &'a Maker,
    /// Cargo's runner for the target, if it has one.
    emulator: Option<String>,
    /// The features that the processor is known to have.
    features: Vec<String>,
}

pub(super) fn sweep(
    maker: &Maker,
    one_in: usize,
    bodies: usize,
    seed: u64,
    named: &[String],
) -> Result<()> {
    let (runner, mut rng) = (Runner::new(maker)?, Rng::with_seed(seed));
    let arch = maker.target.arch();
    let overloaded =
        maker.table.intrinsics().filter(|it| it.is_overloaded() && is_available(it.name(), arch));
    // Their result must be a mask, which LLVM does not check, and which no instance here has.
    let overloaded = overloaded.filter(|it| !it.name().ends_with(".mask"));
    let overloaded = overloaded
        .flat_map(|it| instances(maker.table, it, maker.arch.widths))
        .map(|it| it.link_name);
    let widening: Vec<_> = maker
        .arch
        .widening
        .iter()
        .copied()
        .filter(|it| runner.features.iter().any(|has| has == it))
        .collect();
    let mut wanted = Vec::from_iter(
        named
            .iter()
            .map(|it| it.split_once(':').unwrap_or((it, "")))
            .map(|it| (it.0.to_owned(), it.1)),
    );
    for name in maker.plain().map(|it| it.name().to_owned()).chain(overloaded) {
        let feature =
            widening.get(rng.usize(..=widening.len())).filter(|_| architectures(&name).is_none());
        if rng.usize(..one_in.max(1)) == 0 {
            wanted.push((name, feature.copied().unwrap_or_default()));
        }
    }
    let mut cases = Vec::new();
    for (name, feature) in &wanted {
        cases.extend(runner.case(cases.len(), name, feature)?);
    }
    let (before, mut inline) = (cases.len(), 0);
    for _ in 0..bodies {
        let feature = widening.get(rng.usize(..=widening.len())).copied().unwrap_or_default();
        let widest =
            maker.arch.widths.iter().copied().filter(|it| *it <= 128 || !feature.is_empty());
        let widest = rng.choice(Vec::from_iter(widest)).unwrap_or(128).max(128);
        let (text, constant) = (bodies::random(&mut rng, widest), rng.i64(1..8));
        let (case, is_inline) = runner
            .body(cases.len(), &text, constant, feature)
            .with_context(|| format!("with {feature:?} and N = {constant}:\n{text}"))?;
        inline += usize::from(is_inline);
        cases.extend(case);
    }
    if bodies > 0 {
        let made = cases.len() - before;
        println!(
            "{made} of {bodies} random functions of IR get a shim, and {inline} of those are inline"
        );
        ensure!(made * 10 >= bodies * 9, "too few functions of IR get a shim");
    }
    let mut counts = BTreeMap::<String, usize>::new();
    for batch in cases.chunks(BATCH) {
        for line in runner.run(batch)?.lines() {
            let verdict = line.split(' ').next().unwrap_or_default();
            *counts.entry(verdict.to_owned()).or_default() += 1;
            if verdict == "differs" {
                println!("{line}");
            }
        }
    }
    let [agrees, varies, faults, differs] =
        ["agrees", "varies", "faults", "differs"].map(|it| counts.get(it).copied().unwrap_or(0));
    println!(
        "{} with LLVM {}: {} shims for this processor; {agrees} agree with a direct call; {varies} keep \
         their promises, but have no one result; {faults} can't run here; {differs} differences",
        maker.target,
        maker.table.major(),
        cases.len()
    );
    ensure!(agrees + varies + faults + differs == cases.len(), "some shims were not reported");
    ensure!(differs == 0, "some shims are wrong");
    ensure!(agrees * 2 > cases.len(), "too few shims ran");
    Ok(())
}

impl<'a> Runner<'a> {
    fn new(maker: &'a Maker) -> Result<Self> {
        let emulator = maker.cargo_setting("RUNNER");
        let (cpu, more) =
            if emulator.is_some() { maker.arch.emulated } else { ("native", &[][..]) };
        let mut rustc = toolchain()?.command();
        rustc.env("RUSTC_BOOTSTRAP", "-1").args([
            "--print=cfg",
            &format!("-Ctarget-cpu={cpu}"),
            "--target",
            maker.target.triple(),
        ]);
        let printed = output(&mut rustc)?;
        let features = printed.lines().filter_map(|line| line.strip_prefix("target_feature="));
        Ok(Self {
            maker,
            emulator,
            features: features
                .map(|it| it.trim_matches('"'))
                .chain(more.iter().copied())
                .map(str::to_owned)
                .collect(),
        })
    }

    /// `None` if there is no shim, or if this processor lacks its features.
    fn case(&self, number: usize, name: &str, feature: &str) -> Result<Option<Case>> {
        let maker = self.maker;
        let Ok(Some((plan, signature))) = maker.plan(name) else { return Ok(None) };
        // As for a user: the features that are given or inferred, and else all that there are.
        let given = feature.split_terminator(',').map(str::to_owned).collect();
        let builds = [given, self.features.clone()].map(|features| maker.build(None, features));
        let builds: Vec<Build> =
            builds.iter().filter_map(|it| it.for_plan(&plan, maker.table.major()).ok()).collect();
        let Some(selected) = maker.select(&plan, &builds)? else { return Ok(None) };
        let Ok(shim) = maker.generator.shim(&selected.plan, &selected.build) else {
            return Ok(None);
        };
        let direct = reference::function(&format!("direct{number}"), &selected, &signature);
        let is_here = self.emulator.is_some() && !maker.arch.is_partly_emulated
            || shim.features.iter().all(|it| self.features.contains(it));
        let Some(direct) = direct.filter(|_| is_here && !plan.diverges()) else { return Ok(None) };
        self.compared(number, &selected, &shim, &signature, &direct)
    }

    /// The case of a function of IR, unless its shim is refused, and whether that is inline.
    fn body(
        &self,
        number: usize,
        text: &str,
        constant: i64,
        feature: &str,
    ) -> Result<(Option<Case>, bool)> {
        let (maker, mut options) = (self.maker, AttributeOptions::default());
        options.ir = Some(text.to_owned());
        options.ranges.push(("N".to_owned(), Values::from(constant..=constant)));
        let request =
            ShimRequest::new(&format!("@random{number}"), 0, ["N".to_owned()], &options, &[]);
        let forms = Checker::new(maker.table, maker.rustc).forms_for(&request, &maker.target);
        let form = forms.map_err(|report| anyhow!("{report}"))?.swap_remove(0);
        let (plan, signature) =
            (Plan::requested(&request, &form)?, form.declared.context("it has no signature")?);
        let build = maker.build(None, feature.split_terminator(',').map(str::to_owned).collect());
        let build = build.for_plan(&plan, maker.table.major())?;
        let shim = match maker.generator.shim(&plan, &build) {
            Err(error) if matches!(error.placed().0, Error::Refused(_)) => {
                return Ok((None, false));
            }
            shim => shim?,
        };
        let selected = Selected { plan, build, choice: vec![constant] };
        let direct = reference::function(&format!("direct{number}"), &selected, &signature);
        // The text is compiled as it is, without being optimised and without what it claims.
        let (head, body) = text.split_once("{\n").context("it has no body")?;
        let head = head
            [..=head.rfind(" @").and_then(|at| Some(at + head[at..].find(')')?)).unwrap_or(0)]
            .replace("define", "define internal");
        let definition = format!("{head} {{\n{}", body.replace("${N}", &constant.to_string()));
        let direct = direct
            .context("a type has no slot")?
            .replace(&format!("@{}", request.link_name), "@random");
        let (_, direct) = direct.split_once('\n').context("it has no declaration")?;
        let case = self.compared(
            number,
            &selected,
            &shim,
            &signature,
            &format!("{definition}\n{direct}"),
        )?;
        Ok((case, shim.is_inline()))
    }

    /// `None` if LLVM can't compile the IR of the `direct` call.
    fn compared(
        &self,
        number: usize,
        selected: &Selected,
        shim: &Shim,
        signature: &Signature,
        direct: &str,
    ) -> Result<Option<Case>> {
        let (maker, plan) = (self.maker, &selected.plan);
        let name = &plan.link_name;
        let features = [&selected.build.features[..], &shim.features].concat();
        let machine = maker.build(None, features).machine();
        let ir = format!("target triple = \"{}\"\n{direct}", machine.triple);
        let Ok(Ok(direct)) = maker.generator.live().compile(&ir, &machine, Output::Object) else {
            return Ok(None);
        };

        let function = format!("shim{number}");
        let arguments: String =
            (0..plan.params.len()).map(|slot| format!("take(from, {slot}),")).collect();
        let results: String = match plan.results.len() {
            1 => "put(to, 0, results);".to_owned(),
            count => (0..count).map(|slot| format!("put(to, {slot}, results.{slot});")).collect(),
        };
        let items = format!(
            "{}unsafe fn call{number}(from: *const u8, to: *mut u8) {{ let results = {}({arguments}); {results} }}\n\
             unsafe extern \"C\" {{ fn direct{number}(from: *const u8, to: *mut u8); }}\n{}",
            instrument::instrumented(&shim.function(&function)?, maker.arch)?,
            selected.instance(&function),
            instrument::watched(
                &format!("\"C\" fn watched{number}(_: *const u8, _: *mut u8)"),
                &format!("direct{number}"),
                maker.arch
            ),
        );
        let entry = format!(
            "Case {{ name: {:?}, is_generic: {}, params: &[{}], shim: call{number}, direct: watched{number} }},\n",
            format!("{name}:{}", selected.build.features.first().map_or("", String::as_str)),
            name.starts_with("llvm.") && architectures(name).is_none(),
            reference::lanes(selected, signature).join(", "),
        );
        Ok(Some(Case { items, entry, direct }))
    }

    /// A line for each case.
    fn run(&self, cases: &[Case]) -> Result<String> {
        let folder = tempfile::tempdir()?;
        let (mut items, mut entries, mut objects) = (String::new(), String::new(), String::new());
        for (index, case) in cases.iter().enumerate() {
            (items, entries) = (items + &case.items, entries + &case.entry);
            fs::write(folder.path().join(format!("{index}.o")), &case.direct)?;
            writeln!(objects, "{index}.o")?;
        }
        let cases = format!("{items}const CASES: &[Case] = &[{entries}];");
        for (name, text) in HARNESS.into_iter().chain([
            ("arch.rs", self.maker.arch.context),
            ("cases.rs", &*cases),
            ("objects", &objects),
        ]) {
            fs::write(folder.path().join(name), text)?;
        }
        let mut rustc = self.maker.rustc_command();
        rustc.current_dir(&folder).args([
            "main.rs",
            "-Copt-level=1",
            "-Cpanic=abort",
            "-Awarnings",
        ]);
        // A direct call may need a function that the runtime lacks. It then faults.
        rustc.args([
            "-Clink-arg=@objects",
            "-Clink-arg=-lm",
            "-Clink-arg=-zundefs",
            "-Crelro-level=off",
        ]);
        rustc.args(self.has_std()?.then_some("--cfg=has_std"));
        output(&mut rustc)?;
        let program = folder.path().join("main").display().to_string();
        let mut words =
            self.emulator.iter().flat_map(|it| it.split_whitespace()).chain([&*program]);
        Ok(output(Command::new(words.next().unwrap_or_default()).args(words).current_dir(&folder))?)
    }

    /// If not, the harness makes do with `core`, `alloc` and the C library.
    fn has_std(&self) -> Result<bool> {
        let folder = output(self.maker.rustc_command().arg("--print=target-libdir"))?;
        let mut files = fs::read_dir(folder.trim_end())?.flatten();
        Ok(files.any(|it| it.file_name().to_string_lossy().starts_with("libstd-")))
    }
}
