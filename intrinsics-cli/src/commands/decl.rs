//! `cargo intrinsics decl`

use std::collections::HashSet;

use anyhow::{Context, Result};
use intrinsics_check::Check;
use intrinsics_check::catalog::{self, Catalog, Declarations};

use crate::args::LookupArgs;
use crate::report::shell;
use crate::status::Status;

/// Print Rust declarations, with the types that they need
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics decl llvm.x86.sse.min.ps llvm.ctpop.v4i32
  cargo intrinsics decl _mm256_hadds_epi16
  cargo intrinsics decl llvm.sqrt.bf16 --attribute block
  cargo intrinsics decl llvm.x86.avx512bf16.dpbf16ps.512 --attribute function")]
pub(crate) struct DeclArgs {
    /// An intrinsic, a function of core::arch or a builtin. Without a suffix, one instance is chosen
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// The form of #[llvm_intrinsic] to use
    #[arg(long, value_enum, value_name = "FORM", default_value_t)]
    attribute: AttributeArg,
    #[command(flatten)]
    lookup: LookupArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum AttributeArg {
    /// A plain extern block, for nightly Rust
    #[default]
    None,
    /// The same under #[llvm_intrinsic]
    Block,
    /// Functions without a body, for stable Rust
    Function,
}

impl DeclArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let catalog = Catalog::new(&self.lookup.add_to(check))?;
        let attribute = match self.attribute {
            AttributeArg::None => catalog::AttributeForm::None,
            AttributeArg::Block => catalog::AttributeForm::Block,
            AttributeArg::Function => catalog::AttributeForm::Function,
        };
        let (mut declarations, mut status) =
            (Declarations::new(&catalog, attribute), Status::Passed);
        let mut seen = HashSet::new();
        let mut add = |name: &String| {
            for name in
                catalog.link_names_together(name)?.into_iter().filter(|it| seen.insert(it.clone()))
            {
                let instance = catalog.instance(&name)?;
                declarations.add(&catalog, &instance)?.iter().for_each(|it| shell::warning(it));
                if instance.link_name != name {
                    let chosen = instance.link_name;
                    shell::status(
                        "Chose",
                        &format!("`{chosen}`; another suffix gives other types"),
                    );
                }
            }
            anyhow::Ok(())
        };
        for name in &self.names {
            if let Err(error) =
                add(name).with_context(|| format!("can't declare `{}`", name.escape_debug()))
            {
                status = Status::after_error(&error);
            }
        }
        shell::output(declarations.finish())?;
        Ok(status)
    }
}
