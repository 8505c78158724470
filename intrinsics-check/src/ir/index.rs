//! What the checks need of a module's bodies, gathered in one pass.
//!
//! A body is dropped once it is indexed, since the instructions of a large module would take many
//! times the memory of its text.

use std::collections::{HashMap, HashSet};

use intrinsics_core::Argument;
use intrinsics_ir::{
    CallBase, FunctionType, IrInstruction, IrModule, IrOperands, IrType, IrValue, NodeRef, Opcode,
    UnknownSyntax,
};

/// The starts of the intrinsics that only tell the optimiser or a debugger something.
const NO_CODE: [&str; 4] =
    ["llvm.assume", "llvm.dbg.", "llvm.experimental.noalias.", "llvm.lifetime."];

/// A module and what is in its bodies. A function is known by its index in the module.
#[derive(Default)]
pub(crate) struct ModuleIndex<'a> {
    pub(crate) module: IrModule<'a>,
    /// Each intrinsic once: first those that are declared, then those that are only called.
    pub(crate) intrinsics: Vec<UsedIntrinsic<'a>>,
    /// Every call that names its callee, in the order of the text.
    pub(crate) calls: Vec<NamedCall<'a>>,
    /// The calls of intrinsics among `calls`, with their arguments.
    pub(crate) intrinsic_calls: Vec<IntrinsicCall<'a>>,
    /// The template of each piece of inline assembly.
    pub(crate) assembly: Vec<(CodeSite<'a>, &'a str)>,
    /// The keyword of each `bitcast` from one address space to another.
    pub(crate) space_bitcasts: Vec<&'a str>,
    pub(crate) unread: Vec<UnreadCode<'a>>,
}

/// Where an instruction is.
#[derive(Clone, Copy)]
pub(crate) struct CodeSite<'a> {
    pub(crate) function: usize,

    /// The instruction's `!dbg`.
    pub(crate) location: Option<NodeRef<'a>>,
}

/// An intrinsic as its declaration has it, or else as its first call does.
pub(crate) struct UsedIntrinsic<'a> {
    pub(crate) name: &'a str,
    pub(crate) ty: FunctionType<'a>,
    /// The text of each parameter or argument.
    pub(crate) params: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub(crate) struct NamedCall<'a> {
    pub(crate) callee: &'a str,
    pub(crate) site: CodeSite<'a>,
}

pub(crate) struct IntrinsicCall<'a> {
    pub(crate) name: &'a str,
    pub(crate) site: CodeSite<'a>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) argument_texts: Vec<&'a str>,
    /// Whether an argument has `elementtype`, which a trial can't reproduce.
    pub(crate) has_element_type: bool,
}

/// A function, or the top level of the module, with syntax that the reader doesn't know.
pub(crate) struct UnreadCode<'a> {
    pub(crate) function: Option<usize>,
    /// The first statement of it that could not be read.
    pub(crate) syntax: UnknownSyntax<'a>,
}

/// Whether an intrinsic reaches the back end.
pub(crate) fn emits_code(name: &str) -> bool {
    !NO_CODE.iter().any(|start| name.starts_with(start))
}

/// Whether rustc has made a symbol's name, so that no other language writes it.
pub(crate) fn is_mangled(name: &str) -> bool {
    name.starts_with("_ZN") || name.starts_with("_R")
}

fn is_intrinsic(name: &str) -> bool {
    name.starts_with("llvm.")
}

impl<'a> ModuleIndex<'a> {
    pub(crate) fn read(text: &'a str) -> Self {
        let module = IrModule::read(text);
        let mut indexer = Indexer::default();
        indexer.add_top_level(&module);
        for (function, definition) in module.functions.iter().enumerate() {
            let body = definition.body();
            indexer.add_unread(Some(function), &body.unknown);
            for instruction in body.instructions() {
                indexer.add_instruction(
                    instruction,
                    CodeSite { function, location: instruction.debug_node() },
                );
            }
        }
        Self { module, ..indexer.index }
    }

    /// The functions that their calling convention or `nvvm.annotations` makes kernels.
    pub(super) fn kernels(&self) -> HashSet<&'a str> {
        let mut kernels = HashSet::new();
        for function in &self.module.functions {
            if function.leading.iter().any(|word| word.is("ptx_kernel")) {
                kernels.insert(function.name);
            }
        }
        for node in self.module.nodes_named("nvvm.annotations") {
            if let Some(Ok(annotation)) = self.module.node(node) {
                kernels.extend(annotated_kernel(annotation.elements()));
            }
        }
        kernels
    }

    /// The calls of each function, by its name.
    pub(crate) fn calls_by_callee(&self) -> HashMap<&'a str, Vec<CodeSite<'a>>> {
        let mut sites = HashMap::<_, Vec<_>>::new();
        for call in &self.calls {
            sites.entry(call.callee).or_default().push(call.site);
        }
        sites
    }
}

