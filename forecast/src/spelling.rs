//! The name that a mistyped one may have meant.

const LEAST_LIKENESS: f64 = 0.8;

/// The closest of the names, if any is close. A path is also compared by each of its ends.
pub(crate) fn closest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let each = ends(name).map(|end| strsim::jaro_winkler(&end.to_lowercase(), &typed));
        each.fold(0.0, f64::max)
    };
    let close = names.map(|name| (likeness(name), name)).filter(|it| it.0 > LEAST_LIKENESS);
    close.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

/// `c`, `b::c` and `a::b::c`.
pub(crate) fn ends(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices("::").map(|(at, colons)| &path[at + colons.len()..]).chain([path])
}
