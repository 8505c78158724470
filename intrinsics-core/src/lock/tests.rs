use super::*;
use crate::attribute::AttributeOptions;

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
            let code = random.bool().then_some(code).ok_or("it is refused".to_owned());
            let prepared = Prepared { llvm: 22, signature: "i32 ()".to_owned(), code };
            Entry { targets: vec![(triple.to_owned(), None)], prepared }
        };
        let entries = ["a", "b"].map(entry);
        lock.insert(&request, entries.to_vec());
        assert!(lock.requests().any(|it| it == request));
        for Entry { targets, prepared } in entries {
            assert_eq!(lock.serving(&request, &targets[0].0, &|_, _| false), [prepared]);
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

#[test]
fn an_entry_serves_another_triple_only_if_its_predicate_holds() {
    let request = ShimRequest::new("llvm.x", 0, [], &AttributeOptions::default(), &[]);
    let entry = |triple: &str, predicate: &str, llvm| Entry {
        targets: vec![(triple.to_owned(), Some(predicate.to_owned()))],
        prepared: Prepared { llvm, signature: "void ()".to_owned(), code: Err("no".to_owned()) },
    };
    let mut lock = Lock::default();
    let entries = [
        entry("plain", r#"all(arch = "a", not(os = "odd"))"#, 1),
        entry("own", r#"all(arch = "a", os = "own")"#, 2),
        entry("later", r#"all(any(arch = "a"))"#, 3),
    ];
    lock.insert(&request, entries.to_vec());
    let served = |triple, os| {
        let is_set = |key: &str, value: &str| [("arch", "a"), ("os", os)].contains(&(key, value));
        Vec::from_iter(lock.serving(&request, triple, &is_set).iter().map(|it| it.llvm))
    };
    assert_eq!(
        [served("own", "own"), served("new", "new"), served("new", "odd")],
        [vec![2], vec![1], vec![]]
    );
}
