//! Finding a function's signature and calls, and what it may not have or keep.

use std::ops::Range;

use intrinsics_db::{Signature, Type};

use super::attributes::{Attribute, CLAIMS, Fate};
use super::lexer::{Kind, Token, entries, tokens, tree};
use super::{Edit, IrCall, IrError, IrFunction, Stated};
use intrinsics_core::attribute::LINK_PREFIX;

/// Metadata that claims something about memory, or that refers to debug information.
const ATTACHMENTS: [&str; 5] =
    ["!dbg", "!invariant.group", "!invariant.load", "!tbaa", "!tbaa.struct"];

/// The named metadata that says nothing about the code of a function.
const HARMLESS_METADATA: [&str; 9] = [
    "!llvm.commandline",
    "!llvm.dbg.cu",
    "!llvm.dependent-libraries",
    "!llvm.errno.tbaa",
    "!llvm.ident",
    "!llvm.linker.options",
    "!llvm.module.flags",
    "!nvvmir.version",
    "!opencl.ocl.version",
];

/// These make a parameter something else than the value that Rust passes.
const PASSING: [&str; 4] = ["byref", "byval", "inalloca", "preallocated"];

type Read<T> = Result<T, IrError>;

#[derive(Default)]
struct Reader<'t, 'a> {
    /// The name of each group of attributes, such as `#0`, and what stands between its braces.
    groups: Vec<(&'a str, &'t [Token<'a>])>,
    /// The signature and the line of the `define`.
    head: Option<(Signature, usize)>,
    calls: Vec<IrCall>,
    attributes: Vec<Stated>,
    restrictions: Vec<String>,
    data_layout: Option<Stated>,
    edits: Vec<(Range<usize>, Edit)>,
}

pub(super) fn read(text: String) -> Read<IrFunction> {
    let all = tokens(&text);
    let mut reader = Reader { groups: groups(&all), ..Reader::default() };
    let mut rest = &all[..];
    while !rest.is_empty() {
        rest = &rest[reader.entity(rest, &text)?..];
    }
    let Reader { head, calls, attributes, restrictions, data_layout, mut edits, .. } = reader;
    let (signature, line) =
        head.ok_or(IrError { line: 1, message: "there is no `define`".to_owned() })?;
    edits.sort_by_key(|(range, _)| range.start);
    Ok(IrFunction { signature, line, calls, attributes, restrictions, data_layout, text, edits })
}

/// The calls of intrinsics in a module that LLVM has printed, which may have anything else in it.
pub(super) fn calls(module: &str) -> Vec<IrCall> {
    let mut reader = Reader::default();
    for line in module.lines().filter(|line| line.contains("call ")) {
        let tokens = tokens(line);
        if let Some(at) = tokens.iter().position(|token| token.is("call")) {
            // Any other call is judged by the code that it becomes.
            _ = reader.call(&tokens[at..], 0, line);
        }
    }
    reader.calls
}

fn groups<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<(&'a str, &'t [Token<'a>])> {
    let group = |at: usize| match &tokens[at..] {
        [keyword, name, _, list @ ..] if keyword.is("attributes") => {
            Some((name.text, list.get(1..tree(list).checked_sub(1)?)?))
        }
        _ => None,
    };
    (0..tokens.len()).filter_map(group).collect()
}

impl<'t, 'a> Reader<'t, 'a> {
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
            "source_filename" | "target" => {
                if let [_, key, _, value, ..] = tokens
                    && key.is("datalayout")
                {
                    let text = value.text.trim_matches('"').to_owned();
                    self.data_layout = Some(Stated { text, line: first.line });
                }
                Ok(self.remove(&tokens[..rest_of_line(tokens)]))
            }
            _ if is_named && !HARMLESS_METADATA.contains(&first.text) => {
                refuse(first, &format!("a shim can't have the metadata `{}`", shown(first)))
            }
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
        self.function_attributes(before_type(&tokens[1..name], text))?;
        self.function_attributes(&tokens[closed..body])?;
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

    fn function_attributes(&mut self, list: &[Token<'_>]) -> Read<()> {
        for written in Attribute::all_of(list) {
            let list = self.group(&written.0[0]).unwrap_or(written.0);
            for attribute in Attribute::all_of(list) {
                let name = &attribute.0[0];
                self.restrictions.extend(attribute.restrictions().map(str::to_owned));
                match attribute.fate() {
                    Fate::Dropped => {}
                    Fate::Kept => {
                        self.attributes.push(Stated { text: attribute.text(), line: name.line })
                    }
                    Fate::Refused => {
                        let shown = attribute.name().escape_debug();
                        return refuse(name, &format!("a shim can't have the attribute `{shown}`"));
                    }
                }
            }
        }
        Ok(())
    }

    /// The attributes that a token such as `#0` stands for. To LLVM, a group that is not defined is
    /// empty.
    fn group(&self, name: &Token<'_>) -> Option<&'t [Token<'a>]> {
        let defined = self.groups.iter().find(|group| name.is(group.0));
        (name.kind == Kind::Hash).then(|| defined.map_or(&[][..], |group| group.1))
    }

    /// Writes out a call's group of attributes, without the harmless ones. Groups are numbered, so
    /// they would clash with those of the module that the function joins.
    fn spell_out(&mut self, name: &Token<'_>) -> usize {
        let all = Attribute::all_of(self.group(name).unwrap_or_default());
        let needed = all.filter(|it| it.fate() != Fate::Dropped).map(Attribute::text);
        self.edits.push((name.range(), Edit::Replace(Vec::from_iter(needed).join(" "))));
        1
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
                (Kind::Hash, name) if name.starts_with("#dbg_") => {
                    self.remove(&rest[..with_arguments])
                }
                (Kind::Hash, _) => self.spell_out(token),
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
            constants: entries(list).iter().map(|it| constant(it, text)).collect(),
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

/// An argument with its type, unless it refers to a value of the function.
fn constant(argument: &[Token<'_>], text: &str) -> Option<String> {
    let is_variable = argument.iter().any(|it| matches!(it.kind, Kind::Local | Kind::Global));
    let range = argument.first()?.start..argument.last()?.range().end;
    (!is_variable).then(|| text[range].to_owned())
}

/// What stands between `define` and the type of the result, which `head` ends in.
fn before_type<'t, 'a>(head: &'t [Token<'a>], text: &str) -> &'t [Token<'a>] {
    let end = head.last().map_or(0, |last| last.range().end);
    let starts_type = |token: &Token<'_>| text[token.start..end].parse::<Type>().is_ok();
    &head[..head.iter().position(starts_type).unwrap_or(0)]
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
