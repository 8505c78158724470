//! What stands between the parentheses of `#[llvm_intrinsic(..)]`.

use intrinsics_core::attribute::AttributeOptions;
use proc_macro2::{Span, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, LitStr, Path, Result, Token, parenthesized};

use crate::ir::IrSource;

#[derive(Default)]
pub(crate) struct WrittenOptions {
    pub(crate) link_name: Option<Expr>,
    pub(crate) ir: Option<IrSource>,
    /// Their `ir` is set once `Subject::read` has evaluated it.
    pub(crate) values: AttributeOptions,
    /// The first option that a block can't have.
    pub(crate) for_functions: Option<Ident>,
    /// Where `detect` stands.
    pub(crate) detect_span: Option<Span>,
    /// Where `function` stands.
    function_span: Option<Span>,
    pub(crate) facade: Option<Path>,
    /// Where the whole attribute stands. Only the second stage sets it.
    pub(crate) span: Option<Span>,
}

impl Parse for WrittenOptions {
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
        match (options.function_span, &options.ir) {
            (Some(span), None) => {
                Err(Error::new(span, "`function` picks one of the functions in `ir`"))
            }
            _ => Ok(options),
        }
    }
}

impl WrittenOptions {
    fn parse_one(&mut self, input: ParseStream<'_>) -> Result<()> {
        const KNOWN: &str = "expected `allow(..)`, `features = \"..\"`, `cpu = \"..\"`, `detect`, `range(..)`, \
            `ir = \"..\"`, `function = \"..\"` or `crate = path`";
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
                    self.values
                        .add_allowed(&path_text(&path))
                        .map_err(|why| Error::new_spanned(&path, why))?;
                }
                Ok(())
            }
            "features" => {
                input.parse::<Token![=]>()?;
                let list: LitStr = input.parse()?;
                once(!self.values.features.is_empty())?;
                self.values.add_features(&list.value()).map_err(|why| Error::new(list.span(), why))
            }
            "cpu" => {
                input.parse::<Token![=]>()?;
                once(self.values.cpu.replace(input.parse::<LitStr>()?.value()).is_some())
            }
            "function" => {
                input.parse::<Token![=]>()?;
                self.function_span = Some(key.span());
                once(self.values.function.replace(input.parse::<LitStr>()?.value()).is_some())
            }
            "detect" => {
                self.for_functions.get_or_insert(key.clone());
                self.values.detects = true;
                once(self.detect_span.replace(key.span()).is_some())
            }
            "range" => {
                let ranges;
                parenthesized!(ranges in input);
                for (name, span, values) in ranges.parse_terminated(range, Token![,])? {
                    self.for_functions.get_or_insert(Ident::new("range", name.span()));
                    self.values
                        .add_range(&name.to_string(), &values)
                        .map_err(|why| Error::new(span, why))?;
                }
                Ok(())
            }
            "ir" => {
                input.parse::<Token![=]>()?;
                once(self.ir.is_some())?;
                if self.link_name.is_some() {
                    return Err(Error::new(
                        key.span(),
                        "`ir` takes the place of an intrinsic's name",
                    ));
                }
                self.ir = Some(IrSource::new(input.parse()?));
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

fn range(input: ParseStream<'_>) -> Result<(Ident, Span, String)> {
    let (name, _) = (input.parse()?, input.parse::<Token![=]>()?);
    let (span, mut text) = (input.span(), String::new());
    while !input.is_empty() && !input.peek(Token![,]) {
        text += &input.parse::<TokenTree>()?.to_string();
    }
    Ok((name, span, text))
}

pub(crate) fn path_text(path: &Path) -> String {
    Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string())).join("::")
}
