//! Reading LLVM's textual IR, line by line.
//!
//! LLVM's own parser upgrades what is outdated and stops at the first fault, so it can't tell what
//! a file says. Only what matters to intrinsics is read here.

use std::collections::{HashMap, HashSet};

use intrinsics_core::{Signature, Type};

/// Named types may refer to each other this deeply, and add up to this much text.
const DEEPEST: usize = 16;
const LONGEST: usize = 1 << 12;

/// The lines that one statement may be wrapped over.
const MOST_LINES: usize = 64;

/// What a module says. Every `&str` is a slice of its text.
#[derive(Default)]
pub(super) struct Module<'a> {
    pub(super) triple: Option<&'a str>,
    pub(super) declarations: Vec<Function<'a>>,
    pub(super) definitions: Vec<Function<'a>>,
    /// The index of a definition, and what stands between its braces.
    pub(super) bodies: Vec<(usize, &'a str)>,
    /// Each with the index of the definition that it is in.
    pub(super) calls: Vec<(usize, Function<'a>)>,
    /// An alias, and what it is an alias of.
    pub(super) aliases: Vec<(&'a str, &'a str)>,
    /// Each `bitcast` from one address space to another.
    pub(super) space_bitcasts: Vec<&'a str>,
    /// The functions that their calling convention or `nvvm.annotations` makes kernels.
    kernels: HashSet<&'a str>,
    types: HashMap<&'a str, &'a str>,
    attributes: HashMap<&'a str, &'a str>,
}

/// The head of a declaration or a definition, or a call.
#[derive(Clone)]
pub(super) struct Function<'a> {
    /// Without `@` and quotes.
    pub(super) name: &'a str,
    /// What comes before the name, which ends in the result's type.
    pub(super) head: &'a str,
    pub(super) params: Vec<&'a str>,
    /// From the closing parenthesis on, so empty if that was not found.
    tail: &'a str,
}

impl<'a> Module<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let (mut module, mut body_start) = (Self::default(), None);
        let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
        for line in statements(text) {
            let (assigned, rest) = line.split_once(" = ").unwrap_or(("", line));
            let opcode = rest.split(' ').find(|word| !word.ends_with("tail")).unwrap_or_default();
            match (line.split_whitespace().next().unwrap_or_default(), opcode) {
                ("declare", _) => module.declarations.extend(Function::read(line)),
                ("define", _) => {
                    let function = Function::read(line);
                    body_start = (function.is_some() && line.ends_with('{'))
                        .then(|| offset(line) + line.len());
                    module.definitions.extend(function);
                }
                ("}", _) => {
                    let body = body_start.take().map(|start| &text[start..offset(line)]);
                    module.bodies.extend(module.definitions.len().checked_sub(1).zip(body));
                }
                ("attributes", _) => {
                    _ = module.attributes.insert(assigned.trim_start_matches("attributes "), rest)
                }
                _ if assigned == "target triple" => module.triple = Some(rest.trim_matches('"')),
                _ if assigned.starts_with('!') && rest.contains("!\"kernel\", i32 1") => {
                    module.kernels.extend(global(rest))
                }
                _ if assigned.starts_with('@') && rest.split(' ').any(|word| word == "alias") => {
                    module.aliases.extend(global(assigned).zip(global(rest)));
                }
                (_, "type") => {
                    module.types.extend(rest.strip_prefix("type").map(|it| (assigned, it.trim())))
                }
                (_, "call" | "invoke") => {
                    module
                        .calls
                        .extend(module.definitions.len().checked_sub(1).zip(Function::read(rest)));
                }
                _ => {}
            }
            module.space_bitcasts.extend(space_bitcast(line));
        }
        let functions = module.definitions.iter().chain(&module.declarations);
        module
            .kernels
            .extend(functions.filter(|it| it.head.contains("ptx_kernel")).map(|it| it.name));
        module
    }

    pub(super) fn is_kernel(&self, name: &str) -> bool {
        self.kernels.contains(name)
    }

    /// The value of a function's string attribute.
    pub(super) fn attribute(&self, function: &Function<'a>, key: &str) -> Option<&'a str> {
        let value = |text: &'a str| text.split_once(&format!("\"{key}\"=\""))?.1.split('"').next();
        self.attribute_lists(function).find_map(value)
    }

    pub(super) fn is_always_inlined(&self, function: &Function<'a>) -> bool {
        self.attribute_lists(function)
            .flat_map(str::split_whitespace)
            .any(|it| it == "alwaysinline")
    }

    fn attribute_lists(&self, function: &Function<'a>) -> impl Iterator<Item = &'a str> {
        let groups = function.tail.split(' ').filter_map(|word| self.attributes.get(word).copied());
        groups.chain([function.tail])
    }

    pub(super) fn signature(&self, function: &Function<'a>) -> Result<Signature, String> {
        let variadic = function.params.last() == Some(&"...");
        let unknown = |text: &str| format!("the type in `{}` is not understood", text.trim());
        if function.tail.is_empty() || function.params.iter().any(|it| it.contains('*')) {
            return Err(unknown(&function.params.join(", ")));
        }
        // Attributes come after a parameter's type, and before the result's.
        let param = |text: &&str| {
            let ends =
                text.match_indices(char::is_whitespace).map(|(at, _)| at).chain([text.len()]);
            ends.rev().find_map(|end| self.ty(&text[..end])).ok_or_else(|| unknown(text))
        };
        let params =
            function.params[..function.params.len() - usize::from(variadic)].iter().map(param);
        let head = function.head.trim_end();
        let result = head.match_indices([' ', '\t']).find_map(|(at, _)| self.ty(&head[at + 1..]));
        Ok(Signature {
            result: result.ok_or_else(|| unknown(head))?,
            params: params.collect::<Result<_, _>>()?,
            variadic,
        })
    }

    fn ty(&self, text: &str) -> Option<Type> {
        let mut text = Some(text).filter(|it| it.len() < LONGEST)?.to_owned();
        for _ in 0..DEEPEST {
            let Some(start) = text.find('%').filter(|_| text.len() < LONGEST) else { break };
            let name = &text[start..][..1 + name_length(&text[start + 1..])];
            text = text.replacen(name, self.types.get(name)?, 1);
        }
        text.parse().ok()
    }
}

impl<'a> Function<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let (head, rest) = line.split_at(split_outside(line, '@').next()?.len());
        let name = global(rest)?;
        let list = rest[1 + name_length(&rest[1..])..].strip_prefix('(')?;
        let inside = split_outside(list, ')').next()?;
        let params =
            split_outside(inside, ',').map(str::trim).filter(|it| !it.is_empty()).collect();
        Some(Self { name, head, params, tail: &list[inside.len()..] })
    }
}

