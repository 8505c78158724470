//! `cargo intrinsics decl`

use std::collections::HashSet;

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::internal::{self, Catalog, Declarations, full_name};

use crate::args::LookupArgs;
use crate::report::shell;
use crate::status::Status;

/// Print Rust declarations, with the types that they need
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics decl llvm.x86.sse.min.ps llvm.ctpop.v4i32
  cargo intrinsics decl llvm.sqrt.bf16 --attribute block
  cargo intrinsics decl llvm.x86.avx512bf16.dpbf16ps.512 --attribute function")]
pub(crate) struct Decl {
    /// An intrinsic. If it is overloaded and has no suffix, one instance is chosen
    #[arg(required = true, value_name = "NAME", value_parser = full_name)]
    names: Vec<String>,
    /// The form of #[llvm_intrinsic] to use
    #[arg(long, value_enum, value_name = "FORM", default_value_t)]
    attribute: Attribute,
    #[command(flatten)]
    lookup: LookupArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Attribute {
    /// A plain extern block, for nightly Rust
    #[default]
    None,
    /// The same under #[llvm_intrinsic]
    Block,
    /// Functions without a body, for stable Rust
    Function,
}

impl Decl {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let catalog = Catalog::new(&self.lookup.add_to(check))?;
        let attribute = match self.attribute {
            Attribute::None => internal::Attribute::None,
            Attribute::Block => internal::Attribute::Block,
            Attribute::Function => internal::Attribute::Function,
        };
        let (mut declarations, mut status) =
            (Declarations::new(&catalog, attribute), Status::Passed);
        let mut seen = HashSet::new();
        for name in self.names.iter().filter(|name| seen.insert(*name)) {
            let added = catalog.instance(name).and_then(|instance| {
                declarations.add(&catalog, &instance)?.iter().for_each(|it| shell::warning(it));
                Ok(instance.link_name)
            });
            match added {
                Ok(chosen) if chosen != *name => {
                    shell::status("Chose", &format!("`{chosen}`; another suffix gives other types"))
                }
                Ok(_) => {}
                Err(error) => {
                    shell::error(&format!("can't declare `{}`: {error:#}", name.escape_debug()));
                    status = Status::CouldNotRun;
                }
            }
        }
        shell::output(declarations.finish())?;
        Ok(status)
    }
}
