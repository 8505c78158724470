use super::*;
use crate::{Linked, ShimCode, ShimRequest, WholeBuild};
use intrinsics_core::Target;
use intrinsics_core::attribute::AttributeOptions;

fn plain(triple: &str) -> WholeBuild {
    WholeBuild::plain(Target::builtin(triple).unwrap())
}

fn random_lock(random: &mut fastrand::Rng) -> Lock {
    let mut lock = Lock::default();
    for index in 0..random.usize(1..4) {
        let mut options = AttributeOptions::default();
        options.add_range("N", &format!("1 | 4..={}", random.u8(5..))).unwrap();
        let constants = ["N", "M"].map(str::to_owned).into_iter().take(random.usize(..3));
        let name = format!("llvm.made.up{index}");
        let request = ShimRequest::new(&name, index, constants, &options, &["avx2".to_owned()]);
        let entry = |triple: &str| {
            let bitcode = (0..random.usize(1..200)).map(|_| random.u8(..)).collect();
            let linked = random.bool().then(|| Linked { symbol: "symbol".to_owned(), bitcode });
            let body = "asm!(\n\n    \"checksum 1\",\n=======\n);\n".to_owned();
            let code = ShimCode { body, linked, results: 1, ..ShimCode::default() };
            let code =
                random.bool().then_some(code).ok_or(StoredRefusal("it is refused".to_owned()));
            let prepared = Prepared { llvm: 22, signature: Some("i32 ()".to_owned()), code };
            LockEntry {
                targets: vec![EntryTarget { triple: triple.to_owned(), predicate: None }],
                prepared,
            }
        };
        let entries = ["x86_64-unknown-linux-gnu", "s390x-unknown-linux-gnu"].map(entry);
        lock.insert(&request, entries.to_vec());
        assert!(lock.requests().any(|it| it == request));
        for LockEntry { targets, prepared } in entries {
            assert_eq!(lock.serving(&request, &plain(&targets[0].triple)), Ok(vec![prepared]));
        }
    }
    lock
}

#[test]
fn it_reads_what_it_wrote_however_an_editor_saves_it() {
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..50 {
        let lock = random_lock(&mut random);
        let text = lock.text();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for saved in [&text, text.trim_end(), &windows] {
            assert_eq!(Lock::parse(saved).as_ref(), Ok(&lock));
        }
    }
}

#[test]
fn no_damage_gives_other_contents() {
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..300 {
        let lock = random_lock(&mut random);
        let mut text = lock.text();
        let at = random.usize(..text.len() - 2);
        match random.u8(..3) {
            0 => text.truncate(at),
            1 => _ = text.remove(at),
            _ => text.replace_range(at..=at, &random.alphanumeric().to_string()),
        }
        assert!(Lock::parse(&text).map_or(true, |read| read == lock), "{text}");
    }
}

const LINUX: &str = "aarch64-unknown-linux-gnu";

/// A file in which each triple has an entry with this predicate and these options of `asm!`. Its
/// `llvm` is the triple's index.
fn lock_of(request: &ShimRequest, lines: &[(&str, &str)], options: &str) -> Lock {
    let entry = |((triple, predicate), llvm): (&(&str, &str), u32)| {
        let body = format!("::core::arch::asm!(\n    options({options}),\n);\n");
        let code = Ok(ShimCode { body, ..ShimCode::default() });
        LockEntry {
            targets: vec![EntryTarget {
                triple: (*triple).to_owned(),
                predicate: Some((*predicate).to_owned()),
            }],
            prepared: Prepared { llvm, signature: Some("void ()".to_owned()), code },
        }
    };
    let mut lock = Lock::default();
    lock.insert(request, lines.iter().zip(0..).map(entry).collect());
    lock
}

fn request(ir: Option<&str>) -> ShimRequest {
    let options = AttributeOptions { ir: ir.map(str::to_owned), ..AttributeOptions::default() };
    ShimRequest::new("llvm.x", 0, [], &options, &[])
}

fn served(lock: &Lock, request: &ShimRequest, build: &WholeBuild) -> Vec<u32> {
    lock.serving(request, build).unwrap().iter().map(|it| it.llvm).collect()
}

