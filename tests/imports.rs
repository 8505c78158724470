//! Holds each crate to the rule that the imports of its files form no circle.
//!
//! A file imports another if it names something that the other defines. A re-export is no import: it
//! only leads to the file that has the definition. Tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

/// A module's names from the crate's root, or a path as it is written.
type Names = Vec<String>;

#[derive(Default)]
struct Module {
    /// Each name that a `use` brings in, and its path.
    uses: BTreeMap<String, Names>,
    /// The paths that the code names, in private `use` items too.
    mentions: Vec<Names>,
}

#[derive(Default)]
struct Crate(BTreeMap<Names, Module>);

impl Crate {
    fn read_folder(&mut self, folder: &Path, parent: &Names) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let is_parent = matches!(name, "mod" | "lib") || name == "main" && parent.is_empty();
            let own = if is_parent { parent.clone() } else { joined(parent, name) };
            if path.is_dir() {
                self.read_folder(&path, &own);
            } else if name != "tests" && path.extension().is_some_and(|it| it == "rs") {
                self.0.insert(own, Module::read(&fs::read_to_string(&path).unwrap()));
            }
        }
    }

    /// The module that defines what `path` names in the module `from`.
    fn home(&self, from: &Names, path: &[String]) -> Names {
        let Some((first, rest)) = path.split_first() else { return from.clone() };
        let child = joined(from, first);
        match first.as_str() {
            "crate" => self.home(&Names::new(), rest),
            "super" => self.home(&from[..from.len() - 1].to_vec(), rest),
            "self" => self.home(from, rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.home(&child, rest),
            _ => match self.0[from].uses.get(first) {
                Some(used) if self.starts_inside(from, used) => {
                    self.home(from, &[used, rest].concat())
                }
                // The root only lists modules and re-exports, so it can stand for another crate.
                Some(_) => Names::new(),
                None if self.0.contains_key(&child) => child,
                None => from.clone(),
            },
        }
    }

    fn starts_inside(&self, from: &Names, path: &Names) -> bool {
        ["crate", "super", "self"].contains(&path[0].as_str())
            || path.len() > 1 && self.0.contains_key(&joined(from, &path[0]))
    }

    fn imports(&self, from: &Names) -> BTreeSet<Names> {
        let inside = self.0[from].mentions.iter().filter(|path| self.starts_inside(from, path));
        let homes = inside.map(|path| self.home(from, path));
        homes.filter(|home| home != from && !home.is_empty()).collect()
    }

    /// Each module that imports itself by way of others, with those of its imports that lead back.
    fn circles(&self) -> Vec<String> {
        let imports = BTreeMap::from_iter(self.0.keys().map(|it| (it, self.imports(it))));
        let reaches = |start: &Names, goal: &Names| {
            let (mut seen, mut waiting) = (BTreeSet::new(), vec![start]);
            while let Some(next) = waiting.pop() {
                waiting.extend(imports[next].iter().filter(|it| seen.insert(*it)));
            }
            seen.contains(goal)
        };
        let mut found = Vec::new();
        for (module, imported) in &imports {
            for other in imported.iter().filter(|other| reaches(other, module)) {
                found.push(format!("{} imports {}", module.join("::"), other.join("::")));
            }
        }
        found
    }
}

impl Module {
    fn read(text: &str) -> Self {
        let mut module = Self::default();
        for item in syn::parse_file(text).unwrap().items {
            match item {
                Item::Use(item) => {
                    let is_import = matches!(item.vis, Visibility::Inherited);
                    module.add_use(&item.tree, &Names::new(), is_import);
                }
                Item::Mod(item) if item.ident == "tests" => {}
                item => module.add_paths(item.into_token_stream()),
            }
        }
        module
    }

    fn add_use(&mut self, tree: &UseTree, prefix: &Names, is_import: bool) {
        let (name, path) = match tree {
            UseTree::Path(it) => {
                return self.add_use(&it.tree, &joined(prefix, &it.ident.to_string()), is_import);
            }
            UseTree::Group(it) => {
                return it.items.iter().for_each(|tree| self.add_use(tree, prefix, is_import));
            }
            UseTree::Name(it) => (it.ident.to_string(), joined(prefix, &it.ident.to_string())),
            UseTree::Rename(it) => (it.rename.to_string(), joined(prefix, &it.ident.to_string())),
            UseTree::Glob(_) => ("*".to_owned(), prefix.clone()),
        };
        if is_import {
            self.mentions.push(path.clone());
        }
        self.uses.insert(name, path);
    }

    fn add_paths(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Names::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(it) if it.as_char() == ':' => colons += 1,
                TokenTree::Ident(it) if colons == 2 => {
                    path.push(it.to_string());
                    colons = 0;
                }
                other => {
                    self.end_path(&mut path);
                    colons = 0;
                    match other {
                        TokenTree::Ident(it) => path.push(it.to_string()),
                        TokenTree::Group(it) => self.add_paths(it.stream()),
                        _ => {}
                    }
                }
            }
        }
        self.end_path(&mut path);
    }

    fn end_path(&mut self, path: &mut Names) {
        if path.len() > 1 {
            self.mentions.push(path.clone());
        }
        path.clear();
    }
}

fn joined(names: &Names, last: &str) -> Names {
    names.iter().cloned().chain([last.to_owned()]).collect()
}

#[test]
fn no_imports_form_a_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path());
    let (mut circles, mut modules) = (Vec::new(), 0);
    for folder in folders.chain([root.to_owned()]).filter(|it| it.join("src").is_dir()) {
        let mut read = Crate::default();
        read.read_folder(&folder.join("src"), &Names::new());
        modules += read.0.len();
        let name = folder.file_name().unwrap().display();
        circles.extend(read.circles().iter().map(|circle| format!("{name}: {circle}")));
    }
    assert!(modules > 300, "only {modules} modules were found");
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let files = [
        ("", "pub use b::Second;"),
        ("a", "use crate::Second; pub struct First;"),
        ("b", "pub struct Second(super::a::First);"),
        ("c", "use crate::{Second, a::First};"),
    ];
    let modules = files.map(|(name, text)| {
        (name.split_terminator("::").map(str::to_owned).collect(), Module::read(text))
    });
    assert_eq!(Crate(modules.into()).circles(), ["a imports b", "b imports a"]);
}
