//! Whether an AMD processor has an intrinsic, for those that the tables say too little of.

use intrinsics_core::arch::amd_generation;
use intrinsics_core::live::{Live, Output};
use intrinsics_core::prose::listed;
use intrinsics_db::BackEnd;

use crate::generate::{Plan, ShimBuild, ShimModule};
use crate::refusal::Reason;

const PROCESSORS_NAMED: usize = 3;

/// Fails if the build's processor can't compile the plan, and another can. The linker would end in
/// "Cannot select", with no word of the remedy.
pub(crate) fn ensure_generation(live: &Live, plan: &Plan, build: &ShimBuild) -> Result<(), Reason> {
    if build.target.arch() != "amdgpu" || build.cpu.is_none() {
        return Ok(());
    }
    let first_values = plan.immediates.iter().map(|it| it.values.as_ref()?.iter().next());
    let Some(choice) = first_values.collect::<Option<Vec<_>>>() else { return Ok(()) };
    let compiles = |build: &ShimBuild| {
        let machine = build.machine();
        let ir = ShimModule::of_instance(plan, "trial", &choice, build);
        live.compile(&ir, &machine, Output::Assembly).map(|it| it.is_ok())
    };
    if compiles(build)? {
        return Ok(());
    }
    let cpus = BackEnd::of("amdgcn").into_iter().flat_map(|it| it.cpus());
    let mut cpus: Vec<_> = cpus.filter_map(|cpu| Some((amd_generation(cpu)?, cpu))).collect();
    cpus.sort_unstable();
    let able = cpus.iter().filter(|(_, cpu)| {
        compiles(&ShimBuild { cpu: Some((*cpu).to_owned()), ..build.clone() }).is_ok_and(|it| it)
    });
    let able = Vec::from_iter(able.take(PROCESSORS_NAMED).map(|(_, cpu)| format!("`{cpu}`")));
    if able.is_empty() {
        return Ok(());
    }
    Err(Reason::Unsupported(format!("it needs a processor such as {}", listed(able, "or"))))
}