#[test]
fn an_entry_serves_another_triple_only_if_its_predicate_holds() {
    let lines = [
        (LINUX, r#"all(target_arch = "aarch64", not(target_os = "netbsd"))"#),
        ("aarch64-unknown-redox", r#"all(target_arch = "aarch64", target_os = "redox")"#),
        ("aarch64-unknown-openbsd", r#"all(any(target_arch = "aarch64"))"#),
    ];
    let lock = lock_of(&request(None), &lines, "");
    let served = |os| served(&lock, &request(None), &plain(&format!("aarch64-unknown-{os}")));
    assert_eq!(["redox", "freebsd", "netbsd"].map(served), [vec![1], vec![0], vec![]]);
}

#[test]
fn an_entry_serves_no_build_that_lacks_its_features_or_forbids_more() {
    let serves = |made_for, options, triple, flags: &str| {
        let lock =
            lock_of(&request(None), &[(made_for, r#"all(target_endian = "little")"#)], options);
        let (target, mut read) =
            (Target::builtin(triple).unwrap(), intrinsics_core::toolchain::Flags::default());
        read.read(flags.split(' '));
        // What cargo would list.
        let own = target.cfg().filter(|it| it.0 == "target_feature").filter_map(|it| it.1);
        let listed = Vec::from_iter(own.filter(|it| !flags.contains("x86-64") || *it != "sse4.1"));
        let build = WholeBuild::new(
            target.clone(),
            intrinsics_core::RustcVersion::new(1, 95),
            &listed,
            read,
        );
        !served(&lock, &request(None), &build).is_empty()
    };
    let (macos, windows) = ("x86_64-apple-darwin", "x86_64-pc-windows-msvc");
    for (made_for, options, triple, flags, expected) in [
        (LINUX, "", "aarch64-linux-android", "", true),
        (LINUX, "", "aarch64-apple-darwin", "", true),
        (LINUX, "", "aarch64-unknown-trusty", "", true),
        (LINUX, "", "aarch64-unknown-none", "", false),
        (LINUX, "nomem", "aarch64-unknown-none", "", true),
        (LINUX, "", LINUX, "-Ctarget-feature=+strict-align", false),
        (LINUX, "nomem", LINUX, "-Ctarget-feature=+reserve-x20", false),
        (LINUX, "", LINUX, "-Ctarget-feature=+sme,+crt-static,-sve", true),
        ("aarch64-unknown-none", "", "aarch64-unknown-hermit", "", true),
        ("x86_64-unknown-linux-gnu", "nomem", "x86_64-fortanix-unknown-sgx", "", false),
        ("x86_64h-apple-darwin", "", macos, "", false),
        (windows, "", windows, "-Ctarget-feature=+rdpid", true),
        (windows, "", "x86_64-win7-windows-msvc", "", false),
        (macos, "", macos, "-Ctarget-cpu=x86-64", false),
        (macos, "", macos, "-Ctarget-cpu=haswell", true),
    ] {
        assert_eq!(
            serves(made_for, options, triple, flags),
            expected,
            "{made_for} {triple} {flags}"
        );
    }
}

#[test]
fn an_entry_serves_another_layout_only_if_its_function_does_not_tell() {
    let lines = [("i686-unknown-linux-gnu", r#"all(target_arch = "x86")"#)];
    for (ty, expected) in [("{ i32, i64 }", false), ("{ i32, ptr }", true), ("i64", true)] {
        let ir =
            format!("define void @f(ptr %p) {{ store {ty} zeroinitializer, ptr %p ret void }}");
        let request = request(Some(&ir));
        let served =
            served(&lock_of(&request, &lines, ""), &request, &plain("i686-pc-windows-msvc"));
        assert_eq!(!served.is_empty(), expected, "{ty}");
    }
}

#[test]
fn only_these_features_of_the_built_in_targets_forbid_something() {
    let restrictions = ["atomics-32", "forced-atomics", "lvi-cfi", "soft-float", "strict-align"];
    for target in
        Target::all().filter(|it| crate::rules::ASSEMBLY_ARCHITECTURES.contains(&it.arch()))
    {
        let usual = Target::of_arch(target.arch()).next().unwrap();
        // Every shim for Arm is aligned strictly, and `cfg` shows its soft floats.
        let counted = if target.arch() == "arm" { &restrictions[..1] } else { &restrictions };
        let expected = counted.iter().any(|it| target.llvm_features().contains(&format!("+{it}")));
        assert_eq!(
            WholeBuild::plain(target.clone()).forbids_code_of(&usual, true),
            expected,
            "{target}"
        );
    }
}
