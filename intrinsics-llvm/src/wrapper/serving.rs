//! Telling what the wrapper is called for.

use std::ffi::OsString;
use std::path::Path;
use std::process::{self, Command};
use std::{env, fs, io};

use super::plan::{IN_BUILD_SCRIPT, PLAN_VARIABLE, WrapperPlan};
use super::rustc_call::RustcCall;
use super::sweeper::{SWEEPER_FLAG, sweep};
use super::unit::{LINKER_VARIABLE, Unit, wait_for};
use crate::wire::Wire;

/// Does the job of the wrapper or the sweeper and never returns, if this process was started for one.
pub(crate) fn serve_if_wrapper() {
    let arguments = Vec::from_iter(env::args_os());
    if let [_, flag, folder] = &arguments[..]
        && flag == SWEEPER_FLAG
    {
        sweep(Path::new(folder));
        process::exit(0);
    }
    let Some(bytes) = env::var_os(PLAN_VARIABLE).and_then(|file| fs::read(file).ok()) else {
        return;
    };
    // The build may hold other programs that can serve as a worker, and they inherit the variable.
    if let Some(plan) = WrapperPlan::read(&mut &bytes[..])
        && let [program, tool, rest @ ..] = &arguments[..]
        && plan.program == *program
    {
        process::exit(serve(&plan, tool, rest).unwrap_or_else(|error| {
            eprintln!("error: can't run `{}` for the check: {error}", tool.display());
            1
        }));
    }
}

/// Gives the exit status.
fn serve(plan: &WrapperPlan, tool: &OsString, arguments: &[OsString]) -> io::Result<i32> {
    if env::var_os(LINKER_VARIABLE).is_some() {
        return Ok(0);
    }
    let is_cargo = arguments.first().is_some_and(|it| it == "build" || it == "check");
    if is_cargo {
        return wait_for(Command::new(tool).args(arguments).spawn()?, plan);
    }
    let call = RustcCall::new(expanded(arguments)?);
    let extra_flags = if call.value("--target").is_some() { &plan.extra_flags[..] } else { &[] };
    if call.value("--out-dir").is_some() && env::var_os(IN_BUILD_SCRIPT).is_none() {
        let call = RustcCall::new([&call.words[..], extra_flags].concat());
        return Unit::new(plan, tool, call).compile();
    }
    // This is a question of cargo's, or a probe of a build script.
    let mut command = Command::new(plan.inner.as_deref().unwrap_or(tool.as_ref()));
    if plan.inner.is_some() {
        command.arg(tool);
    }
    wait_for(command.args(arguments).args(extra_flags).spawn()?, plan)
}

/// The arguments with each `@file` replaced by its lines. Cargo writes one for a very long command.
fn expanded(arguments: &[OsString]) -> io::Result<Vec<String>> {
    let mut all = Vec::new();
    for argument in arguments.iter().map(|it| it.to_string_lossy()) {
        match argument.strip_prefix('@') {
            Some(file) => all.extend(fs::read_to_string(file)?.lines().map(str::to_owned)),
            None => all.push(argument.into_owned()),
        }
    }
    Ok(all)
}
