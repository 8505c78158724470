//! The result and parameter types of an intrinsic's record.

use anyhow::{Context, Result, bail, ensure};
use intrinsics_db::{Pattern, Scalar, Type, ValueType};
use intrinsics_rules::{Class, Constraint, Derivation, Form, Slots, Term};

use super::record::Record;

/// The release that reworked the overload classes.
const REWORK: u32 = 23;

pub(super) fn pattern(intrinsic: Record, major: u32) -> Result<Pattern> {
    // `isVoid` is how the last parameter says "...". An empty struct adds no result either.
    let is_nothing =
        |ty: &Record| ty.class() == "LLVMType" && ["isVoid", "OtherVT"].contains(&value_name(*ty));
    let results: Vec<_> = intrinsic.records("RetTypes").filter(|ty| !is_nothing(ty)).collect();
    let mut params: Vec<_> = intrinsic.records("ParamTypes").collect();
    let variadic = params.pop_if(|last| value_name(*last) == "isVoid").is_some();
    params.retain(|ty| !is_nothing(ty));

    let mut converter = Converter { major, numbered: Vec::new(), slots: 0 };
    let types = || results.iter().chain(&params).copied();
    let filling = types().map(|ty| converter.filling(ty)).collect::<Result<Vec<_>>>()?;
    ensure!(usize::from(converter.slots) <= Slots::MAX, "too many overloaded types");
    let terms = types().zip(filling).map(|(ty, term)| term.map_or_else(|| converter.term(ty), Ok));
    Ok(Pattern::new(terms.collect::<Result<_>>()?, results.len(), variadic))
}

struct Converter {
    major: u32,
    /// The slot that each number in `LLVMMatchType<n>` means.
    numbered: Vec<u8>,
    slots: u8,
}

impl Converter {
    /// The term for a type that fills a slot.
    fn filling(&mut self, ty: Record) -> Result<Option<Term>> {
        let slot = self.slots;
        let term = if ty.class() == "LLVMVectorOfAnyPointersToElt" {
            Term::Pointers(slot, self.referred_slot(ty)?)
        } else if let Some(constraint) = self.constraint(ty)? {
            Term::Any(slot, constraint)
        } else {
            return Ok(None);
        };
        // Before the rework, a vector of pointers had a place in the name but no number.
        if matches!(term, Term::Any(..)) || self.major >= REWORK {
            self.numbered.push(slot);
        }
        self.slots += 1;
        Ok(Some(term))
    }

    fn constraint(&self, ty: Record) -> Result<Option<Constraint>> {
        let (form, class) = match value_name(ty) {
            _ if ty.class() == "LLVMAnyPointerToElt" => (Form::Scalar, Class::Ptr),
            "Any" => (Form::Either, Class::Any),
            "iAny" => (Form::Either, Class::Int),
            "fAny" => (Form::Either, Class::Float),
            "vAny" => (Form::Vector, Class::Any),
            "pAny" | "iPTRAny" => (Form::Scalar, Class::Ptr),
            _ => return Ok(None),
        };
        if self.major < REWORK {
            return Ok(Some(Constraint { form, class }));
        }
        // Since the rework the value type may mislead. The truth is two nibbles of the encoding.
        let nibbles =
            *ty.numbers("Sig").last().context("an overloaded type has no `Sig`")? as usize;
        let form = [Form::Either, Form::Vector, Form::Scalar].get(nibbles >> 4).copied();
        let class = [Class::Any, Class::Int, Class::Float, Class::Ptr].get(nibbles & 15).copied();
        let (form, class) = form.zip(class).context("unknown overload constraint")?;
        Ok(Some(Constraint { form, class }))
    }

    fn referred_slot(&self, ty: Record) -> Result<u8> {
        let number: u8 = ty.number("OverloadIndex").or_else(|_| ty.number("Number"))?;
        // Some old definitions refer to a slot that they lack.
        Ok(self.numbered.get(usize::from(number)).copied().unwrap_or(number))
    }

