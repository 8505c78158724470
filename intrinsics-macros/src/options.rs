//! What stands between the parentheses of `#[llvm_intrinsic(..)]`.

use intrinsics_core::Lint;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Path, Result, Token, parenthesized};

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) allow: Vec<Lint>,
    pub(crate) features: Option<LitStr>,
    pub(crate) facade: Option<Path>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            options.parse_one(input)?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

impl Options {
    fn parse_one(&mut self, input: ParseStream<'_>) -> Result<()> {
        const KNOWN: &str = "expected `allow(..)`, `features = \"..\"` or `crate = path`";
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
                once(self.features.replace(input.parse()?).is_some())
            }
            "crate" => {
                input.parse::<Token![=]>()?;
                once(self.facade.replace(Path::parse_mod_style(input)?).is_some())
            }
            _ => Err(Error::new(key.span(), format!("unknown option `{key}`; {KNOWN}"))),
        }
    }
}

pub(crate) fn lint(path: &Path) -> Option<Lint> {
    let parts: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    Lint::named(&parts.join("::"))
}

fn unknown_lint(path: &Path) -> Error {
    let names: Vec<_> = Lint::ALL.iter().map(|lint| lint.name()).collect();
    Error::new_spanned(path, format!("no such lint; the lints are {}", names.join(", ")))
}