/// The lines without their comments, joined where a list of parameters is wrapped.
fn statements(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (mut end, mut code) = (0, None);
        for line in text.split_inclusive('\n').take(MOST_LINES) {
            end += line.len();
            let so_far = code.insert(split_outside(&text[..end], ';').next()?.trim());
            if !so_far.ends_with([',', '('])
                && !text[end..].trim_start_matches([' ', '\t']).starts_with([')', ','])
            {
                break;
            }
        }
        text = &text[end..];
        code
    })
}

/// The first global that is named in `text`.
fn global(text: &str) -> Option<&str> {
    let rest = text.split_once('@')?.1;
    Some(rest[..name_length(rest)].trim_matches('"'))
}

/// The length of the name that `text` starts with, with its quotes if it has them.
fn name_length(text: &str) -> usize {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map_or(text.len(), |end| end + 2),
        None => text
            .find(|it: char| !it.is_ascii_alphanumeric() && !"._$-".contains(it))
            .unwrap_or(text.len()),
    }
}

/// Splits at a character that is in no quotes and no brackets.
fn split_outside(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut depth) = (false, 0_usize);
    text.split(move |letter| {
        let is_outside = !is_quoted && (depth == 0 || separator == ';');
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' | '<' if !is_quoted => depth += 1,
            ')' | ']' | '}' | '>' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside && letter == separator
    })
}

/// The word `bitcast`, if it stands between pointers into different address spaces.
fn space_bitcast(line: &str) -> Option<&str> {
    let at =
        line.find("bitcast ").filter(|at| line[..*at].matches('"').count().is_multiple_of(2))?;
    let (from, to) = line[at..].split_once(" to ")?;
    let space = |ty: &str| {
        let ty = ty.trim_start_matches("bitcast ").trim_start_matches('(');
        let ty = if ty.starts_with('<') { ty.split_once(" x ")?.1 } else { ty };
        let number = ty.strip_prefix("ptr")?.trim_start().strip_prefix("addrspace(");
        number.map_or(Some(0), |rest| rest.split(')').next()?.parse::<u32>().ok())
    };
    (space(from)? != space(to)?).then(|| &line[at..at + "bitcast".len()])
}