/// The function of an annotation such as `!{ptr @f, !"maxntidx", i32 64, !"kernel", i32 1}`.
fn annotated_kernel<'a>(elements: &[IrValue<'a>]) -> Option<&'a str> {
    let (function, properties) = elements.split_first()?;
    let is_kernel = properties.chunks(2).any(|property| match property {
        [IrValue::MetadataString("kernel"), IrValue::AsMetadata(flag)] => {
            flag.value.integer() == Some(1)
        }
        _ => false,
    });
    match function.parts().first()?.value {
        IrValue::Global(name) if is_kernel => Some(name),
        _ => None,
    }
}

#[derive(Default)]
struct Indexer<'a> {
    index: ModuleIndex<'a>,
    /// The names in `index.intrinsics`.
    seen_intrinsics: HashSet<&'a str>,
}

impl<'a> Indexer<'a> {
    fn add_top_level(&mut self, module: &IrModule<'a>) {
        self.add_unread(None, &module.unknown);
        for value in module.globals.iter().filter_map(|global| global.value.as_ref()) {
            self.add_constant_casts(value);
        }
        for function in &module.functions {
            let name = function.name;
            if !function.is_definition() && is_intrinsic(name) && self.seen_intrinsics.insert(name)
            {
                let params = function.params.iter().map(|param| param.text).collect();
                let ty = function.function_type();
                self.index.intrinsics.push(UsedIntrinsic { name, ty, params });
            }
        }
    }

    fn add_unread(&mut self, function: Option<usize>, unknown: &[UnknownSyntax<'a>]) {
        if let Some(&syntax) = unknown.first() {
            self.index.unread.push(UnreadCode { function, syntax });
        }
    }

    fn add_instruction(&mut self, instruction: &IrInstruction<'a>, site: CodeSite<'a>) {
        match &instruction.operands {
            IrOperands::Call(call) => self.add_call(call, site),
            IrOperands::Convert { from, to } if instruction.opcode == Opcode::BitCast => {
                self.add_bitcast(instruction.keyword, &from.ty, to);
            }
            _ => {}
        }
        instruction.operands.for_each(&mut |_, value| self.add_constant_casts(value));
    }

    fn add_call(&mut self, call: &CallBase<'a>, site: CodeSite<'a>) {
        if let IrValue::Assembly(assembly) = &call.callee {
            self.index.assembly.push((site, assembly.template));
        }
        let Some(name) = call.callee_name() else { return };
        self.index.calls.push(NamedCall { callee: name, site });
        if !is_intrinsic(name) {
            return;
        }
        let argument_texts = Vec::from_iter(call.arguments.iter().map(|it| it.text));
        // IR may call an intrinsic without declaring it.
        if self.seen_intrinsics.insert(name) {
            let (ty, params) = (call.function_type(), argument_texts.clone());
            self.index.intrinsics.push(UsedIntrinsic { name, ty, params });
        }
        let mut attributes = call.arguments.iter().flat_map(|it| &it.attributes);
        self.index.intrinsic_calls.push(IntrinsicCall {
            name,
            site,
            arguments: call.arguments.iter().map(|it| argument(&it.operand.value)).collect(),
            argument_texts,
            has_element_type: attributes.any(|it| it.is("elementtype")),
        });
    }

    fn add_constant_casts(&mut self, value: &IrValue<'a>) {
        value.walk(&mut |part| {
            if let IrValue::Expression(cast) = part
                && cast.opcode == Opcode::BitCast
                && let (Some(from), Some(to)) = (cast.operands.first(), &cast.ty)
            {
                self.add_bitcast(cast.keyword, &from.ty, to);
            }
        });
    }

    fn add_bitcast(&mut self, keyword: &'a str, from: &IrType<'a>, to: &IrType<'a>) {
        if let (Some(from), Some(to)) = (from.address_space(), to.address_space())
            && from != to
        {
            self.index.space_bitcasts.push(keyword);
        }
    }
}

fn argument(value: &IrValue<'_>) -> Argument {
    match value {
        IrValue::Local(_) => Argument::RunTime,
        IrValue::AsMetadata(wrapped) => argument(&wrapped.value),
        constant => constant.integer().map_or(Argument::Unknown, Argument::Constant),
    }
}