    fn term(&self, ty: Record) -> Result<Term> {
        let derivation = match ty.class() {
            "LLVMType" | "LLVMPointerType" | "LLVMQualPointerType" => {
                return self.exact(ty).map(Term::Exact);
            }
            // Pointers have since become opaque.
            "LLVMPointerTo" | "LLVMPointerToElt" => {
                return Ok(Term::Exact(ValueType::scalar(Scalar::Ptr(0))));
            }
            "LLVMMatchType" => return self.referred_slot(ty).map(Term::Same),
            "LLVMExtendedType" => Derivation::Extended,
            "LLVMTruncatedType" => Derivation::Truncated,
            "LLVMVectorElementType" => Derivation::Element,
            "LLVMVectorOfBitcastsToInt" => Derivation::Bits,
            "LLVMHalfElementsVectorType" => Derivation::Fraction(2),
            "LLVMOneNthElementsVectorType" => {
                Derivation::Fraction(*ty.numbers("Sig").last().context("no divisor")? as u32)
            }
            "LLVMSubdivide2VectorType" => Derivation::Subdivided(1),
            "LLVMSubdivide4VectorType" => Derivation::Subdivided(2),
            "LLVMScalarOrSameVectorWidth" | "LLVMVectorSameWidth" => return self.same_width(ty),
            class => bail!("unknown type class `{class}`"),
        };
        Ok(Term::Derived(self.referred_slot(ty)?, derivation))
    }

    fn same_width(&self, ty: Record) -> Result<Term> {
        let slot = self.referred_slot(ty)?;
        let with = |lane: ValueType| Term::Derived(slot, Derivation::WithElement(lane.element));
        if let Some(value) = ty.record("ElTy") {
            return self.named(value.name()).map(with);
        }
        // Newer releases keep only the element's encoding, after two numbers of their own.
        let encoding = ty.numbers("Sig").split_off(2);
        let element = ty.all_of_class("LLVMType").find(|other| other.numbers("Sig") == encoding);
        match self.term(element.context("unknown element encoding")?)? {
            Term::Exact(lane) => Ok(with(lane)),
            // The lanes of a vector with its own element: that vector, split zero times.
            Term::Derived(other, Derivation::Element) if other == slot => {
                Ok(Term::Derived(slot, Derivation::Subdivided(0)))
            }
            other => bail!("unknown element {other:?}"),
        }
    }

    fn exact(&self, ty: Record) -> Result<ValueType> {
        if value_name(ty) != "iPTR" {
            return self.named(value_name(ty));
        }
        let encoded = ty.numbers("Sig").get(1).map_or(0, |space| *space as u32);
        Ok(ValueType::scalar(Scalar::Ptr(ty.number("AddrSpace").unwrap_or(encoded))))
    }

    /// The type with this name in `ValueTypes.td`, as libLLVM builds it.
    fn named(&self, name: &str) -> Result<ValueType> {
        Ok(ValueType::scalar(match name {
            "MetadataVT" => Scalar::Metadata,
            "aarch64svcount" => Scalar::SvCount,
            "x86mmx" if self.major >= 20 => return Ok(ValueType::vector(1, Scalar::Int(64))),
            "externref" if self.major < 23 => Scalar::Ptr(10),
            "funcref" if self.major < 23 => Scalar::Ptr(20),
            "externref" => Scalar::ExternRef,
            "funcref" => Scalar::FuncRef,
            // libLLVM has no encoding for it and drops it from the signature, which leaves such an
            // intrinsic unusable. The table keeps it, so that no declaration passes.
            "exnref" => Scalar::ExnRef,
            _ => {
                let types = intrinsics_core::demangle(&format!(".{name}")).unwrap_or_default();
                let value = types.first().and_then(Type::value);
                return value.with_context(|| format!("unknown value type `{name}`"));
            }
        }))
    }
}

fn value_name(ty: Record<'_>) -> &str {
    ty.record("VT").map_or("", Record::name)
}
