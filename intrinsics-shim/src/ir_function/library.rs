//! The functions of the C library that a shim may call by name.

use intrinsics_core::Target;
use intrinsics_db::{Scalar, Signature, Type, ValueType};

use self::CType::{Int, Long, LongLong, Pointer, Real, Size, Void};

/// A function of the mathematics library, or `memcpy` or one of its kin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LibraryFunction {
    /// Without the `f` of the form for `float`.
    stem: &'static str,
    takes_floats: bool,
    result: CType,
    params: &'static [CType],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum CType {
    Void,
    /// `double`, or `float` where the name has an `f` added.
    Real,
    Int,
    Long,
    LongLong,
    Size,
    Pointer,
}

/// Some names, their result and their parameters.
const PROTOTYPES: [(&str, CType, &[CType]); 15] = [
    (
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor \
         lgamma log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc",
        Real,
        &[Real],
    ),
    ("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", Real, &[Real, Real]),
    ("fma", Real, &[Real, Real, Real]),
    ("ldexp scalbn", Real, &[Real, Int]),
    ("frexp modf", Real, &[Real, Pointer]),
    ("remquo", Real, &[Real, Real, Pointer]),
    ("sincos", Void, &[Real, Pointer, Pointer]),
    ("ilogb", Int, &[Real]),
    ("lrint lround", Long, &[Real]),
    ("llrint llround", LongLong, &[Real]),
    ("memcpy memmove", Pointer, &[Pointer, Pointer, Size]),
    ("memchr memset", Pointer, &[Pointer, Int, Size]),
    ("memcmp", Int, &[Pointer, Pointer, Size]),
    ("strlen", Size, &[Pointer]),
    ("strnlen", Size, &[Pointer, Size]),
];

/// The C standard lacks these.
const ONLY_ON_LINUX: [&str; 2] = ["exp10", "sincos"];

/// Microsoft has the `float` forms of these only in its headers.
const INLINE_ON_WINDOWS: [&str; 4] = ["fabs", "frexp", "hypot", "ldexp"];

impl LibraryFunction {
    /// The function that serves a call of this name. For `bcmp`, which Windows lacks, that is `memcmp`.
    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "bcmp" { "memcmp" } else { name };
        for (stems, result, params) in PROTOTYPES {
            for stem in stems.split(' ') {
                let takes_floats = params.contains(&Real) && name.strip_suffix('f') == Some(stem);
                if takes_floats || name == stem {
                    return Some(Self { stem, takes_floats, result, params });
                }
            }
        }
        None
    }

    /// Its name in C.
    pub fn name(self) -> String {
        [self.stem, if self.takes_floats { "f" } else { "" }].concat()
    }

    /// Its types on a target, or `None` if the target's C library lacks it.
    pub fn signature(self, target: &Target) -> Option<Signature> {
        let is_on = |system| target.has_option("target_os", system);
        let is_windows = is_on("windows") || is_on("uefi");
        if ONLY_ON_LINUX.contains(&self.stem) && !is_on("linux")
            || INLINE_ON_WINDOWS.contains(&self.stem) && self.takes_floats && is_windows
        {
            return None;
        }
        let lowered = |ty: CType| {
            let scalar = match ty {
                Void => return Type::Void,
                Real if self.takes_floats => Scalar::Float,
                Real => Scalar::Double,
                Int => Scalar::Int(32),
                Long if is_windows => Scalar::Int(32),
                Long | Size => Scalar::Int(target.pointer_width()),
                LongLong => Scalar::Int(64),
                Pointer => Scalar::Ptr(0),
            };
            ValueType::scalar(scalar).into()
        };
        let params = self.params.iter().copied().map(lowered).collect();
        Some(Signature { result: lowered(self.result), params, variadic: false })
    }
}

/// A call of the C library.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LibraryCall {
    /// What it calls.
    pub function: LibraryFunction,
    /// The types that the call has.
    pub signature: Signature,
    /// The line of the function's name, from 1.
    pub line: usize,
}

impl LibraryCall {
    /// The `declare` of its function. Some architectures want an `int` widened by the caller.
    pub(super) fn declaration(&self) -> String {
        let widened = |(ty, in_c): (&Type, &CType)| match in_c {
            Int => format!("{ty} signext"),
            _ => ty.to_string(),
        };
        let params =
            Vec::from_iter(self.signature.params.iter().zip(self.function.params).map(widened));
        let (result, name) = (&self.signature.result, self.function.name());
        format!("declare {result} @{name}({}) nounwind", params.join(", "))
    }
}
