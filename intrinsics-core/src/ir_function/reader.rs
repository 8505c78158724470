//! Finding a function's signature and calls, and what it may not have or keep.

use std::ops::Range;

use intrinsics_db::{Signature, Type};

use super::lexer::{Kind, Token, entries, tokens, tree};
use super::{Edit, IrCall, IrError, IrFunction};
use crate::attribute::LINK_PREFIX;

/// Attributes and metadata that say what code does to memory, or that it ends. `asm!` is told only
/// what LLVM infers without them.
const CLAIMS: [&str; 18] = [
    "argmemonly",
    "dead_on_return",
    "dead_on_unwind",
    "initializes",
    "writable",
    "inaccessiblemem_or_argmemonly",
    "inaccessiblememonly",
    "memory",
    "mustprogress",
    "nofree",
    "noreturn",
    "nosync",
    "nounwind",
    "readnone",
    "readonly",
    "speculatable",
    "willreturn",
    "writeonly",
];

/// The same among metadata, and what refers to debug information.
const ATTACHMENTS: [&str; 5] =
    ["!dbg", "!invariant.group", "!invariant.load", "!tbaa", "!tbaa.struct"];

/// These make a parameter something else than the value that Rust passes.
const PASSING: [&str; 4] = ["byref", "byval", "inalloca", "preallocated"];

type Read<T> = Result<T, IrError>;

#[derive(Default)]
struct Reader {
    /// The signature and the line of the `define`.
    head: Option<(Signature, usize)>,
    calls: Vec<IrCall>,
    edits: Vec<(Range<usize>, Edit)>,
}

pub(super) fn read(text: String) -> Read<IrFunction> {
    let (all, mut reader) = (tokens(&text), Reader::default());
    let mut rest = &all[..];
    while !rest.is_empty() {
        rest = &rest[reader.entity(rest, &text)?..];
    }
    let Reader { head, calls, mut edits } = reader;
    let (signature, line) =
        head.ok_or(IrError { line: 1, message: "there is no `define`".to_owned() })?;
    edits.sort_by_key(|(range, _)| range.start);
    Ok(IrFunction { signature, line, calls, text, edits })
}

