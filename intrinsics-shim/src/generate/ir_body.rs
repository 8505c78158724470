//! A function of IR that takes the place of an intrinsic.

use intrinsics_rules::StableHash;

use crate::generate::optimiser::NAME;
use crate::ir_function::{IrError, IrFunction, Naming};

/// The text of the function, in which `${NAME}` stands for each of its `constants`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IrBody {
    pub(crate) text: String,
    /// The function of the text that Rust calls, if the attribute names it.
    pub(crate) entry: Option<String>,
    pub(crate) constants: Vec<String>,
    /// Whether the entry runs in a mode of SME or has a state of it.
    pub(crate) changes_mode: bool,
    /// The target features by which it forbids something.
    pub(crate) restrictions: Vec<String>,
    pub(crate) optimised: Option<Optimised>,
}

/// The function for one choice of the constants, once LLVM has optimised it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Optimised {
    pub(crate) definition: String,
    /// What a function that it is inlined into must have.
    pub(crate) attributes: String,
}

impl IrBody {
    /// The function with these values for its constants.
    pub(crate) fn function(&self, choice: &[i64]) -> Result<IrFunction, IrError> {
        let constants = self.constants.iter().map(String::as_str).zip(choice.iter().copied());
        IrFunction::parse(&self.text, self.entry.as_deref(), &Vec::from_iter(constants))
    }

    /// The name and the definition of the function that the shim `symbol` calls. On a GPU it is not
    /// optimised, since the linker does that.
    pub(crate) fn definition(&self, symbol: &str, choice: &[i64]) -> (String, String) {
        if let Some(optimised) = &self.optimised {
            return (NAME.to_owned(), optimised.definition.clone());
        }
        let name = format!("{NAME}.{symbol}");
        let function = self.function(choice).expect("the plan has read it for every choice");
        let naming = Naming {
            linkage: "internal",
            name: &name,
            attributes: "convergent",
            inlines_helpers: true,
        };
        let definition = function.definition(naming, 0);
        (name, definition)
    }

    /// Tells it from another function of the same name. `Intrinsics.lock` holds it.
    pub(crate) fn digest(&self) -> String {
        let mut hash = StableHash::EMPTY;
        for part in self.constants.iter().chain([&self.text]).chain(&self.entry) {
            hash = hash.followed_by(part.as_bytes()).followed_by(&[0]);
        }
        format!(".{:016x}", hash.value())
    }
}
