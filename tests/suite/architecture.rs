//! The layout that `docs/architecture.md` describes, held against the imports in `src/`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pathfinding::prelude::strongly_connected_components;
use syn::visit::Visit;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The paths that a file names, and those of them that it makes public, by their last word.
#[derive(Default)]
struct Imports {
    paths: Vec<Vec<String>>,
    exported: BTreeMap<String, Vec<String>>,
}

impl Imports {
    fn add_tree(&mut self, mut path: Vec<String>, tree: &syn::UseTree, is_exported: bool) {
        match tree {
            syn::UseTree::Path(it) => {
                path.push(it.ident.to_string());
                self.add_tree(path, &it.tree, is_exported);
            }
            syn::UseTree::Group(it) => {
                it.items.iter().for_each(|tree| self.add_tree(path.clone(), tree, is_exported))
            }
            syn::UseTree::Name(syn::UseName { ident })
            | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.push(ident.to_string());
                self.exported.extend(is_exported.then(|| (ident.to_string(), path.clone())));
                self.paths.push(path);
            }
            syn::UseTree::Glob(_) => self.paths.push(path),
        }
    }
}

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(Vec::new(), &item.tree, !matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    /// A module inside a file holds its tests, or a few private lines.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

struct Crate(BTreeMap<Module, Imports>);

impl Crate {
    fn read() -> Crate {
        let files = walkdir::WalkDir::new("src").into_iter().map(|it| it.unwrap().into_path());
        let read = |path: PathBuf| {
            let mut imports = Imports::default();
            imports.visit_file(&syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap());
            let stem = path.strip_prefix("src").unwrap().with_extension("");
            let words = stem.iter().map(|it| it.display().to_string());
            (words.filter(|it| it != "mod" && it != "lib").collect(), imports)
        };
        Crate(files.filter(|it| it.extension().is_some_and(|it| it == "rs")).map(read).collect())
    }

    /// The file that defines what a path in `from` names, if that is one of ours.
    fn resolve(&self, from: &Module, path: &[String]) -> Option<Module> {
        let (mut at, mut is_ours) = (from.clone(), false);
        for word in path {
            let child = [&at[..], std::slice::from_ref(word)].concat();
            match word.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                _ if self.0.contains_key(&child) => at = child,
                _ if !is_ours => return None,
                _ => {
                    let further =
                        self.0[&at].exported.get(word).and_then(|it| self.resolve(&at, it));
                    return further.or(Some(at));
                }
            }
            is_ours = true;
        }
        Some(at)
    }

    /// Each file, with a file that it uses. The property tests may use anything.
    fn uses(&self) -> BTreeSet<(Module, Module)> {
        let files = self.0.iter().filter(|(module, _)| !module.iter().any(|it| it == "properties"));
        let each = files.flat_map(|(from, imports)| {
            imports.paths.iter().filter_map(|path| Some((from.clone(), self.resolve(from, path)?)))
        });
        each.collect()
    }
}

/// The folders in the manual's table, from the top.
fn folders() -> Vec<&'static str> {
    let rows = include_str!("../../docs/architecture.md").lines();
    let table =
        rows.skip_while(|row| !row.starts_with("| Folder")).take_while(|row| !row.is_empty());
    table.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/`")?.0)).collect()
}

#[test]
fn each_folder_uses_only_those_above_it() {
    let (all, order) = (Crate::read(), folders());
    let place = |module: &Module| {
        let folder = module.first().filter(|it| Path::new("src").join(it).is_dir())?;
        Some(order.iter().position(|it| it == folder).expect("the manual lists every folder"))
    };
    let between =
        Vec::from_iter(all.uses().into_iter().filter(|(from, to)| place(from) != place(to)));
    assert!(between.len() > 300, "the imports were not understood");
    let upward =
        between.iter().filter(|(from, to)| place(from).is_some_and(|it| Some(it) < place(to)));
    assert_eq!(Vec::from_iter(upward.map(|(a, b)| [a.join("/"), b.join("/")])), [[""; 2]; 0]);
}

#[test]
fn the_command_names_only_what_the_library_exports() {
    let all = Crate::read();
    let is_private =
        |name: &str| !["search", "study", "editor"].contains(&name) && folders().contains(&name);
    let files = all.0.iter().filter(|(module, _)| module.first().is_some_and(|it| it == "cli"));
    let paths = Vec::from_iter(files.flat_map(|(_, imports)| &imports.paths));
    assert!(paths.iter().any(|path| path[0] == "puzzle_solve"), "the imports were not understood");
    let offending = paths.iter().filter(|path| match &path[..] {
        [first, ..] if first == "crate" => path.len() > 1,
        [first, second, ..] => first == "puzzle_solve" && is_private(second),
        _ => false,
    });
    assert_eq!(Vec::from_iter(offending.map(|path| path.join("::"))), [""; 0]);
}

#[test]
fn analyses_back_ends_heuristics_and_strategies_see_only_tasks() {
    let is_below = |module: &Module, folders: &[&str]| {
        folders.iter().any(|it| (module.join("/") + "/").starts_with(&format!("{it}/")))
    };
    let offending = Crate::read().uses().into_iter().filter(|(from, to)| {
        is_below(from, &["analysis", "backend", "heuristics", "strategy"])
            && is_below(to, &["spec", "model", "task/ground"])
    });
    assert_eq!(Vec::from_iter(offending.map(|(a, b)| [a.join("/"), b.join("/")])), [[""; 2]; 0]);
}

/// A folder's `mod.rs` holds what its files share, so all may use it, and it may use them.
#[test]
fn the_files_of_a_folder_form_no_circle() {
    let mut siblings = Vec::new();
    for (from, to) in Crate::read().uses() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if shared < from.len().min(to.len()) {
            siblings.push([from, to].map(|module| module[..=shared].join("/")));
        }
    }
    let files = Vec::from_iter(siblings.iter().map(|[from, _]| from.as_str()));
    let used_by = |file: &&str| {
        Vec::from_iter(siblings.iter().filter(|it| it[0] == *file).map(|it| it[1].as_str()))
    };
    let mut circles = strongly_connected_components(&files, used_by);
    circles.retain(|files| files.len() > 1);
    assert_eq!(circles, Vec::<Vec<&str>>::new());
}
