//! Two things that many parts ask of a list.

/// In order of first appearance.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

/// The first of some names whose condition is true.
pub fn first_that_holds<T>(named: impl IntoIterator<Item = (T, bool)>) -> Option<T> {
    (named.into_iter()).find_map(|(name, holds)| holds.then_some(name))
}
