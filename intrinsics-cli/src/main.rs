//! Prints the crates of a project and the facts of the toolchain.

mod project;
mod toolchain;

use project::{Project, Selection};
use toolchain::Toolchain;

fn main() -> anyhow::Result<()> {
    let paths = std::env::args_os().skip(1).map(Into::into).collect();
    let project = Project::load(&Selection { paths, ..Selection::default() })?;
    for krate in project.crates() {
        println!("{} {} {:?} {:?}", krate.kind.name(), krate.name, krate.root, krate.edition);
        println!("  {:?} {:?}", krate.features.state("default"), project.env(krate, "OUT_DIR"));
        if let Some(package) = &krate.package {
            println!("  {} {:?} {:?}", package.id(), package.metadata, package.workspace_metadata);
        }
        if let Ok(name) = std::env::var("DEPENDENCY") {
            println!("  {:?}", project.dependency(krate, &name).map(|found| found.root));
        }
    }
    if let Ok(target) = std::env::var("TARGET") {
        let rustc = Toolchain::active()?;
        println!("{} {} {:?} {}", rustc.version, rustc.is_nightly, rustc.llvm_major, rustc.host);
        println!("{:?} {}", rustc.sysroot()?, toolchain::target(&target)?);
    }
    Ok(())
}
