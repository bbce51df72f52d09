//! Values for `#[serde(default = "…")]`, which takes only a function.

pub(crate) fn number<T: From<u32>, const N: u32>() -> T {
    N.into()
}

pub(crate) fn yes() -> bool {
    true
}
