//! Building a string during constant evaluation.

use intrinsics_rules::{Lanes, Scalar, ValueType};

const CAPACITY: usize = 4096;

/// A string that is cut off where it is full.
pub struct ConstText {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl ConstText {
    pub(crate) const fn new() -> Self {
        Self { bytes: [0; CAPACITY], length: 0 }
    }

    pub(crate) const fn push(&mut self, text: &str) -> &mut Self {
        let (_, free) = self.bytes.split_at_mut(self.length);
        let mut length = if text.len() < free.len() { text.len() } else { free.len() };
        while !text.is_char_boundary(length) {
            length -= 1;
        }
        free.split_at_mut(length).0.copy_from_slice(text.as_bytes().split_at(length).0);
        self.length += length;
        self
    }

    pub(crate) const fn number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.push(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][number % 10])
    }

    pub(crate) const fn value(&mut self, ValueType { lanes, element }: ValueType) -> &mut Self {
        if let Some(count) = lanes.count() {
            let open = if matches!(lanes, Lanes::Scalable(_)) { "<vscale x " } else { "<" };
            self.push(open).number(count as usize).push(" x ");
            return self.value(ValueType::scalar(element)).push(">");
        }
        match (element, element.names()) {
            (_, Some((name, _))) => self.push(name),
            (Scalar::Int(bits), _) => self.push("i").number(bits as usize),
            (Scalar::Ptr(space @ 1..), _) => {
                self.push("ptr addrspace(").number(space as usize).push(")")
            }
            _ => self.push("ptr"),
        }
    }

    pub(crate) const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
