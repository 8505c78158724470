//! Rust source for LLVM's types.

use intrinsics_db::{Lanes, Scalar, Signature, Type, ValueType};
use intrinsics_rules::Cast;

use crate::{Repr, RustType, Target, bypass};

/// Finds Rust types that lower to LLVM types, or stand in for them, and collects the structs that
/// those need.
///
/// ```
/// use intrinsics_core::{Speller, Target};
///
/// let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
/// let mut speller = Speller::new(&target);
/// assert_eq!(speller.spell(&"<8 x bfloat>".parse()?).unwrap(), "I16x8");
/// assert_eq!(speller.definitions(), ["#[repr(simd)] struct I16x8([i16; 8]);"]);
/// # Ok::<(), intrinsics_core::ParseError>(())
/// ```
pub struct Speller<'a> {
    targets: &'a [Target],
    structs: Vec<SpeltStruct>,
    /// The source of each of `structs`.
    definitions: Vec<String>,
}

/// A tuple struct that a spelt type refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpeltStruct {
    /// What stands between `#[` and `]` before it.
    pub attribute: String,
    /// Its name.
    pub name: String,
    /// The type of each field.
    pub fields: Vec<String>,
}

impl SpeltStruct {
    /// The feature gates that it needs in an extern block.
    pub fn gates(&self) -> &'static [&'static str] {
        match self.attribute.as_str() {
            SIMD => &["repr_simd", "simd_ffi"],
            PACKED => &[],
            _ => &["rustc_attrs", "simd_ffi"],
        }
    }
}

const SIMD: &str = "repr(simd)";
const PACKED: &str = "repr(C, packed)";

/// A Rust type, as source and as a layout, with the word for it in the name of another type.
struct Spelt {
    source: String,
    word: String,
    ty: RustType,
    definitions: Vec<SpeltStruct>,
}

impl<'a> Speller<'a> {
    /// A speller for this target.
    pub fn new(target: &'a Target) -> Self {
        Self::for_all(std::slice::from_ref(target))
    }

    /// A speller whose types fit on each of these targets.
    pub fn for_all(targets: &'a [Target]) -> Self {
        Self { targets, structs: Vec::new(), definitions: Vec::new() }
    }

    /// A Rust type that fits `expected`, if there is one.
    pub fn spell(&mut self, expected: &Type) -> Option<String> {
        let spelt = self.fitting(expected)?;
        for definition in spelt.definitions {
            if !self.structs.contains(&definition) {
                let SpeltStruct { attribute, name, fields } = &definition;
                self.definitions
                    .push(format!("#[{attribute}] struct {name}({});", fields.join(", ")));
                self.structs.push(definition);
            }
        }
        Some(spelt.source)
    }

    /// The layout of the type that [`spell`](Self::spell) gives.
    pub fn rust_type(&self, expected: &Type) -> Option<RustType> {
        Some(self.fitting(expected)?.ty)
    }

    fn fitting(&self, expected: &Type) -> Option<Spelt> {
        let fits = |spelt: &Spelt| {
            let fits_on =
                |target| spelt.ty.lower(target).is_ok_and(|it| bypass::fits(&it, expected, target));
            self.targets.iter().all(fits_on)
        };
        let parts = expected.parts().iter().map(|part| value(part.value()?));
        let mut parts = parts.collect::<Option<Vec<_>>>()?;
        match expected {
            Type::Value(_) => parts.pop().filter(fits),
            _ => [tuple, packed, scalable_tuple].into_iter().map(|form| form(&parts)).find(fits),
        }
    }

    /// `fn name(..) -> ..` for a signature. `names` are those of its first parameters.
    ///
    /// Given the positions of its `immediates`, it is a function for `#[llvm_intrinsic("..")]`.
    pub fn function(
        &mut self,
        name: &str,
        signature: &Signature,
        names: &[String],
        immediates: Option<&[usize]>,
    ) -> Option<String> {
        let mut spell =
            |ty| if immediates.is_some() { self.spell_portably(ty) } else { self.spell(ty) };
        let (mut constants, mut params) = (Vec::new(), Vec::new());
        for (index, ty) in signature.params.iter().enumerate() {
            let given = names.get(index).filter(|name| *name != "_");
            let name = given.cloned().unwrap_or_else(|| format!("arg{index}"));
            let ty = spell(ty)?;
            if immediates.is_some_and(|it| it.contains(&index)) {
                constants.push(format!("const {}: {ty}", name.to_uppercase()));
            } else {
                params.push(format!("{name}: {ty}"));
            }
        }
        params.extend(signature.variadic.then(|| "...".to_owned()));
        let generics = if constants.is_empty() {
            String::new()
        } else {
            format!("<{}>", constants.join(", "))
        };
        let result = match &signature.result {
            Type::Void => String::new(),
            ty => format!(" -> {}", spell(ty)?),
        };
        Some(format!("fn {name}{generics}({}){result}", params.join(", ")))
    }

