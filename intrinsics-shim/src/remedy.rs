//! What to do about a refusal, in the words of the attribute and of `cargo intrinsics shim`.

use intrinsics_core::prose::listed;

/// What would mend a refusal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// To give the values of the const parameter of this name.
    GiveValues(String),
    /// To give fewer values, since LLVM compiles the first.
    NarrowValues,
    /// To add these target features, with which it compiles.
    AddFeatures(Vec<String>),
    /// To add target features, though none was found with which it compiles.
    TryFeatures,
    /// To make a constant of the parameter at this position, from 0.
    MakeConstant(usize),
    /// To use the instance of this name, which compiles.
    UseInstance(String),
    /// To give the function of this intrinsic a fallback.
    AddFallback(String),
    /// To follow this sentence, however the shim was asked for.
    Worded(String),
}

impl Remedy {
    /// The help for someone who has written `#[llvm_intrinsic]`.
    pub fn for_attribute(&self) -> String {
        match self {
            Self::GiveValues(name) => format!("add `range({name} = 0..=..)` to the attribute"),
            Self::NarrowValues => "narrow its `range` to the values that LLVM takes".to_owned(),
            Self::AddFeatures(names) => format!(
                "it compiles with {}; add \"{}\" to its `features`",
                quoted(names),
                names.join(",")
            ),
            Self::TryFeatures => "if it needs a target feature, name it in `features`".to_owned(),
            Self::MakeConstant(position) => format!(
                "its parameter {} must be a constant: make it a const parameter, with a `range`",
                position + 1
            ),
            Self::UseInstance(name) => format!("the instance `{name}` compiles"),
            Self::AddFallback(link_name) => format!(
                "give the function a body, which runs wherever no shim can:\n    \
                 #[llvm_intrinsic({link_name:?})]\n    \
                 unsafe fn name(..) -> .. {{ /* the same in Rust */ }}"
            ),
            Self::Worded(sentence) => sentence.clone(),
        }
    }

    /// The help for someone who has run `cargo intrinsics shim`, where flags stand for the options.
    pub fn for_command(&self) -> String {
        match self {
            Self::GiveValues(_) => "give them with `--immediate`".to_owned(),
            Self::NarrowValues => "narrow `--immediate` to the values that LLVM takes".to_owned(),
            Self::AddFeatures(names) => format!(
                "it compiles with {}; add `--target-feature +{}`",
                quoted(names),
                names.join(",+")
            ),
            Self::TryFeatures => {
                "name what it needs with `--target-feature` or `--target-cpu`".to_owned()
            }
            Self::MakeConstant(position) => format!(
                "its parameter {} must be a constant, which `#[llvm_intrinsic]` can make it",
                position + 1
            ),
            Self::AddFallback(_) => "`--emit llvm-ir` serves every target".to_owned(),
            Self::UseInstance(_) | Self::Worded(_) => self.for_attribute(),
        }
    }
}

fn quoted(names: &[String]) -> String {
    listed(names.iter().map(|name| format!("`{name}`")), "and")
}
