use crate::fixture::{Fixture, declare, target};
use intrinsics_source::{Cfg, NoticeKind};

#[test]
fn module_files_paths_and_includes() {
    let root = r#"mod a; mod c; #[cfg_attr(target_arch = "arm", path = "other/arm.rs")] mod e;
        #[path = "other"] mod inline { mod g; }
        include!(concat!(env!("OUT_DIR"), "/made.rs"));"#;
    let fixture = Fixture::new(root)
        .file("a.rs", r#"mod b; #[path = "beside.rs"] mod s; mod i { #[path = "x.rs"] mod x; }"#)
        .file("a/b.rs", declare(&["crate::Made"]))
        .file("beside.rs", "")
        .file("a/i/x.rs", "")
        .file("c/mod.rs", "mod r#d;")
        .file("c/d.rs", "#![cfg(false)] mod gone;")
        .file("e.rs", declare(&["u16"]))
        .file("other/arm.rs", "mod f;")
        .file("other/f.rs", declare(&["u32"]))
        .file("other/g.rs", "")
        .file("out/made.rs", "type Made = u8;");
    assert_eq!(fixture.on("x86"), ["llvm.f(u8)", "llvm.f(u16)"]);
    assert_eq!(fixture.on("arm"), ["llvm.f(u8)", "llvm.f(u32)"]);
    let source = fixture.read();
    let [missing] = source.notices() else { panic!("{:?}", source.notices()) };
    assert!(!missing.condition.may_hold(&target("arm")));
    assert_eq!(source.unreached_files(), []);
}

#[test]
fn what_was_not_read_is_mentioned() {
    let fixture = Fixture::new(r#"mod gone; #[path = "lib.rs"] mod again; include!(env!("X"));"#)
        .file("stray.rs", declare(&[]))
        .file("prose.rs", r#"// "llvm.f""#)
        .file("package/Cargo.toml", "")
        .file("package/lib.rs", declare(&[]));
    let source = fixture.read();
    let kinds: Vec<_> = source
        .notices()
        .iter()
        .cloned()
        .chain(source.unreached_files())
        .map(|notice| notice.kind)
        .collect();
    let [
        NoticeKind::MissingFile(gone),
        NoticeKind::CircularFile(root),
        NoticeKind::UnknownPath(_),
        NoticeKind::UnreachedFile(stray),
    ] = &kinds[..]
    else {
        panic!("{kinds:?}")
    };
    assert!(gone.ends_with("gone.rs") && source.reaches(root) && !source.reaches(stray));
}

#[test]
fn encodings_keep_names_and_offsets() {
    for literal in [r#""llvm.f""#, r##"r#"llvm.f"#"##, r#""\x6clvm\u{2e}f""#, "\"llvm\\\r\n  .f\""]
    {
        let text = format!(
            "\u{feff}#!/bin/run 'it\r\n/* é /* \" */ */ const C: char = '\"';\r\nextern {{ /*é*/ #[link_name = {literal}] fn f(); }}"
        );
        let source = Fixture::new(&text).read();
        let name = source.declarations()[0].resolve(&Cfg::new()).remove(0).link_name;
        assert_eq!(name.value.as_deref(), Ok("llvm.f"));
        assert_eq!(name.span.line_column(), (3, 30));
        assert_eq!(&text[name.literal.unwrap().range()], literal);
    }
}

#[test]
fn bad_files_are_named() {
    for (text, fault) in [
        (&b"\xff"[..], "UTF-8"),
        (b"fn f() {", "never closed"),
        (b"(]", "matches no"),
        (b"\"a\\", "never closed"),
        (b"\0", "no Rust token"),
    ] {
        let message =
            Fixture::new("mod bad;").file("bad.rs", text).try_read().unwrap_err().to_string();
        assert!(message.contains("bad.rs") && message.contains(fault), "{message}");
    }
}
