//! Every import points down. The rules are those of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const CRATES: [&str; 9] = [
    "census", "core", "forecast", "harness", "recorder", "reports", "results", "subject",
    "variants",
];

/// The folders in which no file imports one that imports it, `mod.rs` included.
const UNTIED: [(&str, &[&str]); 10] = [
    ("core", &["passes", "devirt"]),
    ("core", &["storage", "layout", "packed"]),
    ("harness", &["commands", "compare"]),
    ("harness", &["commands", "guard"]),
    ("harness", &["timing"]),
    ("recorder", &["watch"]),
    ("reports", &["guard"]),
    ("results", &["diff"]),
    ("results", &["guard"]),
    ("results", &["model"]),
];

const ARCHITECTURE: &str = include_str!("../../docs/architecture.md");

/// For each module in a folder, those beside it that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// Every path in some code, with `a::{b, c}` spelled out as `a::b` and `a::c`.
fn paths(code: TokenStream, prefix: &[String]) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    let mut path = prefix.to_vec();
    let mut colons = 0;
    for token in code {
        let continues = colons == 2;
        colons = if token.to_string() == ":" { colons + 1 } else { 0 };
        match token {
            TokenTree::Ident(name) => {
                if !continues {
                    found.push(std::mem::replace(&mut path, prefix.to_vec()));
                }
                path.push(name.to_string());
            }
            TokenTree::Group(group) if continues && group.delimiter() == Delimiter::Brace => {
                found.extend(paths(group.stream(), &path));
            }
            TokenTree::Group(group) => found.extend(paths(group.stream(), &[])),
            _ => {}
        }
    }
    found.push(path);
    found
}

/// The paths that the file of this module names within its crate, each from the crate's root.
fn paths_from_root(module: &[String], code: &str) -> Vec<Vec<String>> {
    let (code, tests) = code.split_once("\nmod tests {").unwrap_or((code, "}"));
    let tests = format!("{{{tests}");
    let tests_module = [module, &["tests".to_owned()]].concat();
    let mut found = Vec::new();
    for (module, code) in [(module, code), (&tests_module, &tests)] {
        for path in paths(code.parse().unwrap(), &[]) {
            let steps_up = path.iter().take_while(|name| *name == "super").count();
            if path.first().is_some_and(|name| name == "crate") {
                found.push(path[1..].to_vec());
            } else if steps_up > 0 {
                let ancestor = &module[..module.len().saturating_sub(steps_up)];
                found.push([ancestor, &path[steps_up..]].concat());
            }
        }
    }
    found
}

/// The source of each module of a crate, by its path. The root's is empty.
fn sources(name: &str) -> BTreeMap<Vec<String>, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |file: PathBuf| {
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let mut module: Vec<_> = relative.iter().map(|part| part.display().to_string()).collect();
        module.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
        (module, std::fs::read_to_string(file).unwrap())
    };
    files.filter(|file| file.extension().is_some_and(|end| end == "rs")).map(source).collect()
}

/// What the children of `parent` import from one another, also through its re-exports.
fn imports(sources: &BTreeMap<Vec<String>, String>, parent: &[&str]) -> Imports {
    let parent: Vec<String> = parent.iter().map(|&name| name.to_owned()).collect();
    let child = |path: &[String]| path.strip_prefix(&parent[..])?.first().cloned();
    let mut imports: Imports =
        sources.keys().filter_map(|module| Some((child(module)?, BTreeSet::new()))).collect();

    let mut homes: BTreeMap<_, _> =
        imports.keys().map(|name| (name.clone(), name.clone())).collect();
    for path in paths(sources[&parent].parse().unwrap(), &[]) {
        if let [first, .., last] = &path[..]
            && imports.contains_key(first)
        {
            homes.entry(last.clone()).or_insert(first.clone());
        }
    }

    for (module, code) in sources {
        let Some(importer) = child(module) else { continue };
        let named = paths_from_root(module, code);
        let imported = named.iter().filter_map(|path| homes.get(&child(path)?));
        let others = imported.filter(|&name| *name != importer).cloned();
        imports.get_mut(&importer).unwrap().extend(others);
    }
    imports
}

/// What is left after taking away, again and again, the modules that import none of the rest.
fn circles(mut imports: Imports) -> Imports {
    while let Some((lowest, _)) = imports.iter().find(|(_, imported)| imported.is_empty()) {
        let lowest = lowest.clone();
        imports.remove(&lowest);
        imports.values_mut().for_each(|imported| _ = imported.remove(&lowest));
    }
    imports
}

