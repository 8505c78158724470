//! Editing one release's share of the files in `intrinsics-db/tables`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use intrinsics_db::Releases;

/// A name and one thing that holds of it.
pub(crate) type Fact = (String, String);

pub(crate) fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn tables() -> PathBuf {
    repository().join("intrinsics-db/tables")
}

/// Every table, as it is on disk.
pub(crate) struct Timeline {
    versions: BTreeMap<u32, String>,
    sheets: BTreeMap<String, TimelineSheet>,
}

struct TimelineSheet {
    header: String,
    majors: BTreeMap<Fact, BTreeSet<u32>>,
}

impl Timeline {
    pub(crate) fn read() -> Result<Self> {
        let mut versions = BTreeMap::new();
        for version in fs::read_to_string(tables().join("releases.txt"))?.lines() {
            versions.insert(version.split('.').next().unwrap_or_default().parse()?, version.into());
        }
        let newest = versions.keys().last().copied().unwrap_or_default();
        let mut sheets = BTreeMap::new();
        for entry in tables().read_dir()? {
            let path = entry?.path();
            if let Some(name) = path.file_name().and_then(|it| it.to_str()?.strip_suffix(".tsv")) {
                let sheet = TimelineSheet::parse(&fs::read_to_string(&path)?, newest);
                sheets.insert(name.into(), sheet.with_context(|| path.display().to_string())?);
            }
        }
        Ok(Self { versions, sheets })
    }

    /// The facts of a sheet that hold in a major for which `wanted` is true.
    pub(crate) fn facts(&self, sheet: &str, wanted: impl Fn(u32) -> bool) -> BTreeSet<Fact> {
        let rows = self.sheets[sheet].majors.iter();
        let rows = rows.filter(|(_, majors)| majors.iter().copied().any(&wanted));
        rows.map(|(fact, _)| fact.clone()).collect()
    }

    pub(crate) fn replace(&mut self, sheet: &str, major: u32, facts: BTreeSet<Fact>) -> Result<()> {
        let rows = &mut self.sheets.get_mut(sheet).context("no such table")?.majors;
        rows.values_mut().for_each(|majors| _ = majors.remove(&major));
        facts.into_iter().for_each(|fact| _ = rows.entry(fact).or_default().insert(major));
        Ok(())
    }

    pub(crate) fn set_version(&mut self, major: u32, version: String) {
        self.versions.insert(major, version);
    }

    pub(crate) fn write(&self) -> Result<()> {
        let newest = self.versions.keys().last().copied().unwrap_or_default();
        for (name, sheet) in &self.sheets {
            fs::write(tables().join(format!("{name}.tsv")), sheet.print(newest))?;
        }
        let versions: String = self.versions.values().map(|it| format!("{it}\n")).collect();
        Ok(fs::write(tables().join("releases.txt"), versions)?)
    }
}

impl TimelineSheet {
    fn parse(text: &str, newest: u32) -> Result<Self> {
        let mut lines = text.lines();
        let header = lines.next().context("no header")?.to_owned();
        let mut majors = BTreeMap::<Fact, BTreeSet<u32>>::new();
        for line in lines {
            let (name, rest) = line.split_once('\t').context("a row has one column")?;
            let (releases, value) = rest.split_once('\t').context("a row has two columns")?;
            let Releases { first, last } = releases.parse()?;
            majors
                .entry((name.into(), value.into()))
                .or_default()
                .extend(first..=last.unwrap_or(newest));
        }
        Ok(Self { header, majors })
    }

    fn print(&self, newest: u32) -> String {
        let mut rows = BTreeSet::new();
        for ((name, value), majors) in &self.majors {
            for run in Vec::from_iter(majors.iter().copied()).chunk_by(|a, b| a + 1 == *b) {
                let last = run.last().copied().filter(|last| *last != newest);
                rows.insert((name, Releases { first: run[0], last }, value));
            }
        }
        let rows =
            rows.iter().map(|(name, releases, value)| format!("{name}\t{releases}\t{value}\n"));
        format!("{}\n{}", self.header, rows.collect::<String>())
    }
}
