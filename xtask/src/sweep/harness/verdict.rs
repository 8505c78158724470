//! Calls a shim by each of its routes, and compares what happens with the direct call.
//!
//! Each call runs in a process of its own, since it may fault or change the processor's state.

use alloc::borrow::ToOwned;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::arguments::{arguments, hash_of_memory};
use crate::slots::{SLOT, SLOTS, AlignedSlots};
use crate::{HarnessCase, Entry, _exit, state, watch};

const ROUNDS: u64 = 4;

/// The seeds of the sentinels for the direct call, for the shim, and for the direct call once more.
const DIRECT: u64 = 1;
const SHIM: u64 = 2;
const AGAIN: u64 = 3;

/// What a call's process leaves for its parent.
#[derive(Clone)]
pub struct CallResult {
    results: AlignedSlots<SLOTS>,
    memory: u64,
    control_bits: u64,
    is_finished: bool,
    /// Whether it ran out of time, as an instruction that waits may.
    is_late: bool,
    /// A promise that the code broke, as text.
    broken: [u8; 64],
}

unsafe extern "C" {
    fn fork() -> i32;
    fn waitpid(process: i32, status: *mut i32, options: i32) -> i32;
    fn alarm(seconds: u32) -> u32;
}

/// The line for a case. It has the first difference of each route.
pub unsafe fn verdict(shared: *mut CallResult, case: &HarnessCase) -> String {
    let (mut has_run, mut varies) = (false, false);
    let (mut broken, mut wrong) = (vec![None; case.routes.len()], vec![None; case.routes.len()]);
    for round in 0..ROUNDS {
        let direct = call(shared, case, round, DIRECT, case.direct);
        if direct.is_late {
            break;
        } else if !direct.is_finished {
            continue;
        }
        let mut again = call(shared, case, round, AGAIN, case.direct);
        let is_unwritten = |at: &usize| (direct.bytes()[*at], again.bytes()[*at]) == (unwritten(DIRECT), unwritten(AGAIN));
        let undefined = Vec::from_iter((0..SLOT * SLOTS).filter(is_unwritten));
        again.forget(&undefined);
        varies |= again.wrong_value(&direct).is_some();
        for (index, route) in case.routes.iter().enumerate() {
            let mut shim = call(shared, case, round, SHIM, *route);
            if shim.is_late && case.may_wait {
                continue;
            }
            has_run = true;
            // LLVM leaves lanes of some results undefined, such as all but the first of a sum.
            varies |= undefined.iter().any(|at| shim.bytes()[*at] != unwritten(SHIM));
            shim.forget(&undefined);
            let describe = |fault| format!("{route}, in round {round}, {fault}");
            broken[index] = broken[index].take().or(shim.broken_promise(&direct).map(describe));
            wrong[index] = wrong[index].take().or(shim.wrong_value(&direct).map(describe));
        }
    }
    let differences = broken.into_iter().zip(wrong).filter_map(|(broken, wrong)| broken.or(wrong.filter(|_| !varies)));
    match &Vec::from_iter(differences)[..] {
        [] if !has_run => "faults".to_owned(),
        [] if varies => "varies".to_owned(),
        [] => "agrees".to_owned(),
        differences => format!("differs {}", differences.join("; ")),
    }
}

/// What the results hold before a call.
fn unwritten(sentinels: u64) -> u8 {
    if sentinels == AGAIN { 0xff } else { 0 }
}

/// `sentinels` seeds what every register and the stack hold besides the arguments.
unsafe fn call(shared: *mut CallResult, case: &HarnessCase, round: u64, sentinels: u64, route: Entry) -> CallResult {
    shared.write_bytes(0, 1);
    (*shared).results.0.as_flattened_mut().fill(unwritten(sentinels));
    let process = fork();
    assert!(process >= 0, "can't start a process");
    if process == 0 {
        alarm(3);
        watch::start(sentinels, &raw mut (*shared).broken);
        call_here(shared, case, round, route);
        _exit(0);
    }
    const ALARM: i32 = 14;
    let mut status = 0;
    waitpid(process, &mut status, 0);
    CallResult { is_late: status == ALARM, ..(*shared).clone() }
}

unsafe fn call_here(shared: *mut CallResult, case: &HarnessCase, round: u64, route: Entry) {
    let before = arguments(case, round);
    let mut slots = before.clone();
    let (from, to) = ((&raw mut slots).cast(), (&raw mut (*shared).results).cast());
    match route {
        Entry::Direct(function) => function(from, to),
        Entry::Watched(function) | Entry::Inlined(_, function) => function(from, to),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Entry::ThroughPointer(_, function) => {
            let were_clean = state::clear_upper_halves();
            function(from, to);
            if were_clean && state::has_dirty_upper_halves() {
                watch::report("it leaves the upper halves of the vector registers dirty");
            }
        }
    }
    (*shared).control_bits = state::control_bits();
    if let Some(slot) = slots.0.iter().zip(&before.0).position(|(after, before)| after != before) {
        watch::report(&format!("it changes the caller's live value in slot {slot}"));
    }
    (*shared).memory = hash_of_memory();
    (*shared).is_finished = true;
}

impl CallResult {
    fn bytes(&self) -> &[u8] {
        self.results.0.as_flattened()
    }

    /// Gives these bytes of the results what the first direct call has there.
    fn forget(&mut self, undefined: &[usize]) {
        undefined.iter().for_each(|at| self.results.0.as_flattened_mut()[*at] = unwritten(DIRECT));
    }

    /// What is wrong even if the direct call has no one result.
    fn broken_promise(&self, direct: &Self) -> Option<String> {
        let (found, expected) = (self.control_bits, direct.control_bits);
        if self.broken[0] != 0 {
            Some(String::from_utf8_lossy(&self.broken).trim_end_matches('\0').to_string())
        } else if !self.is_finished {
            Some("it faults".to_owned())
        } else {
            (found != expected).then(|| format!("it leaves the control bits {found:#x} for {expected:#x}"))
        }
    }

    fn wrong_value(&self, direct: &Self) -> Option<String> {
        let mut pieces = self.bytes().chunks(16).zip(direct.bytes().chunks(16)).zip((0..).step_by(16));
        match pieces.find(|((found, expected), _)| found != expected) {
            Some(((found, expected), at)) => {
                Some(format!("result {} has {found:02x?} for {expected:02x?} at byte {}", at / SLOT, at % SLOT))
            }
            None => (self.memory != direct.memory).then(|| "it leaves other values in memory".to_owned()),
        }
    }
}
