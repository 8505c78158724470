//! Reading the selected crates, each with the local libraries whose declarations it may call.
//!
//! A library is *local* if it is in the same package, or a path dependency. Every crate is first read
//! alone. One that has a name which a local library exports is then read again, linked to those libraries.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::sync::Arc;

use anyhow::Result;
use intrinsics_source::{CrateSource, TypeMapping};
use rayon::prelude::*;

use crate::events::Event;
use crate::project::{Crate, CrateKind, Project};
use crate::session::Session;
use crate::settings::Settings;
use crate::{crate_source, paths};

/// A crate's source, and the library behind each of its [linked](CrateSource::linked) sources.
#[derive(Clone)]
pub(super) struct LinkedSource {
    pub(super) source: Arc<CrateSource>,
    pub(super) libraries: Vec<LinkedLibrary>,
    /// Whether a build script or a procedural macro uses the crate.
    pub(super) is_used_on_host: bool,
}

#[derive(Clone)]
pub(super) struct LinkedLibrary {
    pub(super) krate: Crate,
    /// Whether the run checks it too, and so reports the faults of its declarations.
    pub(super) is_selected: bool,
}

/// A selected crate, or a local library of one.
struct ReadNode {
    krate: Crate,
    type_mappings: Vec<TypeMapping>,
    /// The nodes of its local libraries, direct or not.
    libraries: BTreeSet<usize>,
    /// Whether a build script or a procedural macro uses the crate.
    is_used_on_host: bool,
}

/// A node as it was last read.
struct NodeSource {
    source: Arc<CrateSource>,
    /// The nodes that it was linked to.
    linked: Vec<usize>,
    /// How many names its libraries exported when that was decided.
    names_seen: usize,
}

/// The source of each selected crate. With `links`, it also has the calls of other crates' declarations.
pub(super) fn read_all(
    project: &Arc<Project>,
    settings: &[Settings],
    links: bool,
    session: &Session,
) -> Vec<Result<LinkedSource>> {
    let nodes = nodes(project, settings, links, session);
    let selected = project.crates.len();
    let read_alone = |(index, node): (usize, &ReadNode)| {
        if index < selected {
            session.events.send(Event::Progress(&node.krate.name, selected));
        }
        session.events.detail("Reading", &paths::shown(&node.krate.root));
        let source = node.read(project, Vec::new())?;
        Ok(NodeSource { source, linked: Vec::new(), names_seen: 0 })
    };
    let mut sources: Vec<_> = nodes.par_iter().enumerate().map(read_alone).collect();
    // A crate may pass a library's names on under others, so this goes on until none are added.
    loop {
        let relink = |(index, node): (usize, &ReadNode)| {
            Some((index, node.relinked(project, sources[index].as_ref().ok()?, &sources)?))
        };
        let changed: Vec<_> = nodes.par_iter().enumerate().filter_map(relink).collect();
        if changed.is_empty() {
            break;
        }
        changed.into_iter().for_each(|(index, source)| sources[index] = source);
    }
    let library = |index: &usize| LinkedLibrary {
        krate: nodes[*index].krate.clone(),
        is_selected: *index < selected,
    };
    let finish = |(source, node): (Result<NodeSource>, &ReadNode)| {
        let NodeSource { source, linked, .. } = source?;
        let libraries = linked.iter().map(library).collect();
        Ok(LinkedSource { source, libraries, is_used_on_host: node.is_used_on_host })
    };
    sources.into_iter().zip(&nodes).take(selected).map(finish).collect()
}

