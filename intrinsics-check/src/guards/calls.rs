//! Calls and returns in a run. The calls of one function are not told apart.

use super::code::{BlockRef, Call, OutsideCall, Site};
use super::memory::Write;
use super::processors::Processors;
use super::solver::{Frame, Here, Run, UsePlace};
use super::value::{Address, Atom, ObjectId, Source, Value};

/// A launcher's closure is behind no more pointers than this.
const DEEPEST_CLOSURE: usize = 4;

impl Run<'_, '_> {
    /// Gives the processors on which the call returns. One that would crash in it goes on too, or one
    /// fault would make all later ones look guarded.
    pub(super) fn call(&mut self, here: Here, call: &Call) -> Processors {
        let callees = self.choose(here, &self.value(here.frame, call.callee));
        let arguments = Vec::from_iter(call.arguments.iter().map(|&it| self.value(here.frame, it)));
        let (mut returning, mut outside) = (here.live - callees.support(), Processors::NONE);
        for (callee, set) in callees.entries() {
            match callee {
                Atom::Address(address) => match self.frame_index(address.object) {
                    Some(frame) => {
                        returning |=
                            self.call_inside(Here { live: set, ..here }, call, frame, &arguments)
                    }
                    None => outside |= set,
                },
                Atom::Unknown(_) => outside |= set,
                Atom::Integer(_) | Atom::Undefined => returning |= set,
                Atom::Tested => {}
            }
        }
        if !outside.is_empty() {
            self.call_outside(Here { live: outside, ..here }, call, &arguments);
        }
        returning | outside
    }

    fn call_inside(
        &mut self,
        here: Here,
        call: &Call,
        frame: usize,
        arguments: &[Value],
    ) -> Processors {
        let (caller, callee) = (&self.frames[here.frame], &self.frames[frame]);
        if !(caller.function.demand.fit - callee.function.demand.fit).is_empty() {
            *self.uses.entry(UsePlace::Call(here.site, callee.id)).or_default() |= here.live;
        }
        let parameters = callee.function.code.parameters;
        *self.frames[frame].callers.entry(here.site).or_default() |= here.live;
        for parameter in 0..parameters {
            let argument = arguments.get(parameter).unwrap_or(&Value::Uniform(Atom::Undefined));
            self.assign(
                frame,
                parameter,
                &argument.on(here.live).marked(here.live, self.world.fleet),
                None,
            );
        }
        for variadic in arguments.iter().skip(parameters) {
            self.memory.escape(&variadic.on(here.live));
        }
        self.reach(frame, 0, here.live);
        for (register, result) in call.to.clone().zip(self.frames[frame].results.clone()) {
            self.set(here, register, &result.on(here.live));
        }
        here.live & self.frames[frame].returns
    }

    fn call_outside(&mut self, here: Here, call: &Call, arguments: &[Value]) {
        let arguments = Vec::from_iter(arguments.iter().map(|argument| argument.on(here.live)));
        let result = match call.outside {
            OutsideCall::Gives(result) => result,
            OutsideCall::Launches => {
                self.launch(arguments.iter().fold(Value::Nothing, |all, it| all.or(it)));
                Atom::Unknown(Source::Memory)
            }
            OutsideCall::Reports => {
                self.lose(here.site, here.live);
                Atom::Unknown(Source::Processor)
            }
        };
        for argument in &arguments {
            self.hand_over(here.site, argument);
        }
        call.to
            .clone()
            .for_each(|register| self.set(here, register, &Value::of(result, here.live)));
    }

    /// Gives a value to code that can't be seen.
    fn hand_over(&mut self, site: Site, value: &Value) {
        self.memory.escape(value);
        let integers = value.filter(|atom| matches!(atom, Atom::Integer(_)));
        self.lose(site, integers.varying(value.support(), self.world.fleet));
    }

    /// Notes that memory which is not followed may now tell these processors from others.
    fn lose(&mut self, site: Site, told: Processors) {
        let write = Write { site, object: None, offset: 0, is_byte: true };
        self.memory.note(write, &Value::of(Atom::Unknown(Source::Processor), told));
    }

    /// Enters the functions that are nearest behind a launcher's arguments.
    fn launch(&mut self, mut pointers: Value) {
        for _ in 0..DEEPEST_CLOSURE {
            let is_function = |&(address, _): &(Address, _)| {
                self.world.program.definition(address.object).is_some()
            };
            let functions = Vec::from_iter(pointers.addresses().filter(is_function));
            if !functions.is_empty() {
                return functions
                    .into_iter()
                    .for_each(|(it, set)| self.enter(it.object, set, Source::Memory));
            }
            pointers = self.memory.addresses_behind(&pointers);
        }
    }

    /// The second run follows only the calls that certainly happen, so it leaves these out.
    pub(super) fn enter_escaped(&mut self, function: ObjectId, set: Processors) {
        if self.doubts.is_none() {
            if self.world.demand(function).is_some_and(|it| it.fit != Processors::ALL) {
                *self.uses.entry(UsePlace::Anywhere(function)).or_default() |= set;
            }
            self.enter(function, set, Source::Byte);
        }
    }

    /// Has code that can't be seen call a function, with arguments from `source`.
    pub(super) fn enter(&mut self, function: ObjectId, set: Processors, source: Source) {
        let Some(frame) = self.frame_index(function) else { return };
        for parameter in 0..self.frames[frame].function.code.parameters {
            self.assign(frame, parameter, &Value::of(Atom::Unknown(source), set), None);
        }
        self.frames[frame].called_from_outside |= set;
        self.reach(frame, 0, set);
        self.return_to_outside(frame);
    }

    /// Returns from a function, on some processors.
    pub(super) fn leave(&mut self, frame: usize, set: Processors, values: &[Value]) {
        let Frame { returns, results, .. } = &mut self.frames[frame];
        let mut has_changed = !returns.add(set).is_empty();
        results.resize(results.len().max(values.len()), Value::Nothing);
        for (result, value) in results.iter_mut().zip(values) {
            if let Some(wider) = self.memory.widened(result, value) {
                (*result, has_changed) = (wider, true);
            }
        }
        if has_changed {
            self.memory.woken.extend(self.frames[frame].callers.keys().map(|site| site.at));
            self.return_to_outside(frame);
        }
    }

    fn return_to_outside(&mut self, frame: usize) {
        let Frame { id, results, called_from_outside, .. } = &self.frames[frame];
        let site = Site { at: BlockRef { function: *id, block: 0 }, step: 0 };
        for result in Vec::from_iter(results.iter().map(|it| it.on(*called_from_outside))) {
            self.hand_over(site, &result);
        }
    }
}
