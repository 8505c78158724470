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
pub(crate) struct Module<'a> {
    pub(crate) text: &'a str,
    pub(crate) triple: Option<&'a str>,
    pub(crate) declarations: Vec<Function<'a>>,
    pub(crate) definitions: Vec<Function<'a>>,
    /// The index of a definition, and what stands between its braces.
    pub(crate) bodies: Vec<(usize, &'a str)>,
    /// Each with the index of the definition that it is in.
    pub(crate) calls: Vec<(usize, Function<'a>)>,
    /// Each piece of inline assembly, from its template on, with the index of its definition.
    pub(crate) assembly: Vec<(usize, &'a str)>,
    /// The stretches of text that define numbered metadata and nothing else.
    pub(crate) metadata_runs: Vec<&'a str>,
    /// The metadata, by number.
    nodes: Vec<&'a str>,
    /// An alias, and what it is an alias of.
    pub(crate) aliases: Vec<(&'a str, &'a str)>,
    /// Each `bitcast` from one address space to another.
    pub(crate) space_bitcasts: Vec<&'a str>,
    /// The functions that their calling convention or `nvvm.annotations` makes kernels.
    kernels: HashSet<&'a str>,
    types: HashMap<&'a str, &'a str>,
    attributes: HashMap<&'a str, &'a str>,
}

/// The head of a declaration or a definition, or a call.
#[derive(Clone)]
pub(crate) struct Function<'a> {
    /// Without `@` and quotes.
    pub(crate) name: &'a str,
    /// What comes before the name, which ends in the result's type.
    pub(crate) head: &'a str,
    pub(crate) params: Vec<&'a str>,
    /// From the closing parenthesis on, so empty if that was not found.
    pub(crate) tail: &'a str,
}

impl<'a> Module<'a> {
    pub(crate) fn read(text: &'a str) -> Self {
        let (mut module, mut body_start) = (Self { text, ..Self::default() }, None);
        let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
        for line in statements(text) {
            // The assembly of a call with no result may hold ` = ` too.
            let split = line.split_once(" = ").filter(|(left, _)| !left.contains(" asm "));
            let (assigned, rest) = split.unwrap_or(("", line));
            if let Some(Ok(number)) = assigned.strip_prefix('!').map(str::parse) {
                module.add_node(number, line, rest);
                continue;
            }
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
                _ if assigned.starts_with('@') && rest.split(' ').any(|word| word == "alias") => {
                    module.aliases.extend(global(assigned).zip(global(rest)));
                }
                (_, "type") => {
                    module.types.extend(rest.strip_prefix("type").map(|it| (assigned, it.trim())))
                }
                (_, "call" | "invoke") => {
                    let (caller, call) =
                        (module.definitions.len().checked_sub(1), Function::read(rest));
                    let assembly =
                        || rest.split_once(" asm ").and_then(|(_, it)| it.split_once('"'));
                    module
                        .assembly
                        .extend(caller.zip(call.is_none().then(assembly).flatten().map(|it| it.1)));
                    module.calls.extend(caller.zip(call));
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

    fn add_node(&mut self, number: usize, line: &'a str, node: &'a str) {
        if node.starts_with("!{") && node.contains("!\"kernel\", i32 1") {
            self.kernels.extend(global(node));
        }
        // A stray number would take all memory, and a node that is wrapped can't be cut out whole.
        if number > self.text.len() / 4 + LONGEST || !node.ends_with([')', '}']) {
            return;
        }
        self.nodes.resize(self.nodes.len().max(number + 1), "");
        self.nodes[number] = node;
        let (start, end) = (self.offset(line), self.offset(line) + line.len());
        let last =
            self.metadata_runs.last().map(|it| (self.offset(it), self.offset(it) + it.len()));
        let continued = last.filter(|(_, stop)| self.text[*stop..start].trim().is_empty());
        self.metadata_runs.truncate(self.metadata_runs.len() - usize::from(continued.is_some()));
        self.metadata_runs.push(&self.text[continued.map_or(start, |it| it.0)..end]);
    }

    /// What follows `!NUMBER = `.
    pub(crate) fn node(&self, number: usize) -> Option<&'a str> {
        self.nodes.get(number).copied().filter(|it| !it.is_empty())
    }

    /// Where a piece of its text starts.
    pub(crate) fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// What stands between a definition's braces.
    pub(crate) fn body(&self, definition: usize) -> &'a str {
        let found = self.bodies.binary_search_by_key(&definition, |it| it.0);
        found.map_or(&self.text[..0], |index| self.bodies[index].1)
    }

    pub(crate) fn is_kernel(&self, name: &str) -> bool {
        self.kernels.contains(name)
    }

    /// The value of a function's string attribute.
    pub(crate) fn attribute(&self, function: &Function<'a>, key: &str) -> Option<&'a str> {
        let value = |text: &'a str| text.split_once(&format!("\"{key}\"=\""))?.1.split('"').next();
        self.attribute_lists(function).find_map(value)
    }

    /// Whether a function has an attribute that takes no value.
    pub(crate) fn has_attribute(&self, function: &Function<'a>, name: &str) -> bool {
        self.attribute_lists(function).flat_map(str::split_whitespace).any(|it| it == name)
    }

    fn attribute_lists(&self, function: &Function<'a>) -> impl Iterator<Item = &'a str> {
        let groups = function.tail.split(' ').filter_map(|word| self.attributes.get(word).copied());
        groups.chain([function.tail])
    }

    pub(crate) fn signature(&self, function: &Function<'a>) -> Result<Signature, String> {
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
        // Most of a module with debug information is lines like this, which LLVM never wraps.
        if let Some((line, rest)) =
            text.split_once('\n').filter(|(it, _)| it.starts_with('!') && it.ends_with(')'))
        {
            text = rest;
            return Some(line);
        }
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

/// The numbers of the metadata that a text refers to.
pub(crate) fn references(text: &str) -> impl Iterator<Item = usize> {
    text.split('!')
        .skip(1)
        .filter_map(|it| it.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok())
}

/// The first global that is named in `text`.
fn global(text: &str) -> Option<&str> {
    let rest = text.split_once('@')?.1;
    Some(rest[..name_length(rest)].trim_matches('"'))
}

/// The length of the name that `text` starts with, with its quotes if it has them.
pub(super) fn name_length(text: &str) -> usize {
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
