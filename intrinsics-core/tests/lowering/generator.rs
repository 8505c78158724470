//! Seeded random types that rustc accepts.

use std::collections::BTreeSet;

use fastrand::Rng;
use intrinsics_core::IntType::*;
use intrinsics_core::{EnumRepr, FloatType, IntType, Pointee, Repr, RustType};

const INTS: [IntType; 12] = [I8, I16, I32, I64, I128, Isize, U8, U16, U32, U64, U128, Usize];
const FLOATS: [FloatType; 4] = [FloatType::F16, FloatType::F32, FloatType::F64, FloatType::F128];

pub(crate) struct Generator {
    rng: Rng,
    with_non_zero: bool,
}

impl Generator {
    pub(crate) fn new(with_non_zero: bool) -> Self {
        Self { rng: Rng::with_seed(1), with_non_zero }
    }

    pub(crate) fn any(&mut self) -> RustType {
        let depth = self.pick(&[0, 1, 1, 2, 2, 3]);
        self.nested(depth, false)
    }

    pub(crate) fn scalable(&mut self) -> RustType {
        let (name, lanes) = self.pick(&[("bool", 16), ("bool", 4), ("u8", 16), ("f32", 4)]);
        let vector = RustType::scalable(RustType::primitive(name).unwrap(), lanes);
        match self.rng.usize(1..=4) {
            1 => vector,
            count => RustType::ScalableTuple(vec![vector; count]),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn nested(&mut self, depth: u32, in_packed: bool) -> RustType {
        if depth == 0 {
            return self.leaf();
        }
        let mut repr = self.repr(in_packed);
        let in_packed = in_packed || repr.packed.is_some();
        let count = self.pick(&[1, 2, 2, 2, 3, 3, 4, 6]);
        let mut field = || {
            let depth = self.rng.u32(..depth);
            self.nested(depth, in_packed)
        };
        let mut fields: Vec<_> = (0..count).map(|_| field()).collect();
        match self.rng.u32(..12) {
            0 => RustType::array(fields.remove(0), self.rng.u64(..5)),
            1 => RustType::MaybeUninit(Box::new(fields.remove(0))),
            2 => RustType::Struct {
                fields: vec![RustType::PhantomData, fields.remove(0)],
                repr: Repr::TRANSPARENT,
            },
            3 => RustType::Union { fields, repr },
            4 | 5 => RustType::Tuple(fields),
            6 if repr.packed.is_none() => {
                repr.maybe_unsized = true;
                RustType::Struct { fields, repr }
            }
            7 => RustType::UnsafeCell(Box::new(fields.remove(0))),
            _ => RustType::Struct { fields, repr },
        }
    }

    fn repr(&mut self, in_packed: bool) -> Repr {
        let mut repr = self.pick(&[Repr::default(), Repr::default(), Repr::C]);
        match self.rng.u32(..6) {
            0 => repr.packed = Some(1 << self.rng.u32(..4)),
            1 if !in_packed => repr.align = Some(1 << self.rng.u32(..6)),
            _ => {}
        }
        repr
    }

    fn leaf(&mut self) -> RustType {
        match self.rng.u32(..20) {
            0 | 1 => RustType::Bool,
            2 => RustType::Char,
            3 => self.non_null(),
            4 => RustType::Option(Box::new(self.non_null())),
            5 => self.pointer(true),
            6 | 7 => self.fieldless_enum(),
            8 | 9 => RustType::Simd {
                element: Box::new(self.lane()),
                lanes: self.pick(&[1, 2, 3, 4, 6, 8]),
                packed: self.rng.bool(),
            },
            10 => [RustType::UNIT, RustType::PhantomData, RustType::Never][self.rng.usize(..3)]
                .clone(),
            11 => U8.into(),
            _ => self.lane(),
        }
    }

    fn lane(&mut self) -> RustType {
        match self.rng.u32(..12) {
            0 => RustType::RAW_POINTER,
            1..4 => self.pick(&FLOATS).into(),
            _ => self.pick(&INTS).into(),
        }
    }

    fn pointer(&mut self, nullable: bool) -> RustType {
        let pointee = self.pick(&[Pointee::Thin, Pointee::Slice, Pointee::Dyn]);
        RustType::Pointer { pointee, nullable }
    }

    fn non_null(&mut self) -> RustType {
        match self.rng.u32(..4) {
            0 => RustType::FnPointer,
            1 if self.with_non_zero => RustType::NonZero(self.pick(&INTS)),
            _ => self.pointer(false),
        }
    }

    fn fieldless_enum(&mut self) -> RustType {
        let int = self.pick(&INTS);
        let repr = self.pick(&[EnumRepr::Rust, EnumRepr::C, EnumRepr::Int(int)]);
        let declared = if repr == EnumRepr::Int(int) { int } else { Isize };
        // These values fit on every target, even where `isize` has 16 bits.
        let limit = self.pick(&[2, 2, 5, 200, 1 << 15]);
        let limit = limit.min(1 << (declared.bits(16).min(32) - u32::from(declared.is_signed())));
        let least = if declared.is_signed() && self.rng.bool() { -limit } else { 0 };
        let count = self.rng.usize(usize::from(repr != EnumRepr::Rust)..5);
        let values: BTreeSet<_> = (0..count).map(|_| self.rng.i128(least..limit)).collect();
        RustType::Enum { discriminants: values.into_iter().collect(), repr }
    }
}
