//! The modules of a build, linked: what each name stands for.

use std::cell::Cell;

use foldhash::{HashMap, HashMapExt};
use intrinsics_core::Target;
use intrinsics_ir::{GlobalKind, GlobalValue, IrModule, Linkage, ModuleFunction, NodeRef};
use rayon::prelude::*;

use super::fleet::Family;
use super::layout::TypeLayout;
use super::value::{Address, Atom, ObjectId, Source};
use crate::ir::{FramedFunction, SourceFrame};

/// An alias leads to its function through no more others than this, unless they form a circle.
const LONGEST_ALIAS: usize = 8;

/// The IR of one module.
pub(crate) struct ModuleText<'a> {
    pub(crate) text: &'a str,
    /// The name of its crate.
    pub(crate) crate_name: &'a str,
    /// Modules of one group are compiled together, so they find each other's names first.
    pub(crate) group: usize,
}

pub(super) struct Program<'a> {
    pub(super) modules: Vec<LinkedModule<'a>>,
    pub(super) target: &'a Target,
    pub(super) family: Family,
    /// The definitions that other modules can name, each with its module's group.
    shared: HashMap<&'a str, Vec<(usize, ObjectId)>>,
    /// The objects with names come first, and those of the stack and the heap from here on.
    first_unnamed: u32,
    next_unnamed: Cell<u32>,
}

pub(super) struct LinkedModule<'a> {
    pub(super) ir: IrModule<'a>,
    pub(super) crate_name: &'a str,
    group: usize,
    /// Its functions are numbered from here, and then its other globals.
    first: u32,
    names: HashMap<&'a str, ObjectId>,
}

/// What an object is. Each that has a name comes with the index of its module.
#[derive(Clone, Copy)]
pub(super) enum Object<'p, 'a> {
    Function(usize, &'p ModuleFunction<'a>),
    Global(usize, &'p GlobalValue<'a>),
    /// Memory of the stack or the heap.
    Unnamed,
}

impl<'a> Program<'a> {
    pub(super) fn link(texts: &[ModuleText<'a>], target: &'a Target, family: Family) -> Self {
        let read: Vec<_> = texts.par_iter().map(|it| IrModule::read(it.text)).collect();
        let (mut modules, mut shared, mut next) = (Vec::new(), HashMap::<_, Vec<_>>::new(), 0);
        for (ir, &ModuleText { crate_name, group, .. }) in read.into_iter().zip(texts) {
            let functions =
                ir.functions.iter().map(|it| (it.name, it.linkage(), it.is_definition()));
            let globals = ir.globals.iter().map(|it| (it.name, it.linkage(), it.value.is_some()));
            let (first, mut names) = (next, HashMap::new());
            for (name, linkage, is_defined) in functions.chain(globals) {
                names.insert(name, ObjectId(next));
                if is_defined && !linkage.is_local() && linkage != Linkage::AvailableExternally {
                    shared.entry(name).or_default().push((group, ObjectId(next)));
                }
                next += 1;
            }
            modules.push(LinkedModule { ir, crate_name, group, first, names });
        }
        Self { modules, target, family, shared, first_unnamed: next, next_unnamed: next.into() }
    }

    pub(super) fn object(&self, ObjectId(id): ObjectId) -> Object<'_, 'a> {
        if id >= self.first_unnamed {
            return Object::Unnamed;
        }
        let index = self.modules.partition_point(|module| module.first <= id) - 1;
        let LinkedModule { ir, first, .. } = &self.modules[index];
        let position = (id - first) as usize;
        match ir.functions.get(position) {
            Some(function) => Object::Function(index, function),
            None => Object::Global(index, &ir.globals[position - ir.functions.len()]),
        }
    }

    /// Every function and every other global, in the order of the modules.
    pub(super) fn named_objects(&self) -> impl Iterator<Item = (ObjectId, Object<'_, 'a>)> {
        (0..self.first_unnamed).map(|id| (ObjectId(id), self.object(ObjectId(id))))
    }

    /// A function that the program defines, with the index of its module.
    pub(super) fn definition(&self, id: ObjectId) -> Option<(usize, &ModuleFunction<'a>)> {
        match self.object(id) {
            Object::Function(module, function) if function.is_definition() => {
                Some((module, function))
            }
            _ => None,
        }
    }

    pub(super) fn new_unnamed(&self) -> ObjectId {
        ObjectId(self.next_unnamed.replace(self.next_unnamed.get() + 1))
    }

    pub(super) fn layout(&self, module: usize) -> TypeLayout<'_, 'a> {
        TypeLayout {
            module: &self.modules[module].ir,
            pointer_size: self.target.pointer_width() / 8,
        }
    }

    /// A function as one module declares or defines it.
    pub(super) fn as_declared(&self, module: usize, name: &str) -> Option<&ModuleFunction<'a>> {
        match self.object(*self.modules[module].names.get(name)?) {
            Object::Function(_, function) => Some(function),
            _ => None,
        }
    }

    /// The address that a name has in a module.
    pub(super) fn address_of(&self, mut module: usize, mut name: &'a str) -> Atom {
        for _ in 0..LONGEST_ALIAS {
            let Some(id) = self.linked(module, name) else { break };
            match self.object(id) {
                Object::Global(owner, global) if global.kind == GlobalKind::Alias => {
                    let Some(aliasee) = global.aliasee() else { break };
                    (module, name) = (owner, aliasee);
                }
                Object::Global(_, global) if global.kind == GlobalKind::IFunc => break,
                // A weak symbol may be null.
                Object::Global(_, global) if global.linkage() == Linkage::ExternWeak => break,
                Object::Function(_, function) if function.linkage() == Linkage::ExternWeak => break,
                _ => return Atom::Address(Address::of(id)),
            }
        }
        Atom::Unknown(Source::Memory)
    }

    /// The definition that the linker would choose, or else the module's own declaration.
    fn linked(&self, module: usize, name: &str) -> Option<ObjectId> {
        let own = *self.modules[module].names.get(name)?;
        let linkage = match self.object(own) {
            Object::Function(_, function) => function.linkage(),
            Object::Global(_, global) => global.linkage(),
            Object::Unnamed => return None,
        };
        let Some(all) = self.shared.get(name).filter(|_| !linkage.is_local()) else {
            return Some(own);
        };
        let of_group = all.iter().find(|(group, _)| *group == self.modules[module].group);
        of_group.or(all.first()).map(|&(_, id)| id)
    }

    /// The function of the source that a definition was compiled from.
    pub(super) fn source_of(&self, function: ObjectId) -> Option<FramedFunction> {
        let (module, definition) = self.definition(function)?;
        FramedFunction::of(&self.modules[module].ir, definition)
    }

    /// The frames of a `!dbg` in a function, the innermost first. Without one, it is the function's name.
    pub(super) fn frames(
        &self,
        function: ObjectId,
        location: Option<NodeRef<'a>>,
    ) -> Vec<SourceFrame> {
        match (self.definition(function), location) {
            (Some((module, _)), Some(location)) => {
                SourceFrame::chain(&self.modules[module].ir, location)
            }
            _ => Vec::from_iter(self.source_of(function).map(FramedFunction::start)),
        }
    }
}