impl Reader {
    /// Reads what starts at the top level, and gives the number of its tokens.
    fn entity(&mut self, tokens: &[Token<'_>], text: &str) -> Read<usize> {
        let first = &tokens[0];
        let is_assigned = tokens.get(1).is_some_and(|it| it.is("="));
        let is_named = first.kind == Kind::Metadata && is_assigned && node(first).is_none();
        match first.text {
            "define" if self.head.is_some() => refuse(first, "a shim has only one `define`"),
            "define" => self.define(tokens, text),
            "module" => refuse(first, "a shim can't have module-level assembly"),
            "declare" => {
                let name = tokens.iter().position(|it| it.kind == Kind::Global).unwrap_or(0);
                intrinsic(&tokens[name])?;
                // Each call says its own types, and the attributes are claims.
                let end = name + 1 + tree(&tokens[name + 1..]);
                Ok(self.remove(&tokens[..end + rest_of_line(&tokens[end - 1..]) - 1]))
            }
            "attributes" if tokens.len() > 3 => Ok(self.remove(&tokens[..3 + tree(&tokens[3..])])),
            "source_filename" | "target" => Ok(self.remove(&tokens[..rest_of_line(tokens)])),
            _ if is_named => Ok(self.remove(&tokens[..rest_of_line(tokens)])),
            _ if first.kind == Kind::Global => refuse(first, "a shim can't have a global"),
            _ => self.code(&tokens[..tree(tokens)], text).map(|()| tree(tokens)),
        }
    }

    fn define(&mut self, tokens: &[Token<'_>], text: &str) -> Read<usize> {
        let first = &tokens[0];
        let name = tokens.iter().position(|it| it.kind == Kind::Global);
        let Some(name) = name.filter(|name| tokens.get(name + 1).is_some_and(|it| it.is("(")))
        else {
            return refuse(first, "expected `define TYPE @NAME(PARAMETERS) {`");
        };
        let closed = name + 1 + tree(&tokens[name + 1..]);
        let list = &tokens[name + 1..closed];
        let Some(body) = tokens[closed..].iter().position(|it| it.is("{")).map(|it| closed + it)
        else {
            return refuse(first, "the `define` has no body");
        };
        if let Some(word) = list.iter().find(|it| PASSING.contains(&it.text) || it.is("...")) {
            return refuse(word, &format!("a shim's parameters can't have `{}`", word.text));
        }
        let Some(signature) = signature(&tokens[1..name], list, text) else {
            return refuse(first, "a type of the `define` is not understood");
        };
        self.head = Some((signature, first.line));
        self.edits.push((first.start..tokens[name].range().end, Edit::Head));
        self.edits.push((tokens[closed - 1].range().end..tokens[body].start, Edit::Attributes));
        self.code(list, text)?;
        // Brackets that don't match are for LLVM to report, so only braces count here.
        let mut depth = 0;
        let closes = |token: &Token<'_>| {
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
            depth == 0
        };
        let end = tokens[body..].iter().position(closes).map_or(tokens.len(), |it| body + it + 1);
        self.code(&tokens[body..end], text).map(|()| end)
    }

    /// Looks at every token that LLVM will get.
    fn code(&mut self, tokens: &[Token<'_>], text: &str) -> Read<()> {
        let (mut at, mut callee) = (0, None);
        while let Some(token) = tokens.get(at) {
            let rest = &tokens[at..];
            let with_arguments = match rest.get(1) {
                Some(next) if next.is("(") => 1 + tree(&rest[1..]),
                _ => 1,
            };
            at += match (token.kind, token.text) {
                (Kind::Word, "asm") => return refuse(token, "a shim can't have inline assembly"),
                (Kind::Word, "define") => return refuse(token, "a shim has only one `define`"),
                (Kind::Word, "invoke" | "callbr") => {
                    return refuse(token, &format!("a shim can't have `{}`", token.text));
                }
                (Kind::Word, "call") => {
                    let is_marked = at > 0 && tokens[at - 1].text.ends_with("tail");
                    let start = tokens[at - usize::from(is_marked)].start;
                    callee = Some(at + self.call(rest, start, text)?);
                    1
                }
                (Kind::Global, _) if callee != Some(at) => {
                    return refuse(token, &format!("a shim can't refer to `{}`", shown(token)));
                }
                (Kind::Word, word) if CLAIMS.contains(&word) => {
                    self.remove(&rest[..with_arguments])
                }
                (Kind::Hash, _) => self.remove(&rest[..with_arguments]),
                (_, ",") if rest.len() > 2 && ATTACHMENTS.contains(&rest[1].text) => {
                    let node = if rest[2].is("!") { 1 + tree(&rest[3..]) } else { 1 };
                    self.remove(&rest[..2 + node])
                }
                _ => {
                    self.edits.extend(node(token).map(|it| (token.range(), Edit::Node(it))));
                    1
                }
            };
        }
        Ok(())
    }

    /// `tokens` start with `call`. Gives the index of the callee.
    fn call(&mut self, tokens: &[Token<'_>], start: usize, text: &str) -> Read<usize> {
        let ends_head = |it: &Token<'_>| {
            matches!(it.kind, Kind::Global | Kind::Local) || it.is("call") || it.is("asm")
        };
        let name = tokens[1..].iter().position(ends_head).map_or(0, |it| it + 1);
        let has_arguments = tokens.get(name + 1).is_some_and(|it| it.is("("));
        if tokens[name].is("asm") {
            return Ok(name);
        } else if tokens[name].kind != Kind::Global || !has_arguments {
            return refuse(&tokens[0], "only intrinsics may be called, and only by their names");
        }
        let list = &tokens[name + 1..][..tree(&tokens[name + 1..])];
        self.edits.push((start..list[list.len() - 1].range().end, Edit::Call(self.calls.len())));
        self.calls.push(IrCall {
            link_name: intrinsic(&tokens[name])?.to_owned(),
            signature: signature(&tokens[1..name], list, text),
            constants: entries(list).iter().map(|it| it.last()?.text.parse().ok()).collect(),
            line: tokens[name].line,
        });
        Ok(name)
    }

    fn remove(&mut self, tokens: &[Token<'_>]) -> usize {
        self.edits.push((tokens[0].start..tokens[tokens.len() - 1].range().end, Edit::Remove));
        tokens.len()
    }
}

fn refuse<T>(token: &Token<'_>, message: &str) -> Read<T> {
    Err(IrError { line: token.line, message: message.to_owned() })
}

fn shown(token: &Token<'_>) -> String {
    token.text.split('"').map(|it| it.escape_debug().to_string()).collect::<Vec<_>>().join("\"")
}

fn intrinsic<'a>(token: &Token<'a>) -> Read<&'a str> {
    let name = token.text.trim_start_matches('@').trim_matches('"');
    match name.starts_with(LINK_PREFIX) && !name.contains('\\') {
        true => Ok(name),
        false => refuse(token, &format!("only intrinsics may be called, not `{}`", shown(token))),
    }
}

fn node(token: &Token<'_>) -> Option<u32> {
    token.text.strip_prefix('!')?.parse().ok()
}

/// The number of tokens that start on the first one's line, with all that their brackets hold.
fn rest_of_line(tokens: &[Token<'_>]) -> usize {
    let mut length = 1;
    while tokens.get(length).is_some_and(|it| it.line == tokens[0].line && !it.is("define")) {
        length += tree(&tokens[length..]);
    }
    length
}

/// `head` ends in the type of the result or of the whole function. Attributes come before that, and
/// after each parameter's type.
fn signature(head: &[Token<'_>], list: &[Token<'_>], text: &str) -> Option<Signature> {
    let between = |first: &Token<'_>, last: &Token<'_>| &text[first.start..last.range().end];
    let mut endings = head.iter().filter_map(|first| Some(between(first, head.last()?)));
    if let Some(whole) = endings.clone().find_map(|it| it.parse::<Signature>().ok()) {
        return Some(whole);
    }
    let param = |entry: &[Token<'_>]| {
        let length = match entry {
            [_, space, ..] if space.is("addrspace") => 2 + tree(&entry[2..]),
            [first, ..] if first.is("target") => 1 + tree(&entry[1..]),
            _ => tree(entry),
        };
        between(entry.first()?, &entry[length - 1]).parse::<Type>().ok()
    };
    Some(Signature {
        result: endings.find_map(|it| it.parse().ok())?,
        params: entries(list).into_iter().map(param).collect::<Option<_>>()?,
        variadic: false,
    })
}
