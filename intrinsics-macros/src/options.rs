//! What stands between the parentheses of `#[llvm_intrinsic(..)]`.

use intrinsics_core::Lint;
use intrinsics_db::Values;
use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, LitStr, Path, Result, Token, parenthesized};

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) allow: Vec<Lint>,
    pub(crate) features: Vec<String>,
    pub(crate) link_name: Option<Expr>,
    /// The values of const parameters.
    pub(crate) ranges: Vec<(Ident, Values)>,
    pub(crate) facade: Option<Path>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self::default();
        let mut is_first = true;
        while !input.is_empty() {
            let is_option =
                input.peek(Ident::peek_any) && !input.peek2(Token![!]) && !input.peek2(Token![::]);
            if std::mem::take(&mut is_first) && !is_option {
                options.link_name = Some(input.parse()?);
            } else {
                options.parse_one(input)?;
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

impl Options {
    fn parse_one(&mut self, input: ParseStream<'_>) -> Result<()> {
        const KNOWN: &str =
            "expected `allow(..)`, `features = \"..\"`, `range(..)` or `crate = path`";
        let key = Ident::parse_any(input).map_err(|error| Error::new(error.span(), KNOWN))?;
        let once = |was_set| match was_set {
            true => Err(Error::new(key.span(), format!("`{key}` is given twice"))),
            false => Ok(()),
        };
        match key.to_string().as_str() {
            "allow" => {
                let names;
                parenthesized!(names in input);
                for path in names.parse_terminated(Path::parse_mod_style, Token![,])? {
                    self.allow.push(lint(&path).ok_or_else(|| unknown_lint(&path))?);
                }
                Ok(())
            }
            "features" => {
                input.parse::<Token![=]>()?;
                once(!std::mem::replace(&mut self.features, features(&input.parse()?)?).is_empty())
            }
            "range" => {
                let ranges;
                parenthesized!(ranges in input);
                self.ranges.extend(ranges.parse_terminated(range, Token![,])?);
                Ok(())
            }
            "crate" => {
                input.parse::<Token![=]>()?;
                once(self.facade.replace(Path::parse_mod_style(input)?).is_some())
            }
            _ => Err(Error::new(key.span(), format!("unknown option `{key}`; {KNOWN}"))),
        }
    }
}

pub(crate) fn features(list: &LitStr) -> Result<Vec<String>> {
    let names: Vec<_> = list.value().split_terminator(',').map(|it| it.trim().to_owned()).collect();
    let is_name = |name: &String| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
    };
    match names.iter().all(is_name) {
        true => Ok(names),
        false => {
            Err(Error::new(list.span(), "expected names between commas, such as \"avx2,fma\""))
        }
    }
}

fn range(input: ParseStream<'_>) -> Result<(Ident, Values)> {
    let (name, _) = (input.parse()?, input.parse::<Token![=]>()?);
    let (span, mut text) = (input.span(), String::new());
    while !input.is_empty() && !input.peek(Token![,]) {
        text += &input.parse::<TokenTree>()?.to_string();
    }
    Ok((name, text.parse().map_err(|error| Error::new(span, error))?))
}

pub(crate) fn lint(path: &Path) -> Option<Lint> {
    let parts: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    Lint::named(&parts.join("::"))
}

fn unknown_lint(path: &Path) -> Error {
    Error::new_spanned(path, intrinsics_core::internal::no_such_lint())
}
