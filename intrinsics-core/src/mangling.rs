//! The suffix that spells the chosen types of an overloaded intrinsic.

use intrinsics_db::{Lanes, MAX_TYPE_DEPTH, Scalar, Type, ValueType};

/// LLVM refuses wider integers, and address spaces from twice this number on.
const MAX_INT_BITS: u32 = 1 << 23;

/// The canonical name of the instance of `intrinsic` with these types in its slots.
///
/// ```
/// let types = ["<4 x float>".parse()?, "ptr addrspace(1)".parse()?];
/// let name = intrinsics_core::mangle("llvm.masked.load", &types);
/// assert_eq!(name, "llvm.masked.load.v4f32.p1");
/// # Ok::<(), intrinsics_core::ParseError>(())
/// ```
pub fn mangle(intrinsic: &str, slots: &[Type]) -> String {
    slots.iter().fold(intrinsic.to_owned(), |name, slot| name + "." + &spell(slot))
}

/// The types that a suffix such as `.v4f32.p1` spells, if all of it is spelt as LLVM would.
///
/// ```
/// use intrinsics_core::demangle;
///
/// assert_eq!(demangle(".nxv8bf16").unwrap()[0].to_string(), "<vscale x 8 x bfloat>");
/// assert_eq!(demangle(".p0i8"), None);
/// ```
pub fn demangle(suffix: &str) -> Option<Vec<Type>> {
    let mut reader = SuffixReader(suffix);
    let mut slots = Vec::new();
    while reader.eat(".") {
        slots.push(if reader.eat("isVoid") { Type::Void } else { reader.member(0)? });
    }
    reader.0.is_empty().then_some(slots)
}

/// The types that a faulty suffix seems to mean, leaving out the parts that spell none.
pub(crate) fn demangle_loosely(suffix: &str) -> Vec<Type> {
    suffix.split('.').filter_map(|part| SuffixReader(part).value_type()).map(Type::Value).collect()
}

fn spell(ty: &Type) -> String {
    match ty {
        Type::Value(ValueType { lanes, element }) => {
            let element = match element {
                Scalar::Int(bits) => format!("i{bits}"),
                Scalar::Ptr(space) => format!("p{space}"),
                named => named.names().unwrap_or_default().1.to_owned(),
            };
            match lanes {
                Lanes::None => element,
                Lanes::Fixed(count) => format!("v{count}{element}"),
                Lanes::Scalable(count) => format!("nxv{count}{element}"),
            }
        }
        Type::Struct { fields, .. } => {
            format!("sl_{}s", fields.iter().map(spell).collect::<String>())
        }
        Type::Array { length, element } => format!("a{length}{}", spell(element)),
        _ => "isVoid".to_owned(),
    }
}

struct SuffixReader<'a>(&'a str);

impl SuffixReader<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn number(&mut self) -> Option<u32> {
        let (digits, rest) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with('0'))
    }

    fn scalar(&mut self) -> Option<Scalar> {
        if let Some((named, ..)) = Scalar::named().iter().find(|(.., name)| self.eat(name)) {
            Some(*named)
        } else if self.eat("i") {
            self.number().filter(|bits| (1..=MAX_INT_BITS).contains(bits)).map(Scalar::Int)
        } else if self.eat("p") {
            self.number().filter(|space| *space < 2 * MAX_INT_BITS).map(Scalar::Ptr)
        } else {
            None
        }
    }

    fn value_type(&mut self) -> Option<ValueType> {
        let lanes = if self.eat("nxv") {
            Lanes::Scalable
        } else if self.eat("v") {
            Lanes::Fixed
        } else {
            return self.scalar().map(ValueType::scalar);
        };
        let lanes = lanes(self.number().filter(|count| *count > 0)?);
        self.scalar().filter(|lane| lane.is_lane()).map(|element| ValueType { lanes, element })
    }

    fn member(&mut self, depth: usize) -> Option<Type> {
        if depth > MAX_TYPE_DEPTH {
            None
        } else if self.eat("sl_") {
            let mut fields = Vec::new();
            while self.0.starts_with("sl_") || !self.eat("s") {
                fields.push(self.member(depth + 1)?);
            }
            Some(Type::Struct { fields, packed: false })
        } else if self.eat("a") {
            let length = self.number()?.into();
            Some(Type::Array { length, element: Box::new(self.member(depth + 1)?) })
        } else {
            self.value_type().map(Type::Value)
        }
    }
}
