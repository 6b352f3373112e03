//! Tells apart the definitions that share a name, by where they are.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// A file that has a definition. In a path, `/` separates the folders on every host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The path of the file. In a baseline it is only the end of that, and an empty one stands for any file.
    pub file: Arc<str>,
    /// The translation units in which the file has this definition, and no other of its name. None stands for all.
    pub units: Vec<Arc<str>>,
}

impl Origin {
    /// Whether the file is no header. Any other file may then use the name for something else.
    pub(super) fn is_private(&self) -> bool {
        self.file.ends_with(".c")
    }

    /// `origins` in order, with each file and unit once.
    pub(super) fn merged(origins: Vec<Self>) -> Vec<Self> {
        let mut files = BTreeMap::<_, BTreeSet<_>>::new();
        origins.into_iter().for_each(|Self { file, units }| files.entry(file).or_default().extend(units));
        files.into_iter().map(|(file, units)| Self { file, units: Vec::from_iter(units) }).collect()
    }
}

/// `a/b.h`, `b.h` and the empty path.
fn endings(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..])).chain([""])
}

/// The shortest ending of each path that no other has.
pub(super) fn abbreviations<'a>(paths: impl Iterator<Item = &'a str>) -> HashMap<&'a str, &'a str> {
    let (paths, mut counts) = (HashSet::<_>::from_iter(paths), HashMap::<_, usize>::new());
    paths.iter().copied().flat_map(endings).for_each(|ending| *counts.entry(ending).or_default() += 1);
    let shortest = |path| endings(path).rfind(|ending| !ending.is_empty() && counts[ending] == 1).unwrap_or(path);
    paths.into_iter().map(|path| (path, shortest(path))).collect()
}

/// The indices of an old and a new definition that are to be compared, or of one that has no counterpart.
pub(super) type Pair = [Option<usize>; 2];

/// A file of the baseline, and one of its units if it has several definitions. No file stands for the headers.
type Place<'a> = (Option<&'a str>, Option<&'a str>);

/// Pairs the definitions that one name has in a baseline and in a new version, given the origins of each. Each pair
/// comes with its file, if the name has several definitions.
///
/// A definition is compared with what is now in its place. Only if nothing is does it look elsewhere, and then takes
/// the least `distance` among those that are in new places.
pub(super) fn pair<'a, D: Ord>(
    [old, new]: [&[&'a [Origin]]; 2],
    distance: impl Fn([usize; 2]) -> D,
) -> Vec<(Pair, Option<&'a str>)> {
    if old.len() <= 1 && new.len() <= 1 {
        return vec![([old, new].map(|side| side.first().map(|_| 0)), None)];
    }
    let (mut places, mut files) = (BTreeMap::<Place, [BTreeSet<usize>; 2]>::new(), HashMap::<_, BTreeSet<_>>::new());
    for (index, origins) in old.iter().enumerate() {
        let mut add = |place| places.entry(place).or_default()[0].insert(index);
        origins.is_empty().then(|| add((None, None)));
        for Origin { file, units } in *origins {
            files.entry(&**file).or_default().insert(index);
            let units = units.iter().map(|unit| Some(&**unit)).chain(units.is_empty().then_some(None));
            units.for_each(|unit| _ = add((Some(file), unit)));
        }
    }

    let (mut pairs, mut elsewhere) = (BTreeMap::new(), BTreeSet::new());
    let closest_old = |among: &BTreeSet<usize>, new| among.iter().copied().min_by_key(|&old| distance([old, new]));
    let closest_new = |old, among: &BTreeSet<usize>| among.iter().copied().min_by_key(|&new| distance([old, new]));
    for (index, origins) in new.iter().enumerate() {
        for origin in *origins {
            let file = endings(&origin.file).find(|ending| files.contains_key(ending));
            let mut is_in_new_place = file.is_none() && origin.is_private();
            for unit in origin.units.iter().take(if is_in_new_place { 0 } else { usize::MAX }) {
                let mut own = endings(unit).map(Some).chain([None]).map(|unit| (file, unit));
                match own.find(|place| places.contains_key(place)) {
                    Some(place) => _ = places.entry(place).or_default()[1].insert(index),
                    None => is_in_new_place = true,
                }
            }
            if is_in_new_place {
                elsewhere.insert(index);
                // A new unit must see the file as some old one did.
                pairs.extend(file.map(|file| ([closest_old(&files[file], index), Some(index)], Some(file))));
            }
        }
    }
    // One place has several definitions only if a build compiles a unit twice.
    for (&(file, _), [olds, news]) in &places {
        let candidates = if news.is_empty() { &elsewhere } else { news };
        let of_old = olds.iter().filter_map(|&old| Some([Some(old), Some(closest_new(old, candidates)?)]));
        let of_new = news.iter().map(|&new| [closest_old(olds, new), Some(new)]);
        of_old.chain(of_new).for_each(|pair| _ = pairs.entry(pair).or_insert(file));
    }

    let first_file = |origins: &'a [Origin]| origins.first().map(|origin| &*origin.file);
    for (side, definitions) in [old, new].into_iter().enumerate() {
        let paired: HashSet<_> = pairs.keys().filter_map(|pair| pair[side]).collect();
        let lone = (0..definitions.len()).filter(|index| !paired.contains(index));
        pairs
            .extend(lone.map(|index| ([0, 1].map(|at| (at == side).then_some(index)), first_file(definitions[index]))));
    }
    let named = |(pair, file): (Pair, Option<&'a str>)| {
        (pair, file.filter(|file| !file.is_empty()).or_else(|| first_file(new[pair[1]?])))
    };
    pairs.into_iter().map(named).collect()
}

/// What a report calls the definition of `name` that is in `file`.
pub(super) fn title(name: &str, file: Option<&str>) -> String {
    file.map_or_else(|| name.to_owned(), |file| format!("{name} in {file}"))
}
