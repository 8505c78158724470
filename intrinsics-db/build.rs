//! Indexes the tables by name, so that a lookup reads the embedded text in place.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/hash.rs"]
mod hash;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=tables");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for entry in fs::read_dir("tables")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "tsv") {
            let name = Path::new(path.file_name().unwrap_or_default()).with_extension("index");
            fs::write(out.join(name), index(&fs::read_to_string(&path)?))?;
        }
    }
    let releases = fs::read_to_string("tables/releases.txt")?;
    let newest = releases.lines().last().and_then(|line| line.split('.').next());
    fs::write(out.join("newest.rs"), newest.ok_or("tables/releases.txt is empty")?)?;
    Ok(())
}

/// An open-addressed hash table of the offset of each name's first row. Offset 0 is the header, so
/// it can mark an empty bucket.
fn index(table: &str) -> Vec<u8> {
    let mut buckets = vec![0_u32; (table.lines().count() * 2).next_power_of_two()];
    let (mut offset, mut previous) = (0, "");
    for row in table.split_inclusive('\n') {
        let name = row.split('\t').next().unwrap_or_default();
        if offset != 0 && name != previous {
            let mut bucket = hash::first_bucket(name, buckets.len());
            while buckets[bucket] != 0 {
                bucket = (bucket + 1) % buckets.len();
            }
            buckets[bucket] = offset;
        }
        offset += row.len() as u32;
        previous = name;
    }
    buckets.into_iter().flat_map(u32::to_le_bytes).collect()
}
