//! The value of a link name or of `ir`, whose macros arrive unexpanded.

use std::env::VarError;
use std::fmt;
use std::path::PathBuf;

use intrinsics_core::attribute::StringMacro;
use intrinsics_core::prose::listed;
use proc_macro2::{Delimiter, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Lit, Macro, Token};

use crate::includes::{self, Includes, UnreadFile};

/// The bytes that a guard compares at once.
const WORD: usize = size_of::<u128>();

#[derive(Default)]
pub(crate) struct Evaluated {
    /// The string exactly as rustc has it.
    pub(crate) text: String,
    /// The files that were included.
    pub(crate) files: Vec<PathBuf>,
    has_macro: bool,
}

/// A string that could not be evaluated.
pub(crate) struct Unknown {
    /// As much of its start as is known.
    pub(crate) start: String,
    pub(crate) reason: StringError,
}

/// Why a string could not be evaluated. It prints as a clause.
pub(crate) enum StringError {
    NotLiteral,
    NotString,
    Syntax(syn::Error),
    /// This macro was given no argument.
    NoArgument(String),
    /// `stringify!` was given several tokens, whose spacing depends on the source.
    SeveralTokens,
    Variable(String, VarError),
    File(UnreadFile),
    /// This macro is none of those that the attribute can evaluate.
    OtherMacro(String),
}

impl fmt::Display for StringError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotLiteral => f.write_str("it is not a literal"),
            Self::NotString => f.write_str("it is not a string"),
            Self::Syntax(error) => error.fmt(f),
            Self::NoArgument(name) => write!(f, "`{name}!` has no argument"),
            Self::SeveralTokens => f.write_str("`stringify!` is given several tokens"),
            Self::Variable(name, error) => write!(f, "`{name}`: {error}"),
            Self::File(unread) => unread.fmt(f),
            Self::OtherMacro(name) => write!(f, "`{name}!` can't be expanded from here"),
        }
    }
}

impl Evaluated {
    pub(crate) fn new(expression: &Expr, includes: &Includes) -> Result<Self, Unknown> {
        let mut string = Self::default();
        match string.append(expression, includes) {
            Ok(()) => Ok(string),
            Err(reason) => Err(Unknown { start: string.text, reason }),
        }
    }

    /// An item in which rustc evaluates the same expression, unless that is a literal.
    ///
    /// It stops the build if rustc gets another text, because it read another file or the crate has
    /// its own `concat!`. It also has cargo build the crate again when a file or a variable changes.
    pub(crate) fn guard(&self, expression: &Expr) -> Option<TokenStream> {
        if !self.has_macro {
            return None;
        }
        // A constant's loop is slow, so it compares whole words, to which both texts are padded.
        let words = self.text.len() / WORD + 1;
        let padding = " ".repeat(words * WORD - self.text.len());
        let ours = Literal::byte_string([&*self.text, &*padding].concat().as_bytes());
        let (span, message) =
            (Span::call_site().located_at(expression.span()), self.disagreement());
        let fail = quote_spanned!(span=> ::core::panic!("{}", #message));
        // SAFETY of the expansion: `transmute` checks the size, and any bytes make a `u128`.
        Some(quote! {
            const _: () = {
                let __theirs = ::core::concat!(#expression, #padding).as_bytes();
                let ::core::option::Option::Some((__theirs, [])) =
                    __theirs.split_first_chunk::<{ #words * #WORD }>()
                else {
                    #fail
                };
                let [__theirs, __ours]: [[::core::primitive::u128; #words]; 2] =
                    unsafe { ::core::mem::transmute([*__theirs, *#ours]) };
                let mut __index = 0;
                while __index < #words {
                    if __theirs[__index] != __ours[__index] {
                        #fail
                    }
                    __index += 1;
                }
            };
        })
    }

    fn disagreement(&self) -> String {
        let mut message =
            "`#[llvm_intrinsic]` and rustc get different strings from this".to_owned();
        if !self.files.is_empty() {
            let files = listed(self.files.iter().map(|it| format!("`{}`", it.display())), "and");
            message += &format!("\nthe attribute read {files}{}", includes::HELP);
        }
        message
            + "\nhelp: the attribute takes `concat!`, `env!`, `include_str!` and `stringify!` for the \
               standard library's, so give another name to a macro of your own"
    }

    fn append(&mut self, expression: &Expr, includes: &Includes) -> Result<(), StringError> {
        let text = &mut self.text;
        match expression {
            Expr::Group(group) => return self.append(&group.expr, includes),
            Expr::Macro(call) => return self.append_call(&call.mac, includes),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
                text.push('-');
                return self.append(expr, includes);
            }
            Expr::Lit(literal) => match &literal.lit {
                Lit::Str(string) => *text += &string.value(),
                Lit::Char(letter) => text.push(letter.value()),
                Lit::Int(number) => *text += number.base10_digits(),
                Lit::Float(number) => *text += number.base10_digits(),
                Lit::Bool(flag) => *text += &flag.value.to_string(),
                _ => return Err(StringError::NotString),
            },
            _ => return Err(StringError::NotLiteral),
        }
        Ok(())
    }

    fn append_call(&mut self, call: &Macro, includes: &Includes) -> Result<(), StringError> {
        self.has_macro = true;
        let name = call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
        let arguments = || {
            let parsed = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
            parsed.map_err(StringError::Syntax)
        };
        let first_argument = || match arguments()?.first() {
            Some(first) => Self::new(first, includes).map(|it| it.text).map_err(|it| it.reason),
            None => Err(StringError::NoArgument(name.clone())),
        };
        match StringMacro::named(&name) {
            Some(StringMacro::Concat) => {
                arguments()?.iter().try_for_each(|argument| self.append(argument, includes))?;
            }
            Some(StringMacro::Stringify) => {
                let word = sole_token(call.tokens.clone()).ok_or(StringError::SeveralTokens)?;
                self.text += &word.to_string();
            }
            Some(StringMacro::Env) => {
                let variable = first_argument()?;
                self.text += &std::env::var(&variable)
                    .map_err(|error| StringError::Variable(variable, error))?;
            }
            Some(StringMacro::IncludeStr) => {
                let (file, text) = includes
                    .read(&first_argument()?, call.bang_token.span)
                    .map_err(StringError::File)?;
                self.text += &text;
                self.files.push(file);
            }
            None => return Err(StringError::OtherMacro(name)),
        }
        Ok(())
    }
}

fn sole_token(tokens: TokenStream) -> Option<TokenTree> {
    let mut tokens = tokens.into_iter();
    match (tokens.next()?, tokens.next()) {
        (TokenTree::Group(group), None) if group.delimiter() == Delimiter::None => {
            sole_token(group.stream())
        }
        (token, next) => next.is_none().then_some(token),
    }
}
