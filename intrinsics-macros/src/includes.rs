//! Finds the file that an `include_str!` names.
//!
//! rustc takes the path from the folder of the outermost macro call that led to the `include_str!`.
//! Stable Rust doesn't tell a proc-macro where that call is, but its arguments keep their places. So
//! the folder is inferred from the tokens of the item, and `Evaluated::guard` has rustc confirm the text.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use proc_macro2::{Span, TokenStream, TokenTree};

pub(crate) struct Includes {
    /// The attribute's options and its item.
    tokens: [TokenStream; 2],
}

impl Includes {
    pub(crate) fn new(options: TokenStream, item: TokenStream) -> Self {
        Self { tokens: [options, item] }
    }

    /// Gives the file's path and its text. `call` is the span of the `!` after `include_str`.
    pub(crate) fn read(&self, name: &str, call: Span) -> Result<(PathBuf, String), UnreadFile> {
        let is_exact = Path::new(name).is_absolute() || !proc_macro::is_available();
        let is_inferred = !is_exact && !is_outside_macros(call);
        let file = if is_exact {
            PathBuf::from(name)
        } else if is_inferred {
            let files = Vec::from_iter(self.folders(call).iter().map(|it| it.join(name)));
            files.iter().find(|it| it.exists()).unwrap_or(&files[0]).clone()
        } else {
            folder(call).join(name)
        };
        match fs::read_to_string(&file) {
            Ok(text) => Ok((file, text)),
            Err(error) => Err(UnreadFile { file, error, is_inferred }),
        }
    }

    /// The folders that the outermost macro call may be in, the likeliest first.
    fn folders(&self, call: Span) -> Vec<PathBuf> {
        let mut spans = vec![call];
        self.tokens.iter().for_each(|tokens| add_spans(tokens.clone(), &mut spans));
        let (mut of_arguments, mut of_macros) = (Vec::new(), Vec::new());
        for span in spans {
            let folders = if is_outside_macros(span) { &mut of_arguments } else { &mut of_macros };
            let folder = folder(span);
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        // rustc may move an argument to the place of its `$name:tt` in the macro's definition.
        of_arguments.sort_by_key(|folder| of_macros.contains(folder));
        [of_arguments, of_macros].concat()
    }
}

/// An included file that could not be read.
pub(crate) struct UnreadFile {
    file: PathBuf,
    error: io::Error,
    /// Whether its folder was inferred, and so may be wrong.
    is_inferred: bool,
}

impl fmt::Display for UnreadFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let help = if self.is_inferred { HELP } else { "" };
        write!(f, "could not read `{}`: {}{help}", self.file.display(), self.error)
    }
}

/// What to do if the folder was inferred wrongly.
pub(crate) const HELP: &str = "\nhelp: in a macro, a relative path starts at the outermost call. The \
    attribute finds that call only if it passes something to the function, such as the file's name. \
    A path that starts with `env!(\"CARGO_MANIFEST_DIR\")` works everywhere";

fn add_spans(tokens: TokenStream, spans: &mut Vec<Span>) {
    for token in tokens {
        spans.push(token.span());
        if let TokenTree::Group(group) = token {
            add_spans(group.stream(), spans);
        }
    }
}

/// Whether no macro wrote the token. Only a span's `Debug` shows its syntax context, where 0 is the root.
fn is_outside_macros(span: Span) -> bool {
    format!("{:?}", span.unwrap()).starts_with("#0 ")
}

fn folder(span: Span) -> PathBuf {
    let span = span.unwrap();
    // `--remap-path-prefix` changes only `file`. A doc test has no `local_file`.
    span.local_file().unwrap_or_else(|| span.file().into()).with_file_name("")
}