    /// A type for a function without a body, where an array is a vector and a tuple a struct.
    fn spell_portably(&self, expected: &Type) -> Option<String> {
        let part = |ty: &Type| {
            let is_castable = |target: &Target| bypass::refusal(ty, target.arch()).is_none();
            let expected = ty.value().filter(|_| self.targets.iter().all(is_castable))?;
            let ValueType { lanes, element } = Cast::stand_in(expected).map_or(expected, |it| it.0);
            let element = if element == Scalar::Half { Scalar::Int(16) } else { element };
            let mut lane = primitive(element)?.to_owned();
            if element != expected.element && lane.starts_with('i') {
                lane.replace_range(..1, "u");
            }
            match lanes {
                Lanes::None => Some(lane),
                Lanes::Fixed(count) => Some(format!("[{lane}; {count}]")),
                Lanes::Scalable(_) => None,
            }
        };
        let parts = expected.parts().iter().map(part).collect::<Option<Vec<_>>>()?.join(", ");
        Some(if expected.value().is_some() { parts } else { format!("({parts})") })
    }

    /// The structs that the types so far refer to.
    pub fn structs(&self) -> &[SpeltStruct] {
        &self.structs
    }

    /// The source of each of [`Speller::structs`].
    pub fn definitions(&self) -> &[String] {
        &self.definitions
    }
}

/// The Rust primitive that lowers to a scalar.
pub fn primitive(scalar: Scalar) -> Option<&'static str> {
    Some(match scalar {
        Scalar::Int(1) => "bool",
        Scalar::Int(8) => "i8",
        Scalar::Int(16) => "i16",
        Scalar::Int(32) => "i32",
        Scalar::Int(64) => "i64",
        Scalar::Int(128) => "i128",
        Scalar::Half => "f16",
        Scalar::Float => "f32",
        Scalar::Double => "f64",
        Scalar::Fp128 => "f128",
        Scalar::Ptr(0) => "*mut u8",
        _ => return None,
    })
}

/// The feature gate of that primitive, if it is unstable. It has the type's name.
pub fn primitive_gate(scalar: Scalar) -> Option<&'static str> {
    primitive(scalar).filter(|_| matches!(scalar, Scalar::Half | Scalar::Fp128))
}

fn value(expected: ValueType) -> Option<Spelt> {
    let stand_in = Cast::stand_in(expected);
    let ValueType { lanes, element } = stand_in.map_or(expected, |(stand_in, _)| stand_in);
    let mut lane = primitive(element)?.to_owned();
    if stand_in.is_some() && lanes == Lanes::None && lane.starts_with('i') {
        lane.replace_range(..1, "u");
    }
    let (ty, word) = match RustType::primitive(&lane) {
        Some(ty) => (ty, lane[..1].to_uppercase() + &lane[1..]),
        None => (RustType::RAW_POINTER, "Ptr".to_owned()),
    };
    let (ty, word, definition) = match lanes {
        Lanes::None => return Some(Spelt { source: lane, word, ty, definitions: Vec::new() }),
        Lanes::Fixed(count) => {
            let word = format!("{word}x{count}");
            let definition = SpeltStruct {
                attribute: SIMD.to_owned(),
                name: word.clone(),
                fields: vec![format!("[{lane}; {count}]")],
            };
            (RustType::simd(ty, count.into()), word, definition)
        }
        Lanes::Scalable(count) => {
            let word = format!("Scalable{word}x{count}");
            let definition = SpeltStruct {
                attribute: format!("rustc_scalable_vector({count})"),
                name: word.clone(),
                fields: vec![lane],
            };
            (RustType::scalable(ty, count.into()), word, definition)
        }
    };
    Some(Spelt { source: word.clone(), word, ty, definitions: vec![definition] })
}

fn tuple(parts: &[Spelt]) -> Spelt {
    let sources: Vec<_> = parts.iter().map(|part| part.source.as_str()).collect();
    let runs = parts.chunk_by(|a, b| a.word == b.word).map(|run| match run.len() {
        1 => run[0].word.clone(),
        count => format!("{}Times{count}", run[0].word),
    });
    Spelt {
        source: format!("({})", sources.join(", ")),
        word: runs.collect::<Vec<_>>().join("And"),
        ty: RustType::Tuple(layouts(parts)),
        definitions: parts.iter().flat_map(|part| part.definitions.clone()).collect(),
    }
}

fn packed(parts: &[Spelt]) -> Spelt {
    let repr = Repr { packed: Some(1), ..Repr::C };
    named(parts, PACKED, RustType::Struct { fields: layouts(parts), repr })
}

fn scalable_tuple(parts: &[Spelt]) -> Spelt {
    named(parts, "rustc_scalable_vector", RustType::ScalableTuple(layouts(parts)))
}

fn named(parts: &[Spelt], attribute: &str, ty: RustType) -> Spelt {
    let Spelt { word, mut definitions, .. } = tuple(parts);
    let fields = parts.iter().map(|part| part.source.clone()).collect();
    definitions.push(SpeltStruct { attribute: attribute.to_owned(), name: word.clone(), fields });
    Spelt { source: word.clone(), word, ty, definitions }
}

fn layouts(parts: &[Spelt]) -> Vec<RustType> {
    parts.iter().map(|part| part.ty.clone()).collect()
}