/// The first column of the table with this heading.
fn listed(heading: &str) -> Vec<&'static str> {
    let (_, table) = ARCHITECTURE.split_once(&format!("\n| {heading} |")).unwrap();
    let rows = table.lines().skip(2).take_while(|line| line.starts_with('|'));
    rows.map(|row| row.split('`').nth(1).unwrap().trim_end_matches('/')).collect()
}

#[test]
fn the_docs_list_the_crates_and_their_floors_and_imports_point_down() {
    assert_eq!(BTreeSet::from_iter(listed("Crate")), CRATES.into());
    for name in ["core", "harness"] {
        let floors = listed(&format!("Floor of `{name}/src`"));
        let imports = imports(&sources(name), &[]);
        assert!(imports.keys().eq(BTreeSet::from_iter(floors.clone())), "in {name}");
        let depth = |name: &str| floors.iter().position(|&floor| floor == name);
        for (importer, imported) in &imports {
            for other in imported {
                assert!(depth(other) > depth(importer), "{importer} imports {other}");
            }
        }
    }
}

#[test]
fn no_command_imports_another() {
    let imports = imports(&sources("harness"), &["commands"]);
    assert!(imports.len() > 1 && imports.values().all(BTreeSet::is_empty), "{imports:?}");
}

#[test]
fn the_files_of_some_folders_import_neither_each_other_nor_their_parent() {
    for (name, folder) in UNTIED {
        let sources = sources(name);
        let imports = imports(&sources, folder);
        for (module, code) in sources.iter().filter(|(module, _)| module.len() > folder.len()) {
            for path in paths_from_root(module, code) {
                let is_inside = |path: &[String]| path.iter().take(folder.len()).eq(folder);
                let item = path.get(folder.len()).filter(|_| is_inside(module) && is_inside(&path));
                assert!(item.is_none_or(|item| imports.contains_key(item)), "{module:?}: {path:?}");
            }
        }
        assert_eq!(circles(imports), Imports::new(), "in {folder:?}");
    }
}

#[test]
fn the_docs_name_each_module_that_may_be_unsafe() {
    let mut allowed = BTreeSet::new();
    for name in CRATES {
        for (parent, code) in sources(name) {
            for after in code.split("#[allow(unsafe_code)]\n").skip(1) {
                let module = after.split([' ', ';']).skip_while(|word| *word != "mod").nth(1);
                allowed
                    .insert([&[name.to_owned()], &parent[..], &[module.unwrap().into()]].concat());
            }
        }
    }
    let (_, table) = ARCHITECTURE.split_once("\n| `unsafe` in |").unwrap();
    let mut documented = BTreeSet::new();
    for row in table.lines().skip(2).take_while(|line| line.starts_with('|')) {
        let mut names = row.split('`').skip(1).step_by(2);
        let folder = names.next().unwrap().replace("/src", "");
        let path = |name| folder.split('/').chain([name]).map(str::to_owned).collect::<Vec<_>>();
        documented.extend(names.map(path));
    }
    assert_eq!(documented, allowed);
}

#[test]
fn no_top_level_modules_import_each_other() {
    for name in CRATES {
        assert_eq!(circles(imports(&sources(name), &[])), Imports::new(), "in {name}");
    }
}

#[test]
fn nor_do_the_parts_of_storage_or_the_formats() {
    for floor in ["storage", "formats"] {
        assert_eq!(circles(imports(&sources("core"), &[floor])), Imports::new(), "in {floor}");
    }
}

#[test]
fn a_circle_is_found_however_its_imports_are_spelled() {
    let circle_with = |code: &str| {
        let files =
            [("", "pub use high::Thing;"), ("high", "use crate::low;"), ("low inner", code)];
        let module = |path: &str| path.split_whitespace().map(str::to_owned).collect();
        let sources = files.map(|(path, code)| (module(path), code.to_owned()));
        circles(imports(&sources.into(), &[])).len()
    };
    for code in [
        "use crate::high::Thing;",
        "use crate::{low::Other, high::{self, Thing}};",
        "use crate::Thing;",
        "use super::super::high;",
        "fn f(thing: crate::high::Thing) {}",
        "fn f() { crate::high::g() }",
        "\nmod tests { use super::super::super::high; }",
    ] {
        assert_eq!(circle_with(code), 2, "{code}");
    }
    assert_eq!(circle_with("use super::high; // crate::high"), 0);
}