/// The selected crates, and then their local libraries.
fn nodes(
    project: &Project,
    settings: &[Settings],
    links: bool,
    session: &Session,
) -> Vec<ReadNode> {
    let node = |krate: &Crate, settings: &Settings| ReadNode {
        krate: krate.clone(),
        type_mappings: settings.type_mappings(),
        libraries: BTreeSet::new(),
        is_used_on_host: false,
    };
    let mut nodes = Vec::from_iter(project.crates.iter().zip(settings).map(|it| node(it.0, it.1)));
    if !links {
        return nodes;
    }
    let mut indexes: HashMap<_, _> =
        nodes.iter().map(|it| it.krate.root.clone()).zip(0..).collect();
    // For each node, its direct libraries without its dev-dependencies, and with them.
    let mut edges: Vec<[Vec<usize>; 2]> = Vec::new();
    while let Some(krate) = nodes.get(edges.len()).map(|it| it.krate.clone()) {
        let is_selected = edges.len() < project.crates.len();
        edges.push([false, is_selected].map(|with_dev| {
            let add = |(_, library): (String, Crate)| {
                *indexes.entry(library.root.clone()).or_insert_with(|| {
                    nodes
                        .push(node(&library, &Settings::of(&library, session).unwrap_or_default()));
                    nodes.len() - 1
                })
            };
            project.local_libraries(&krate, with_dev).into_iter().map(add).collect()
        }));
    }
    let on_host = nodes
        .iter()
        .zip(&edges)
        .filter(|(node, _)| matches!(node.krate.kind, CrateKind::BuildScript | CrateKind::Macro));
    let first = Vec::from_iter(on_host.flat_map(|(_, [direct, _])| direct).copied());
    for index in reachable(&first, &edges) {
        nodes[index].is_used_on_host = true;
    }
    let is_macro = Vec::from_iter(nodes.iter().map(|it| it.krate.kind == CrateKind::Macro));
    for (index, node) in nodes.iter_mut().enumerate() {
        let [in_builds, in_tests] = edges[index].each_ref().map(|first| reachable(first, &edges));
        // What a macro writes into the unit tests of a library or a binary breaks no build.
        let has_unit_tests = matches!(node.krate.kind, CrateKind::Lib | CrateKind::Bin);
        let counts = |it: &usize| !has_unit_tests || !is_macro[*it] || in_builds.contains(it);
        node.libraries = in_tests.into_iter().filter(|it| *it != index && counts(it)).collect();
    }
    nodes
}

/// The `first` nodes, and the libraries that they lead to.
fn reachable(first: &[usize], edges: &[[Vec<usize>; 2]]) -> BTreeSet<usize> {
    let (mut reached, mut pending) = (BTreeSet::new(), first.to_vec());
    while let Some(index) = pending.pop() {
        if reached.insert(index) {
            pending.extend(&edges[index][0]);
        }
    }
    reached
}

impl ReadNode {
    fn read(
        &self,
        project: &Arc<Project>,
        linked: Vec<Arc<CrateSource>>,
    ) -> Result<Arc<CrateSource>> {
        crate_source::read(project, &self.krate, self.type_mappings.clone(), linked).map(Arc::new)
    }

    /// The node's next source, unless its libraries export no more names than the `last` has seen.
    fn relinked(
        &self,
        project: &Arc<Project>,
        last: &NodeSource,
        sources: &[Result<NodeSource>],
    ) -> Option<Result<NodeSource>> {
        let libraries =
            self.libraries.iter().filter_map(|it| Some((*it, &sources[*it].as_ref().ok()?.source)));
        let exporting = libraries.filter(|(_, source)| source.exported_names().next().is_some());
        let (linked, libraries): (Vec<_>, Vec<_>) =
            exporting.map(|(index, it)| (index, Arc::clone(it))).unzip();
        let names = HashSet::<_>::from_iter(libraries.iter().flat_map(|it| it.exported_names()));
        let names_seen = names.len();
        if names_seen <= last.names_seen {
            return None;
        }
        let has_name = |text: String| {
            text.split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|word| names.contains(word))
        };
        if !last.source.files().any(|path| fs::read_to_string(path).is_ok_and(has_name)) {
            let (source, linked) = (Arc::clone(&last.source), last.linked.clone());
            return Some(Ok(NodeSource { source, linked, names_seen }));
        }
        Some(self.read(project, libraries).map(|source| NodeSource { source, linked, names_seen }))
    }
}
