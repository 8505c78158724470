//! What the source says of a shim.

use std::fmt;

use intrinsics_core::arch::is_available;
use intrinsics_core::attribute::AttributeOptions;
use intrinsics_core::needs::{has_cpu, has_feature};
use intrinsics_core::{Target, Values};

use crate::ir_function::{IrError, IrFunction, normalised, with_pointer_width};
use crate::refusal::{Reason, Refusal, RefusalKind};
use crate::remedy::Remedy;
use crate::rules::Declared;

/// All in a declaration that shapes its shim's code. Its types only choose among the forms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShimRequest {
    /// The intrinsic, or the name of the function in `ir`.
    pub link_name: String,
    /// A function of IR, which takes the place of an intrinsic.
    pub ir: Option<String>,
    /// The function of `ir` that Rust calls, if the attribute names it.
    pub entry: Option<String>,
    /// How many parameters it has, besides the const ones.
    pub parameters: usize,
    /// Each const parameter, with its `range` if it has one.
    pub constants: Vec<(String, Option<Values>)>,
    /// The target features of the attribute and of `#[target_feature]`, sorted.
    pub features: Vec<String>,
    /// The processor whose features and tuning it has.
    pub cpu: Option<String>,
    /// Whether it is used only after a test of the running processor.
    pub detects: bool,
}

impl ShimRequest {
    /// `features` are those of the function's `#[target_feature]`.
    pub fn new(
        link_name: &str,
        parameters: usize,
        constants: impl IntoIterator<Item = String>,
        options: &AttributeOptions,
        features: &[String],
    ) -> Self {
        let mut features = [&options.features, features].concat();
        features.sort();
        features.dedup();
        let with_values = |name: String| {
            let name = name.trim_start_matches("r#").to_owned();
            let values = options.values_of(&name).cloned();
            (name, values)
        };
        let constants = constants.into_iter().map(with_values).collect();
        let ir = options.ir.as_deref().map(normalised);
        Self {
            link_name: link_name.to_owned(),
            ir,
            entry: options.function.clone(),
            parameters,
            constants,
            features,
            cpu: options.cpu.clone(),
            detects: options.detects,
        }
    }

    /// The names of its const parameters, as Rust must spell them.
    pub fn constant_names(&self) -> Vec<String> {
        // Only a lower-case name can be a keyword.
        let spelled = |name: &String| {
            if name.starts_with(char::is_lowercase) { format!("r#{name}") } else { name.clone() }
        };
        self.constants.iter().map(|(name, _)| spelled(name)).collect()
    }

    /// Whether it is meant for an architecture: no name, feature or processor in it is another's.
    ///
    /// A module's triple decides alone, so that an option which contradicts it is refused there.
    pub fn is_for(&self, arch: &str) -> bool {
        if let Some(Ok(function)) = self.function_for_any_target() {
            let origin = &function.origin;
            if let Some(own) = &origin.arch {
                return own.text == arch;
            }
            let mut features = origin.features.iter().map(|(name, _)| name);
            let is_foreign = features.any(|it| is_foreign_feature(it, arch))
                || origin.cpu.as_ref().is_some_and(|it| is_foreign_cpu(it, arch));
            if is_foreign && !self.names_processor() {
                return false;
            }
        }
        self.intrinsics().iter().all(|it| is_available(it, arch))
            && !self.features.iter().any(|it| is_foreign_feature(it, arch))
            && !self.cpu.as_ref().is_some_and(|it| is_foreign_cpu(it, arch))
    }

    /// Whether it has `features` or `cpu`, which win over the features in its IR.
    pub(crate) fn names_processor(&self) -> bool {
        !self.features.is_empty() || self.cpu.is_some()
    }

    /// Its function of IR on a target, if it has one, with the first value of each const parameter.
    pub fn function(&self, target: &Target) -> Option<Result<IrFunction, IrError>> {
        self.function_with_pointers_of(target.pointer_width())
    }

    /// The same, for a question that the width of a pointer doesn't change.
    fn function_for_any_target(&self) -> Option<Result<IrFunction, IrError>> {
        self.function_with_pointers_of(64)
    }

    fn function_with_pointers_of(&self, bits: u32) -> Option<Result<IrFunction, IrError>> {
        let first = |values: &Option<Values>| values.as_ref()?.iter().next();
        let constants = self.constants.iter().map(|(name, it)| (&**name, first(it).unwrap_or(1)));
        let text = with_pointer_width(self.ir.as_ref()?, bits);
        Some(IrFunction::parse(&text, self.entry.as_deref(), &Vec::from_iter(constants)))
    }

