//! `cargo intrinsics inspect`

use std::fmt::Write;

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::prepare::{InspectedArm, InspectedRoute, InspectedShim, inspect};
use intrinsics_check::prose::counted;

use crate::args::{ShimPackageArgs, with};
use crate::report::shell;
use crate::status::Status;

/// Show the size and the assembly of each shim in a package, and whether it is inlined
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics inspect
  cargo intrinsics inspect --code --target aarch64-apple-darwin")]
pub(crate) struct InspectArgs {
    /// Print the assembly too
    #[arg(long)]
    code: bool,
    /// For this triple or JSON specification (repeatable) [default: the host]
    #[arg(long = "target", value_name = "TRIPLE")]
    #[arg(default_value = "host-tuple", hide_default_value = true)]
    targets: Vec<String>,
    #[command(flatten)]
    packages: ShimPackageArgs,
}

impl InspectArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let shims = inspect(&with(self.packages.add_to(check), &self.targets, Check::target))?;
        if shims.is_empty() {
            shell::warning("no shims were found for these targets");
        }
        let mut texts = Vec::from_iter(shims.iter().map(|shim| self.described(shim)));
        // A signature may have several readings, as a mask's does, that give the same code.
        texts.dedup();
        shell::output(texts.iter().map(|text| text.trim_end()))?;
        Ok(Status::Passed)
    }

    fn described(&self, shim: &InspectedShim) -> String {
        let place = shim.place.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
        let mut text = format!("{place}{} on {}\n", shim.name.escape_debug(), shim.target);
        let inspection = match &shim.code {
            Ok(inspection) => inspection,
            Err(refusal) => {
                let help =
                    refusal.remedy.as_ref().map(|it| format!("  help: {}\n", it.for_attribute()));
                return format!("{text}  no shim: {refusal}\n{}", help.unwrap_or_default());
            }
        };
        if !inspection.features.is_empty() {
            _ = writeln!(text, "  needs {}", inspection.features.join(", "));
        }
        if inspection.arms.is_empty() {
            text += "  bitcode, which the linker compiles\n";
        }
        for arm in &inspection.arms {
            let route = match &arm.route {
                InspectedRoute::Operands => "`asm!` with operands".to_owned(),
                InspectedRoute::FixedRegisters => "`asm!` with fixed registers".to_owned(),
                InspectedRoute::Naked(reason) => format!("a naked function, because {reason}"),
            };
            let values = if inspection.arms.len() > 1 {
                values(&shim.constants, arm)
            } else {
                String::new()
            };
            _ = writeln!(text, "  {values}{} in {route}", counted(arm.instructions, "instruction"));
            for line in arm.lines.iter().filter(|_| self.code) {
                _ = writeln!(text, "    {}{line}", if line.ends_with(':') { "" } else { "  " });
            }
        }
        text
    }
}

/// The first values of the const parameters that an arm serves, as the start of a line.
fn values(names: &[String], arm: &InspectedArm) -> String {
    let first = names.iter().zip(&arm.choices[0]).map(|(name, value)| format!("{name} = {value}"));
    let more = if arm.choices.len() > 1 {
        format!(" and {} more", arm.choices.len() - 1)
    } else {
        String::new()
    };
    format!("{}{more}: ", Vec::from_iter(first).join(", "))
}
