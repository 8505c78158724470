//! Values as bytes, for the pipes and files between a program and its worker or its wrapper.
//!
//! Users of the attribute compile this crate, so it does without serde.

use std::io::{self, Read};

use intrinsics_ir::LlvmMessage;

use crate::job::{CompileJob, Failure, FailureKind, Machine, Output, Pipeline, Relocation};
use crate::request::{IntrinsicInstance, IntrinsicName, ParsedModule, Reply, Request};

/// A value that can go through a pipe.
pub(crate) trait Wire: Sized {
    fn write(&self, bytes: &mut Vec<u8>);

    /// `None` if the input ends early or holds something else.
    fn read(input: &mut dyn Read) -> Option<Self>;

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }
}

impl Wire for u32 {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.to_le_bytes());
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        let mut bytes = [0; 4];
        input.read_exact(&mut bytes).ok()?;
        Some(Self::from_le_bytes(bytes))
    }
}

impl Wire for bool {
    fn write(&self, bytes: &mut Vec<u8>) {
        u32::from(*self).write(bytes);
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        u32::read(input).map(|number| number != 0)
    }
}

pub(crate) fn write_slice(slice: &[u8], bytes: &mut Vec<u8>) {
    bytes.extend((slice.len() as u64).to_le_bytes());
    bytes.extend_from_slice(slice);
}

impl Wire for Vec<u8> {
    fn write(&self, bytes: &mut Vec<u8>) {
        write_slice(self, bytes);
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        let (mut length, mut bytes) = ([0; 8], Vec::new());
        input.read_exact(&mut length).ok()?;
        let length = u64::from_le_bytes(length);
        // The buffer grows as data arrives, so that a garbled length allocates nothing.
        let copied = io::copy(&mut input.take(length), &mut bytes).ok()?;
        (copied == length).then_some(bytes)
    }
}

impl Wire for String {
    fn write(&self, bytes: &mut Vec<u8>) {
        write_slice(self.as_bytes(), bytes);
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        Self::from_utf8(Wire::read(input)?).ok()
    }
}

impl Wire for LlvmMessage {
    fn write(&self, bytes: &mut Vec<u8>) {
        write_slice(self.as_str().as_bytes(), bytes);
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        Some(Self::new(&String::read(input)?))
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        (self.len() as u32).write(bytes);
        self.iter().for_each(|item| item.write(bytes));
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        (0..u32::read(input)?).map(|_| T::read(input)).collect()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.is_some().write(bytes);
        if let Some(value) = self {
            value.write(bytes);
        }
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        Some(if bool::read(input)? { Some(T::read(input)?) } else { None })
    }
}

/// A struct goes as its fields, in the order given here.
macro_rules! wire_structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Wire for $name {
            fn write(&self, bytes: &mut Vec<u8>) {
                $(self.$field.write(bytes);)*
            }

            fn read(input: &mut dyn Read) -> Option<Self> {
                Some(Self { $($field: Wire::read(input)?),* })
            }
        }
    )*};
}

#[cfg(feature = "builds")]
pub(crate) use wire_structs;

/// An enum goes as the name of its variant, and then that variant's fields.
macro_rules! wire_enums {
    ($($name:ident { $($variant:ident $({ $($field:ident),* })?),* })*) => {$(
        impl Wire for $name {
            fn write(&self, bytes: &mut Vec<u8>) {
                match self {$(
                    Self::$variant $({ $($field),* })? => {
                        write_slice(stringify!($variant).as_bytes(), bytes);
                        $($($field.write(bytes);)*)?
                    }
                )*}
            }

            fn read(input: &mut dyn Read) -> Option<Self> {
                match String::read(input)?.as_str() {
                    $(stringify!($variant) => Some(Self::$variant $({ $($field: Wire::read(input)?),* })?),)*
                    _ => None,
                }
            }
        }
    )*};
}

#[cfg(feature = "builds")]
pub(crate) use wire_enums;

wire_structs! {
    CompileJob { ir, machine, output, pipeline, relocation }
    Failure { kind, message }
    IntrinsicInstance { link_name, signature }
    IntrinsicName { name, is_overloaded }
    Machine { triple, cpu, features }
    ParsedModule { text, complaints }
}

wire_enums! {
    FailureKind { Invalid, Error, Ignored, Crash, Hang }
    Output { Bitcode, Assembly, Object }
    Pipeline { Verified, Debug, Optimised }
    Relocation { Pic, Static }
    Reply {
        Major { major },
        Intrinsic { found },
        Instance { instance },
        Complaints { complaints },
        Module { module },
        Bytes { bytes },
        Failed { failure },
        Unusable { reason }
    }
    Request {
        Version,
        Lookup { link_name },
        Instance { name, slots },
        VerifyRenamed { ir, from, to },
        Parse { input },
        ParseKeepingDebugInfo { input },
        RunPasses { ir, machine, passes },
        MachineIr { ir, machine },
        Compile { job },
        TryCompile { job }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_read_back_whole_or_not_at_all() {
        let machine = Machine { triple: "t".into(), cpu: String::new(), features: "+é".into() };
        let requests = [
            Request::Version,
            Request::Instance {
                name: "llvm.sqrt".into(),
                slots: vec!["float".into(), "i8".into()],
            },
            Request::TryCompile { job: CompileJob::new("a\0b", &machine, Output::Object) },
        ];
        for request in requests {
            let bytes = request.to_bytes();
            assert!((0..bytes.len()).all(|end| Request::read(&mut &bytes[..end]).is_none()));
            assert_eq!(Request::read(&mut &bytes[..]), Some(request));
        }
    }
}
