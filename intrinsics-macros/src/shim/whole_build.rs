//! The target and the flags that a crate's shims are for.

use std::sync::{Arc, Mutex, PoisonError};

use intrinsics_core::Target;
use intrinsics_core::toolchain::Flags;
use intrinsics_shim::{Reason, WholeBuild};

use crate::compiler::TOOLCHAIN;
use crate::invocation::Invocation;

type Described = Result<Arc<WholeBuild>, Reason>;

/// The build that an invocation is part of.
pub(super) fn of(invocation: &Invocation<'_>) -> Described {
    // All shims of a crate share it, but an editor keeps the macro loaded for many crates.
    static LAST: Mutex<Option<([String; 3], Described)>> = Mutex::new(None);
    let key = [invocation.target.triple(), &invocation.cfg, &invocation.flags];
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((known, described)) = &*last
        && *known == key
    {
        return described.clone();
    }
    let described = describe(invocation);
    *last = Some((key.map(str::to_owned), described.clone()));
    described
}

fn describe(invocation: &Invocation<'_>) -> Described {
    // The macro runs inside rustc, whose arguments also have what `cargo rustc` and profiles add.
    let arguments = Vec::from_iter(std::env::args_os().filter_map(|it| it.into_string().ok()));
    let mut flags = Flags::default();
    flags.read(invocation.flags.split('\x1f').chain(arguments.iter().map(String::as_str)));
    let target = real_target(&invocation.target, &arguments)?;
    let listed = Vec::from_iter(invocation.features());
    Ok(Arc::new(WholeBuild::new(target, invocation.compiler.rustc, &listed, flags)))
}

/// Of a target that is not built in, cargo tells only the `cfg` options, and the rest is a guess. A
/// shim needs its real layout and features, so rustc is asked.
fn real_target(guessed: &Target, arguments: &[String]) -> Result<Target, Reason> {
    let triple = guessed.triple();
    if Target::builtin(triple).is_some() {
        return Ok(guessed.clone());
    }
    let joined = arguments.iter().find_map(|argument| argument.strip_prefix("--target="));
    let apart = arguments.iter().skip_while(|argument| *argument != "--target").nth(1);
    let argument = joined.or(apart.map(String::as_str));
    match TOOLCHAIN.describe(triple, argument.unwrap_or(triple)) {
        Ok(target) => Ok(target),
        // Only an editor expands macros for another target than the host without saying which.
        Err(_) if argument.is_none() && triple != TOOLCHAIN.host => Ok(guessed.clone()),
        Err(error) => Err(Reason::Unsupported(format!(
            "rustc does not describe the target {triple}: {error}"
        ))),
    }
}
