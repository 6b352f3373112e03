//! Runs the commands in the manual. docs/architecture.md has the notation.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;

use crate::fixture::{ROOT, Sandbox, files};

pub fn page(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(name)).expect(name)
}

fn page_names() -> Vec<String> {
    let pages = files("docs/*.md").into_iter().map(|page| page.strip_prefix(ROOT).unwrap().display().to_string());
    pages.chain(["README.md".to_owned(), "CHANGELOG.md".to_owned()]).collect()
}

/// A command, and the lines that are shown after it.
struct Example<'a> {
    command: &'a str,
    comment: &'a str,
    output: Option<Vec<&'a str>>,
    numbers_vary: bool,
}

/// The examples of a fenced block, whose first line is `info`.
fn examples<'a>(info: &str, body: &'a str) -> Vec<Example<'a>> {
    let example = |line: &'a str, output| {
        let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
        Example { command: command.trim(), comment, output, numbers_vary: info.ends_with(" numbers-vary") }
    };
    let mut examples: Vec<Example> = Vec::new();
    for line in body.lines() {
        match (info.split(' ').next(), line.strip_prefix("$ ")) {
            (Some("sh"), _) => examples.push(example(line, None)),
            (Some("console"), Some(line)) => examples.push(example(line, Some(Vec::new()))),
            (Some("console"), None) => {
                examples.last_mut().and_then(|last| last.output.as_mut()).expect("a command comes first").push(line);
            }
            _ => {}
        }
    }
    examples
}

impl Example<'_> {
    /// Runs it, and tells what is not as the page says.
    fn fault(&self, sandbox: &Sandbox) -> Option<String> {
        let command = self.command;
        if self.comment.ends_with("(by hand)") {
            let words = shlex::split(command).unwrap().into_iter().skip_while(|word| word != "layoutsmith");
            let words: Vec<_> = words.take_while(|word| !matches!(word.as_str(), ">" | "|")).collect();
            let error = layoutsmith::cli::command().try_get_matches_from(&words).err();
            return error.filter(|_| !words.is_empty()).map(|error| error.to_string());
        }
        let program = Path::new(env!("CARGO_BIN_EXE_layoutsmith"));
        let path = format!("{}:{}", program.parent().unwrap().display(), env::var("PATH").unwrap());
        let ran = Command::new("sh").args(["-ec", command]).env("PATH", path).current_dir(sandbox.path("")).output();
        let ran = ran.unwrap();
        let [stdout, stderr] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let code = self.comment.rsplit_once("exits ").map_or(0, |(_, code)| code.parse().unwrap());
        let as_shown = self.output.as_ref().is_none_or(|shown| shows(shown, &stdout, self.numbers_vary));
        (ran.status.code() != Some(code) || !as_shown).then(|| format!("{}\n{stdout}{stderr}", ran.status))
    }
}

/// Whether `shown` stands for `output`. Blank lines, the widths of columns and compilers' versions do not count.
fn shows(shown: &[&str], output: &str, numbers_vary: bool) -> bool {
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_version = |word: &str| is_number(word) && word.trim_end_matches('.').split('.').count() == 3;
    let words = |line: &str| -> Vec<String> {
        let varies = |word| is_version(word) || (numbers_vary && is_number(word));
        line.split_whitespace().map(|word| if varies(word) { "N" } else { word }.to_owned()).collect()
    };
    let shown: Vec<_> = shown.iter().copied().map(words).filter(|line| !line.is_empty()).collect();
    let output: Vec<_> = output.lines().map(words).filter(|line| !line.is_empty()).collect();
    let same_line = |shown: &Vec<String>, line: &Vec<String>| fits(shown, line, &|word| word == "...", &String::eq);
    fits(&shown, &output, &|line| line == &["..."], &same_line)
}

/// Whether `items` are those of `pattern`, in which a gap stands for any number of them.
fn fits<T>(pattern: &[T], items: &[T], is_gap: &impl Fn(&T) -> bool, same: &impl Fn(&T, &T) -> bool) -> bool {
    match pattern.split_first() {
        None => items.is_empty(),
        Some((first, rest)) if is_gap(first) => (0..=items.len()).any(|skip| fits(rest, &items[skip..], is_gap, same)),
        Some((first, rest)) => {
            items.first().is_some_and(|item| same(first, item)) && fits(rest, &items[1..], is_gap, same)
        }
    }
}

/// Runs a page's commands in order, in one folder that is like the repository's.
fn faults(text: &str) -> Vec<String> {
    let sandbox = Sandbox::with_copies(&["examples", "corpus", "docs"]);
    let mut faults = Vec::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, file)) = info.split_once(" file=") {
            sandbox.write(file, format!("{body}\n"));
        }
        for example in examples(info, body) {
            faults.extend(example.fault(&sandbox).map(|fault| format!("$ {}\n{fault}", example.command)));
        }
    }
    faults
}

#[test]
fn every_command_does_what_its_page_says() {
    let of_page = |name: String| faults(&page(&name)).into_iter().map(move |fault| format!("{name}: {fault}\n"));
    let mut names = page_names();
    if let Ok(chosen) = env::var("PAGES") {
        names = chosen.split_whitespace().map(str::to_owned).collect();
    }
    let faults: String = names.into_par_iter().flat_map_iter(of_page).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn the_help_of_every_command_has_examples_that_parse() {
    let (sandbox, root) = (Sandbox::new(), layoutsmith::cli::command());
    for name in root.get_subcommands().map(|command| command.get_name()).chain([""]) {
        let help = root.find_subcommand(name).unwrap_or(&root).get_after_help().expect(name).to_string();
        let start = format!("layoutsmith {name}");
        let commands: Vec<_> = help.lines().map(str::trim).filter(|line| line.starts_with(&start)).collect();
        assert!(!commands.is_empty(), "`{name} --help` has no example");
        for command in commands {
            let example = Example { command, comment: "(by hand)", output: None, numbers_vary: false };
            assert_eq!(example.fault(&sandbox), None, "{command}");
        }
    }
}

#[test]
fn a_wrong_example_is_noticed() {
    let count = |block: &str| faults(&format!("\n```{block}\n```\n")).len();
    assert_eq!(count("console\n$ seq 4\n1\n...\n4"), 0);
    assert_eq!(count("console\n$ seq 4\n1\n...\n3"), 1);
    assert_eq!(count("console numbers-vary\n$ echo 4 cases\n5 cases\n$ echo 4 cases\n4 records"), 1);
    assert_eq!(count("sh\nlayoutsmith layout missing.h\ntrue # exits 1"), 2);
    assert_eq!(count("sh\nlayoutsmith fuzz --time 9h # (by hand)\nlayoutsmith fuzz --time soon # (by hand)"), 1);
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept =
            heading.trim_start_matches(['#', ' ']).replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for name in page_names() {
        let (text, path) = (page(&name), Path::new(ROOT).join(&name));
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let linked = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_section = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == section);
            if !linked.exists() || !(section.is_empty() || fs::read_to_string(linked).is_ok_and(has_section)) {
                broken.push(format!("{name}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
