//! Fills every register and the stack with sentinels before some code, and checks them after it.
//!
//! The code stands between two illegal instructions, each followed by a text. A signal handler sees
//! all registers at their full width, and may change them.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::Random;
use crate::context::{self, Context, LAYOUT};

const ILLEGAL_INSTRUCTION: i32 = 4;
const WITH_CONTEXT_ON_OWN_STACK: usize = 0x0800_0004;

/// The code gets a stack of its own, with this much below its pointer.
const BELOW: usize = 1 << 16;

/// So much of the real stack is copied for a function, whose arguments may be there.
const ARGUMENTS: usize = 512;

#[repr(align(64))]
struct Stack([u8; BELOW + 4096]);
static mut STACK: Stack = Stack([0; BELOW + 4096]);

struct Watch {
    random: Random,
    input_sizes: Vec<usize>,
    promises: String,
    /// Each register before the first trap, and after it.
    original: Vec<Vec<u8>>,
    entered: Vec<Vec<u8>>,
    stack: Vec<u8>,
}
static mut WATCH: Option<Watch> = None;
static mut BROKEN: *mut [u8; 64] = core::ptr::null_mut();

#[repr(C)]
struct Action {
    handler: unsafe extern "C" fn(i32, usize, *mut u8),
    #[cfg(not(target_arch = "s390x"))]
    blocked: [u32; 32],
    /// It is an `int` with padding, which on s390x comes first.
    flags: usize,
    restorer: usize,
    #[cfg(target_arch = "s390x")]
    blocked: [u32; 32],
}

unsafe extern "C" {
    fn sigaction(signal: i32, action: &Action, old: usize) -> i32;
    /// The stack is its start, its flags and its size.
    fn sigaltstack(stack: &[usize; 3], old: usize) -> i32;
}

/// A broken promise is written to `broken`.
pub unsafe fn start(seed: u64, broken: *mut [u8; 64]) {
    let (input_sizes, promises, original, entered, stack) = Default::default();
    WATCH = Some(Watch { random: Random(seed << 32), input_sizes, promises, original, entered, stack });
    BROKEN = broken;
    let size = 1 << 18;
    assert_eq!(sigaltstack(&[vec![0_u8; size].leak().as_ptr() as usize, 0, size], 0), 0);
    let action = Action { handler, blocked: [0; 32], flags: WITH_CONTEXT_ON_OWN_STACK, restorer: 0 };
    assert_eq!(sigaction(ILLEGAL_INSTRUCTION, &action, 0), 0);
}

/// Records a broken promise, unless one is known. A later one may only follow from the first.
pub unsafe fn report(text: &str) {
    if (*BROKEN)[0] == 0 {
        (&mut *BROKEN)[..text.len()].copy_from_slice(text.as_bytes());
    }
}

/// The bytes of each input of the next `asm!`. The rest of its register may hold anything.
pub unsafe fn expect_inputs(sizes: &[usize]) {
    (*&raw mut WATCH).as_mut().unwrap().input_sizes = sizes.to_vec();
}

unsafe extern "C" fn handler(_: i32, _: usize, raw: *mut u8) {
    let (mut context, watch) = (Context::new(raw), (*&raw mut WATCH).as_mut().unwrap());
    match context.take_text() {
        Some("leave") => watch.leave(&mut context),
        Some(promises) => watch.enter(&mut context, promises),
        // The processor lacks an instruction.
        None => crate::_exit(1),
    }
}

impl Watch {
    unsafe fn enter(&mut self, context: &mut Context, promises: &str) {
        self.promises = promises.to_owned();
        self.original = context.values();
        let inputs = self.named("in:").zip(&self.input_sizes);
        let inputs = Vec::from_iter(inputs.map(|(name, size)| (context::whole_names(name), first_byte(name) + size)));
        for (register, value) in context.registers.iter().zip(&self.original) {
            let kept = match inputs.iter().filter(|it| it.0.contains(&register.name)).map(|it| it.1).max() {
                // RISC-V keeps a float in a wider register only under a prefix of ones.
                Some(_) if cfg!(target_arch = "riscv64") && register.name.starts_with('f') => value.len(),
                Some(size) => size.min(value.len()),
                None if promises == "function" && LAYOUT.arguments.contains(&&*register.name) => value.len(),
                None if LAYOUT.fixed.contains(&&*register.name) => value.len(),
                None => 0,
            };
            let mut value = value.clone();
            self.random.fill(&mut value[kept..]);
            register.set(&value);
        }
        let stack = &mut (*&raw mut STACK).0;
        self.random.fill(stack);
        let real = usize::from_ne_bytes(self.original[0][..].try_into().unwrap()) + LAYOUT.return_address;
        stack[BELOW..][..ARGUMENTS].copy_from_slice(core::slice::from_raw_parts(real as *const u8, ARGUMENTS));
        context.registers[0].set(&(stack.as_ptr() as usize + BELOW).to_ne_bytes());
        context.set_flags(self.random.next());
        (self.entered, self.stack) = (context.values(), stack.to_vec());
    }

    unsafe fn leave(&mut self, context: &mut Context) {
        let outputs = Vec::from_iter(self.named("out:").flat_map(context::whole_names));
        let is_function = self.promises == "function";
        let is_like_call = is_function || self.promises.contains(" clobber_abi");
        for (index, register) in context.registers.iter().enumerate() {
            if outputs.contains(&register.name) {
                continue;
            }
            let (before, after) = (&self.entered[index], register.get());
            let kept = if is_like_call { context::preserved_bytes(&register.name) } else { after.len() };
            if let Some(byte) = (0..kept).find(|it| before[*it] != after[*it]) {
                report(&format!("it changes byte {byte} of {}", register.name));
            }
            register.set(&self.original[index]);
        }
        // Inline code has promised `nostack`. A function owns what is below the pointer.
        let start = if is_function { BELOW + LAYOUT.save_area } else { 0 };
        if (&(*&raw const STACK).0)[start..] != self.stack[start..] {
            report("it writes to the stack outside its frame");
        }
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if context.has_x87_values() {
            report("it leaves values on the x87 stack");
        }
    }

    /// The register of each operand, as the assembler or `asm!` names it.
    fn named(&self, prefix: &str) -> impl Iterator<Item = &str> {
        self.promises.split(' ').filter_map(move |it| it.strip_prefix(prefix))
    }
}

/// 1 for x86's `ah` to `dh`, whose value is in the second byte of their register, and else 0.
fn first_byte(name: &str) -> usize {
    usize::from(["ah", "bh", "ch", "dh"].contains(&name.trim_start_matches('%')))
}
