//! Follows every link between the Markdown files.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{BrokenLink, Event, Options, Parser, Tag, TagEnd};
use support::REPOSITORY;

/// The pages in the root folder and in each folder directly under it.
fn pages() -> Vec<PathBuf> {
    let entries =
        |folder: &Path| folder.read_dir().into_iter().flatten().map(|it| it.unwrap().path());
    let top = Vec::from_iter(entries(REPOSITORY.as_ref()));
    let below = Vec::from_iter(top.iter().flat_map(|folder| entries(folder)));
    [top, below]
        .concat()
        .into_iter()
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
        .collect()
}

/// Where each link leads. A reference that nothing defines leads to its own name.
fn links(markdown: &str) -> Vec<String> {
    let mut undefined = |link: BrokenLink<'_>| Some((link.reference.to_string().into(), "".into()));
    let events = Parser::new_with_broken_link_callback(
        markdown,
        Options::ENABLE_TABLES,
        Some(&mut undefined),
    );
    let destination = |event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.to_string()),
        _ => None,
    };
    events.filter_map(destination).collect()
}

/// The anchor that GitHub gives each heading.
fn anchors(markdown: &str) -> Vec<String> {
    let (mut anchors, mut words) = (Vec::new(), String::new());
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words += &text.to_lowercase(),
            Event::End(TagEnd::Heading(_)) => {
                words.retain(|it| it.is_alphanumeric() || " -_".contains(it));
                anchors.push(words.replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').map_or((link, None), |(file, it)| (file, Some(it)));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_anchor = |anchor: &str| {
        fs::read_to_string(&target).is_ok_and(|text| anchors(&text).iter().any(|it| it == anchor))
    };
    target.exists() && anchor.is_none_or(has_anchor)
}

#[test]
fn every_link_and_anchor_exists() {
    let mut all = Vec::new();
    for page in pages() {
        let own = links(&fs::read_to_string(&page).unwrap()).into_iter();
        all.extend(own.filter(|it| !it.starts_with("https://")).map(|link| (page.clone(), link)));
    }
    assert!(all.len() > 100, "{all:?}");
    all.retain(|(page, link)| !leads_somewhere(page, link));
    assert!(all.is_empty(), "{all:#?}");
}

#[test]
fn a_wrong_file_or_anchor_is_noticed() {
    let readme = Path::new(REPOSITORY).join("README.md");
    let found = links(
        "[a](#licence) [b](#license) [c](docs/none.md) [d][e] `[f](g)` [h](docs/targets.md#gpus)",
    );
    let results = Vec::from_iter(found.iter().map(|link| leads_somewhere(&readme, link)));
    assert_eq!(results, [true, false, false, false, false]);
}

#[test]
fn the_readme_leads_to_every_page_of_the_manual() {
    let listed = links(include_str!("../README.md"));
    for page in Path::new(REPOSITORY).join("docs").read_dir().unwrap() {
        let link = format!("docs/{}", page.unwrap().file_name().display());
        assert!(listed.contains(&link), "{link}");
    }
}
