//! From an instruction of a module to the user's source.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::ir::{DebugInfo, Frame, Module};

pub(super) struct Places<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) debug: DebugInfo<'a>,
    /// The calls of each function, by their places in the module.
    calls: HashMap<&'a str, Vec<usize>>,
}

/// Where an instruction comes from.
#[derive(Default)]
pub(super) struct Place {
    /// Those outside the standard library and shims, the innermost first.
    pub(super) frames: Vec<Frame>,
    /// Whether it is written in the standard library, and only inlined or called here.
    pub(super) is_standard: bool,
    /// The outermost function of `core::arch` through which it is reached.
    pub(super) through: Option<String>,
}

impl<'a> Places<'a> {
    pub(super) fn new(module: &'a Module<'a>) -> Self {
        let mut calls = HashMap::<_, Vec<_>>::new();
        for (index, (_, call)) in module.calls.iter().enumerate() {
            calls.entry(call.name).or_default().push(index);
        }
        Self { module, debug: DebugInfo(module), calls }
    }

    pub(super) fn calls_of(&self, name: &str) -> &[usize] {
        self.calls.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn of_call(&self, index: usize) -> Place {
        let (caller, call) = &self.module.calls[index];
        self.of(*caller, Some(call.name))
    }

    /// That of the instruction that `part` is a piece of, or else of the whole definition. Code of
    /// the standard library is placed at the nearest call that leads to it.
    pub(super) fn of(&self, definition: usize, part: Option<&'a str>) -> Place {
        let (mut place, mut pending) = (Place::default(), VecDeque::from([(definition, part)]));
        let mut seen = HashSet::new();
        while let Some((definition, part)) = pending.pop_front() {
            let function = &self.module.definitions[definition];
            let mut frames = match part.and_then(|it| self.debug.location(it)) {
                Some(location) => self.debug.frames(location),
                None => Vec::from_iter(self.debug.origin(function).map(|it| it.start())),
            };
            place.is_standard |= frames.first().is_some_and(|it| it.function.is_standard());
            let standard = frames.iter().map(|it| &it.function).take_while(|it| it.is_standard());
            let through =
                standard.filter(|it| it.is_core_arch()).last().map(|it| it.name().to_owned());
            place.through = through.or(place.through);
            frames.retain(|it| !it.function.is_standard() && !it.function.is_shim());
            if !frames.is_empty() {
                return Place { frames, ..place };
            } else if seen.insert(definition) {
                let calls = self.calls_of(function.name).iter().map(|it| &self.module.calls[*it]);
                pending.extend(calls.map(|(caller, call)| (*caller, Some(call.name))));
            }
        }
        place
    }
}
