//! Groups that keep the order of a run.

/// The items that share each key, in order of first appearance.
pub(crate) fn grouped<T, K: PartialEq>(items: impl Iterator<Item = (T, K)>) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (item, key) in items {
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}
