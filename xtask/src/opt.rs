//! An LLVM that is too old for the worker, asked through its program `opt`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use intrinsics_core::OracleError;
use intrinsics_core::live::{AutoUpgrade, ParsedModule};
use intrinsics_core::oracle::{Found, Questions, Upgraded};
use intrinsics_core::toolchain::OPAQUE_POINTERS;
use intrinsics_db::{Rewrite, Signature, Table, Type};
use intrinsics_ir::LlvmMessage;

type OptAnswer<T> = Result<T, OracleError>;

pub(crate) struct Opt {
    program: PathBuf,
    /// It answers all but what AutoUpgrade does.
    table: Table,
    /// Each probe is compared with a plain call, which many share.
    seen: RefCell<HashMap<String, Option<ParsedModule>>>,
}

impl Opt {
    pub(crate) fn new(program: PathBuf, major: u32) -> Self {
        Self { program, table: Table::declaring(major), seen: RefCell::default() }
    }

    /// The tables know no pointee. Nearly every retired intrinsic took `i8*`, and a few a float's.
    fn parse(&self, ir: &str) -> Option<ParsedModule> {
        if self.table.major() >= OPAQUE_POINTERS || typed(ir, "i8") == ir {
            return self.run(ir);
        }
        let usual = self.run(&typed(ir, "i8"));
        let valid = |parsed: Option<ParsedModule>| parsed.filter(|it| it.complaints.is_none());
        let floats = ["float", "double"].into_iter().filter(|it| ir.contains(it));
        let mut others = floats.filter_map(|pointee| valid(self.run(&typed(ir, pointee))));
        valid(usual.clone()).or_else(|| others.next()).or(usual)
    }

    /// `opt` prints nothing for a module that its verifier refuses.
    fn run(&self, ir: &str) -> Option<ParsedModule> {
        let mut opt = Command::new(&self.program);
        opt.arg("-S").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Symbols for a crash's stack trace take a second.
        let mut opt = opt.env("LLVM_DISABLE_SYMBOLIZATION", "1").spawn().expect("`opt` starts");
        let input = opt.stdin.as_mut().expect("it is piped");
        input.write_all(ir.as_bytes()).expect("`opt` reads its input");
        let output = opt.wait_with_output().expect("`opt` ends");
        let module = String::from_utf8_lossy(&output.stdout).into_owned();
        let was_parsed = output.status.code().is_some();
        let complaints = (!output.status.success()).then(|| LlvmMessage::new("`opt` refuses it"));
        was_parsed.then_some(ParsedModule { text: module, complaints })
    }

    /// A name as the tables spell it, without the pointees that [`typed`] brought in.
    fn untyped(&self, name: &mut String) {
        if let Some(found) = self.table.lookup(name).filter(|it| it.is_overloaded()) {
            let suffix = name[found.name().len()..].split('.').map(without_pointee);
            *name = found.name().to_owned() + &Vec::from_iter(suffix).join(".");
        }
    }
}

/// `p0i8` becomes `p0`.
fn without_pointee(part: &str) -> &str {
    let Some(rest) = part.strip_prefix('p') else { return part };
    &part[..1 + rest.bytes().take_while(u8::is_ascii_digit).count()]
}

/// The module with typed pointers.
fn typed(ir: &str, pointee: &str) -> String {
    let (mut typed, mut rest) = (String::new(), ir);
    while let Some((before, after)) = rest.split_once("ptr") {
        let is_type = before.ends_with([' ', '(', '{']);
        let space = after.strip_prefix(" addrspace(").and_then(|_| after.find(')'));
        let (space, after) = after.split_at(space.map_or(0, |end| end + 1));
        typed.extend(if is_type {
            [before, pointee, space, "*"]
        } else {
            [before, "ptr", space, ""]
        });
        rest = after;
    }
    typed + rest
}

impl Questions for Opt {
    fn lookup(&self, link_name: &str) -> OptAnswer<Option<Found>> {
        Questions::lookup(&self.table, link_name)
    }

    fn instance(&self, intrinsic: &Found, slots: &[Type]) -> OptAnswer<Option<Signature>> {
        self.table.instance(intrinsic, slots)
    }

    fn canonical_name(
        &self,
        intrinsic: &Found,
        signature: &Signature,
    ) -> OptAnswer<Option<String>> {
        self.table.canonical_name(intrinsic, signature)
    }

    fn upgrade(&self, link_name: &str, signature: &Signature) -> OptAnswer<Upgraded> {
        let parse = |ir: &str| {
            let mut seen = self.seen.borrow_mut();
            Ok(seen.entry(ir.to_owned()).or_insert_with(|| self.parse(ir)).clone())
        };
        let mut upgraded = AutoUpgrade { llvm: self, parse: &parse }.of(link_name, signature)?;
        match &mut upgraded {
            Upgraded::Rewritten(Rewrite::Renamed(name)) => self.untyped(name),
            Upgraded::Rewritten(Rewrite::Replaced(names)) => {
                names.iter_mut().for_each(|name| self.untyped(name));
            }
            _ => {}
        }
        Ok(upgraded)
    }
}

#[test]
fn pointers_get_a_pointee() {
    let typed = typed("declare ptr @llvm.ptrmask(ptr addrspace(3), <2 x ptr>)", "i8");
    assert_eq!(typed, "declare i8* @llvm.ptrmask(i8 addrspace(3)*, <2 x i8*>)");
}
