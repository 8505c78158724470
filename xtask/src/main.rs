//! Regenerates the embedded tables.

mod targets;

fn main() -> anyhow::Result<()> {
    print!("{}", targets::generate()?);
    Ok(())
}
