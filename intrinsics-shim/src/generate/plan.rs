//! One instance of an intrinsic, and how Rust holds each of its values.

use crate::rules::{Carried, Interface};
use intrinsics_core::immediates::immediate_values;
use intrinsics_core::spelling::primitive;
use intrinsics_core::{Attribute, Cast, Lanes, Properties, Report, Signature, ValueType, Verdict};

use crate::generate::ir_body::IrBody;
use crate::refusal::Reason;
use intrinsics_core::Values;

/// What a shim is made from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Plan {
    /// The full name.
    pub link_name: String,
    /// The parameters that are not immediates.
    pub params: Vec<Carried>,
    /// The members of the result.
    pub results: Vec<Carried>,
    /// The other parameters.
    pub immediates: Vec<ConstOperand>,
    /// What is called: the link name, or this LLVM's name for it.
    pub(crate) callee: String,
    pub(crate) signature: Signature,
    /// The position and value of an argument that the callee takes besides.
    pub(crate) constant: Option<(usize, i64)>,
    /// The intrinsics that are called once AutoUpgrade is done.
    pub(crate) intrinsics: Vec<String>,
    /// The other release that the declaration is written for.
    pub(crate) written_for: Option<u32>,
    /// `None` for a retired name, of which nothing may be assumed.
    pub(crate) properties: Option<Properties>,
    /// Set if a function of IR takes the place of the intrinsic.
    pub(crate) ir: Option<IrBody>,
    /// The processor that its code is tuned for, in place of the build's.
    pub(crate) tuning: Option<String>,
}

/// A parameter that must be a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ConstOperand {
    /// Its position among the intrinsic's parameters. A function of IR has it in its text instead.
    pub position: Option<usize>,
    /// The width of its integer type.
    pub bits: u32,
    /// The values that the shim takes. The tables don't always know them.
    pub values: Option<Values>,
    /// The vector of which it fills every lane, if it is not passed as it is.
    pub(crate) splat: Option<ValueType>,
}

impl Plan {
    /// The plan for a report's link name with this signature, which LLVM accepts for it.
    pub fn new(report: &Report, signature: &Signature) -> Result<Self, Reason> {
        let link_name = &report.link_name;
        let followed = report.followed();
        let (called, constant) =
            followed.map_or((signature, None), |it| (&it.signature, it.constant));
        let signature = if constant.is_some() { signature } else { called };
        let interface = Interface::new(report, signature)?;
        let immediate = |&(position, bits): &(usize, u32)| {
            let values = immediate_values(link_name, report.defining_llvm(), position);
            ConstOperand {
                position: Some(position),
                bits,
                values: values.or((bits == 1).then(|| Values::from(0..=1))),
                splat: signature.params[position].value().filter(|it| it.is_vector()),
            }
        };
        let (callee, intrinsics) = match (followed, &report.verdict) {
            (Some(it), _) => (it.callee.as_str(), it.intrinsics.clone()),
            (None, Verdict::Deprecated(it)) => (
                report.renamed_to().unwrap_or(link_name),
                it.rewrite.intrinsics().map(str::to_owned).collect(),
            ),
            _ => (link_name.as_str(), vec![link_name.clone()]),
        };
        Ok(Self {
            link_name: link_name.clone(),
            callee: callee.to_owned(),
            params: interface.params,
            results: interface.results,
            immediates: interface.immediates.iter().map(immediate).collect(),
            signature: called.clone(),
            constant,
            intrinsics,
            written_for: followed.map(|it| it.llvm),
            properties: report.properties(),
            ir: None,
            tuning: None,
        })
    }

    /// A name for the shim, with these values of its immediates.
    pub fn symbol(&self, immediates: &[i64]) -> String {
        let values = immediates.iter().map(|value| format!(".{value}").replace('-', "m"));
        let stem = self.link_name.clone() + &self.ir.iter().map(IrBody::digest).collect::<String>();
        let name = values.fold(stem, |name, value| name + &value);
        name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
    }

    /// Whether it gives null in any function but a kernel, which its shim must be inlined into.
    pub fn needs_inlining(&self) -> bool {
        self.callee == "llvm.amdgcn.kernarg.segment.ptr"
    }

    /// Whether it never returns.
    pub fn diverges(&self) -> bool {
        self.properties.as_ref().is_some_and(|it| it.has(Attribute::NoReturn))
    }

    /// The options of `asm!` that its attributes allow: that about memory, and whether it is `pure`.
    pub(crate) fn purity(&self) -> Option<(&'static str, bool)> {
        use Attribute::{Convergent, HiddenMemory, Reads, SideEffects, Throws, WillReturn, Writes};
        let properties = self.properties.as_ref()?;
        let is_impure = [Writes, SideEffects, HiddenMemory, Throws, Convergent]
            .iter()
            .any(|it| properties.has(*it));
        let is_pure = properties.has(WillReturn) && !self.results.is_empty();
        // A loop may not be known to end, but what it does to memory is inferred all the same.
        let memory = if properties.has(Reads) { "readonly" } else { "nomem" };
        (!is_impure && (is_pure || self.ir.is_some())).then_some((memory, is_pure))
    }
}

impl Carried {
    /// Whether it is a mask that the caller holds as a vector.
    pub(crate) fn is_mask_vector(&self) -> bool {
        self.cast == Some(Cast::Mask) && self.stand_in.is_vector()
    }

    /// The stable Rust type that holds it in a shim's body. Floats that have none are held as bits.
    pub fn storage(&self) -> Result<String, Reason> {
        let lane = match primitive(self.stand_in.element).unwrap_or_default() {
            "f16" => "u16".to_owned(),
            "f128" => "u128".to_owned(),
            name if self.cast.is_some() => name.replacen('i', "u", 1),
            name => name.to_owned(),
        };
        match self.stand_in.lanes {
            Lanes::None => Ok(lane),
            Lanes::Fixed(count) => Ok(format!("[{lane}; {count}]")),
            Lanes::Scalable(_) => Err(Reason::Uncarried(self.expected.into())),
        }
    }
}