    /// The link names that it calls.
    pub fn intrinsics(&self) -> Vec<String> {
        match self.function_for_any_target() {
            Some(Ok(function)) => function.calls.into_iter().map(|it| it.link_name).collect(),
            Some(Err(_)) => Vec::new(),
            None => vec![self.link_name.clone()],
        }
    }

    /// Refuses a feature or a processor that no architecture has. That is a slip, on every target.
    pub fn check_features(&self) -> Result<(), Reason> {
        if let Some(name) = self.cpu.as_ref().filter(|name| !is_cpu(name)) {
            let clause =
                format!("there is no processor `{}` on any architecture", name.escape_debug());
            return Err(Reason::Fault(clause));
        }
        match self.features.iter().find(|name| !is_feature(name)) {
            Some(name) => Err(Reason::UnknownFeature(name.clone())),
            None => Ok(()),
        }
    }

    /// Refuses `detect` on a function that has nothing to run where the test fails.
    pub fn check_fallback(&self, declared: Declared) -> Result<(), Refusal> {
        if !self.detects || declared == Declared::WithFallback {
            return Ok(());
        }
        Err(Reason::Fault("with `detect`, it needs a body".to_owned()).with_help(
            "give the function a body, which runs where the processor lacks the features",
        ))
    }

    /// Refuses an entry of `range(..)` that names none of its const parameters.
    pub fn check_ranges(&self, options: &AttributeOptions) -> Result<(), Reason> {
        for (name, _) in &options.ranges {
            if !self.constants.iter().any(|(constant, _)| constant == name) {
                return Err(Reason::Fault(format!("`{name}` in `range` is not a const parameter")));
            }
        }
        Ok(())
    }

    /// Adds to a refusal what only the request tells: the names for its remedy, or a misspelt feature.
    ///
    /// A feature that is not on record may be one of a later LLVM, so it is blamed only for a failure.
    pub(crate) fn explain(&self, mut refusal: Refusal) -> Refusal {
        if refusal.kind() == RefusalKind::Unsupported
            && let Err(misspelt) = self.check_features()
        {
            return misspelt.into();
        }
        match refusal.reason {
            Reason::NoValues(index) => {
                let name = self.constants.get(index).map(|(name, _)| name.clone());
                refusal.remedy = name.map(Remedy::GiveValues);
            }
            Reason::NoRoute(_) => {
                refusal.remedy = Some(Remedy::AddFallback(self.link_name.clone()))
            }
            _ => {}
        }
        refusal
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let mut request = Self::default();
        for (key, value) in fields(text) {
            match (key, value.split_once(" = ")) {
                ("shim", _) => value.clone_into(&mut request.link_name),
                ("ir", _) => match &mut request.ir {
                    Some(text) => text.extend(["\n", value]),
                    none => *none = Some(value.to_owned()),
                },
                ("parameters", _) => request.parameters = value.parse().ok()?,
                ("const", None) => request.constants.push((value.to_owned(), None)),
                ("const", Some((name, values))) => {
                    request.constants.push((name.to_owned(), Some(values.parse().ok()?)));
                }
                ("feature", _) => request.features.push(value.to_owned()),
                ("function", _) => request.entry = Some(value.to_owned()),
                ("cpu", _) => request.cpu = Some(value.to_owned()),
                ("detect", _) => request.detects = true,
                _ => return None,
            }
        }
        Some(request)
    }
}

impl fmt::Display for ShimRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shim {}\nparameters {}", self.link_name.escape_debug(), self.parameters)?;
        for line in self.ir.iter().flat_map(|text| text.split('\n')) {
            write!(f, "\nir{}{line}", if line.is_empty() { "" } else { " " })?;
        }
        for (name, values) in &self.constants {
            write!(f, "\nconst {name}")?;
            if let Some(values) = values {
                write!(f, " = {values}")?;
            }
        }
        self.features.iter().try_for_each(|name| write!(f, "\nfeature {name}"))?;
        for (key, value) in [("function", &self.entry), ("cpu", &self.cpu)] {
            value.iter().try_for_each(|name| write!(f, "\n{key} {}", name.escape_debug()))?;
        }
        f.write_str(if self.detects { "\ndetect" } else { "" })
    }
}

fn is_feature(name: &str) -> bool {
    Target::architectures().any(|arch| has_feature(arch, name))
}

fn is_foreign_feature(name: &str, arch: &str) -> bool {
    !has_feature(arch, name) && is_feature(name)
}

fn is_cpu(name: &str) -> bool {
    Target::architectures().any(|arch| has_cpu(arch, name))
}

fn is_foreign_cpu(name: &str, arch: &str) -> bool {
    !has_cpu(arch, name) && is_cpu(name)
}

/// Splits each line of a request or of an entry into its first word and the rest.
pub(crate) fn fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split('\n').map(|line| line.split_once(' ').unwrap_or((line, "")))
}
