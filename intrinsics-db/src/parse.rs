//! Reading types and signatures from LLVM's notation.

use std::fmt;
use std::str::FromStr;

use intrinsics_rules::{Lanes, Scalar, ValueType};

use crate::{Signature, Type};

/// How deep structs and arrays may nest.
pub const MAX_TYPE_DEPTH: usize = 64;

/// Text that is not the LLVM type or signature that it should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    expected: &'static str,
    found: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {}, found `{}`", self.expected, self.found)
    }
}

impl std::error::Error for ParseError {}

pub(crate) type Notated<T> = Result<T, ParseError>;

/// The text that is still to be read.
pub(crate) struct NotationCursor<'a>(&'a str);

impl<'a> NotationCursor<'a> {
    /// Reads all of `text` with `read`.
    pub(crate) fn whole<T>(
        text: &'a str,
        read: impl FnOnce(&mut Self) -> Notated<T>,
    ) -> Notated<T> {
        let mut cursor = Self(text.trim_ascii_start());
        let value = read(&mut cursor)?;
        if cursor.0.is_empty() { Ok(value) } else { Err(cursor.error("the end")) }
    }

    pub(crate) fn error(&self, expected: &'static str) -> ParseError {
        ParseError { expected, found: self.0.chars().take(40).collect() }
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest.trim_ascii_start()).is_some()
    }

    pub(crate) fn expect(&mut self, token: &'static str) -> Notated<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(token)) }
    }

    pub(crate) fn number<T: FromStr>(&mut self) -> Notated<T> {
        let (digits, rest) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits.parse().map_err(|_| self.error("a number"))?;
        self.0 = rest.trim_ascii_start();
        Ok(number)
    }

    fn positive(&mut self) -> Notated<u32> {
        self.number().map(std::num::NonZeroU32::get)
    }

    pub(crate) fn scalar(&mut self) -> Notated<Scalar> {
        if self.eat("i") {
            return self.positive().map(Scalar::Int);
        }
        if self.eat("ptr") {
            if !self.eat("addrspace(") {
                return Ok(Scalar::Ptr(0));
            }
            let space = self.number()?;
            return self.expect(")").map(|()| Scalar::Ptr(space));
        }
        let named = Scalar::named().iter().find(|(_, name, _)| self.eat(name));
        named.map(|&(scalar, ..)| scalar).ok_or_else(|| self.error("a type"))
    }

    pub(crate) fn at_value_type(&self) -> bool {
        self.0.starts_with(['<', 'i', 'p'])
            || Scalar::named().iter().any(|(_, name, _)| self.0.starts_with(name))
    }

    pub(crate) fn value_type(&mut self) -> Notated<ValueType> {
        if !self.eat("<") {
            return self.scalar().map(ValueType::scalar);
        }
        let lanes = if self.eat("vscale x") { Lanes::Scalable } else { Lanes::Fixed };
        let lanes = lanes(self.positive()?);
        self.expect("x")?;
        let element = self.scalar()?;
        self.expect(">").map(|()| ValueType { lanes, element })
    }

    /// Reads items and their commas, up to and including `close`.
    pub(crate) fn list(
        &mut self,
        close: &'static str,
        mut item: impl FnMut(&mut Self) -> Notated<()>,
    ) -> Notated<()> {
        if self.eat(close) {
            return Ok(());
        }
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        self.expect(close)
    }

    /// Reads a parameter list, and tells whether it is variadic.
    pub(crate) fn params(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Notated<()>,
    ) -> Notated<bool> {
        let mut variadic = false;
        self.expect("(")?;
        self.list(")", |cursor| {
            if variadic {
                return Err(cursor.error("nothing after `...`"));
            }
            variadic = cursor.eat("...");
            if variadic { Ok(()) } else { item(cursor) }
        })?;
        Ok(variadic)
    }

    fn member(&mut self, depth: usize) -> Notated<Type> {
        if depth > MAX_TYPE_DEPTH {
            return Err(self.error("a less deeply nested type"));
        }
        let packed = self.eat("<{");
        if packed || self.eat("{") {
            let mut fields = Vec::new();
            let close = if packed { "}>" } else { "}" };
            self.list(close, |cursor| cursor.member(depth + 1).map(|field| fields.push(field)))?;
            return Ok(Type::Struct { fields, packed });
        }
        if self.eat("[") {
            let length = self.number()?;
            self.expect("x")?;
            let element = Box::new(self.member(depth + 1)?);
            return self.expect("]").map(|()| Type::Array { length, element });
        }
        self.value_type().map(Type::Value)
    }

    fn result(&mut self) -> Notated<Type> {
        if self.eat("void") { Ok(Type::Void) } else { self.member(0) }
    }
}

impl FromStr for Type {
    type Err = ParseError;

    fn from_str(text: &str) -> Notated<Self> {
        NotationCursor::whole(text, NotationCursor::result)
    }
}

impl FromStr for Signature {
    type Err = ParseError;

    fn from_str(text: &str) -> Notated<Self> {
        NotationCursor::whole(text, |cursor| {
            let result = cursor.result()?;
            let mut params = Vec::new();
            let variadic = cursor.params(|cursor| cursor.member(0).map(|ty| params.push(ty)))?;
            Ok(Self { result, params, variadic })
        })
    }
}
