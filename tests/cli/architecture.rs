//! The code has the shape that `docs/architecture.md` gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use layoutsmith::abi::Catalog;

/// The files of this name are built only for tests and fuzzing.
const TEST_ONLY: &str = "damage.rs";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// Each Rust file at or under `path`, with its code apart from comments and unit tests.
fn sources(path: PathBuf) -> Vec<(PathBuf, String)> {
    if path.is_dir() {
        return entries(&path).flat_map(sources).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") || path.ends_with(TEST_ONLY) {
        return Vec::new();
    }
    let text = fs::read_to_string(&path).unwrap();
    let lines = text.lines().take_while(|&line| line != "mod tests {");
    let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    vec![(path, code.join("\n"))]
}

/// Each folder of the table, and all that it may use. A row can name only those above it, so there is no cycle.
fn allowed_uses() -> BTreeMap<String, BTreeSet<String>> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Folders")).unwrap();
    let mut allowed = BTreeMap::<String, BTreeSet<String>>::new();
    for row in section.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = row.split('|').collect();
        let folder = cells[1].trim_matches([' ', '`']);
        let mut uses = BTreeSet::from([folder.to_owned()]);
        for used in cells[3].split('`').skip(1).step_by(2) {
            uses.extend(allowed.get(used).unwrap_or_else(|| panic!("`{used}` is not above `{folder}`")).clone());
        }
        allowed.insert(folder.to_owned(), uses);
    }
    allowed
}

/// The folders that follow `crate::` in `code`, alone or as in `crate::{learn, report}`.
fn folders_used(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|path| match path.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(str::trim).collect(),
        None => Vec::from_iter(path.split(|c: char| !c.is_alphanumeric() && c != '_').next()),
    })
}

#[test]
fn the_table_lists_every_folder() {
    let folders = entries(&root().join("src")).filter(|path| path.is_dir());
    let names: BTreeSet<_> = folders.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect();
    assert_eq!(names, allowed_uses().into_keys().collect());
}

#[test]
fn a_folder_uses_only_what_the_table_allows() {
    for (folder, allowed) in allowed_uses() {
        for (path, code) in sources(root().join("src").join(folder)) {
            for used in folders_used(&code) {
                assert!(allowed.contains(used) || used == "input", "{} uses `{used}`", path.display());
            }
        }
    }
}

#[test]
fn the_generator_and_the_probes_cannot_see_the_model() {
    assert!(!allowed_uses()["generate"].contains("model"));
    for (path, code) in ["probe", "toolchain"].into_iter().flat_map(|it| sources(root().join("src/source").join(it))) {
        assert!(!folders_used(&code).any(|used| used == "model") && !code.contains("Model"), "{}", path.display());
    }
}

#[test]
fn the_model_names_no_target() {
    let catalog = Catalog::built_in();
    let names = catalog.targets().flat_map(|target| [Some(target.name()), target.triple()]).flatten();
    // Without these types, it cannot ask which target or compiler it is given either.
    let forbidden: Vec<_> = names.chain(["Catalog", "Target", "Family::Gcc", "Family::Clang"]).collect();
    for (path, code) in sources(root().join("src/model")) {
        for word in &forbidden {
            assert!(!code.contains(word), "{} names `{word}`", path.display());
        }
    }
}
