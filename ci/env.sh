# shellcheck shell=bash
# Sourced by the other scripts: finds the checkout and the tools that setup.sh installs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cargo_home=${CARGO_HOME:-$HOME/.cargo}
python_tools=$root/target/python-tools
# Where `setup.sh --full` leaves the kernels that the tests boot.
# shellcheck disable=SC2034 # the callers read it
images=$root/target/images
PATH=$PATH:$cargo_home/bin:$python_tools/bin

# What setup.sh installs where there is no Rust, or only an older one than Cargo.toml asks for.
fallback_toolchain=1.95.0
oldest_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")

have() {
    command -v "$1" >/dev/null
}

fail() {
    printf 'error: %s\n  help: %s\n' "$1" "$2" >&2
    exit 4
}

rust_is_recent() {
    local version
    version=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) &&
        printf '%s\n' "$oldest_rust" "$version" | sort --version-sort --check=quiet
}

# Switches this process alone, so the user's default toolchain stays as it is.
select_rust() {
    if ! rust_is_recent && [[ $(rustup toolchain list 2>/dev/null) == *"$fallback_toolchain"* ]]; then
        # A distribution's older cargo may come first on the PATH.
        PATH=$(dirname "$(rustup which --toolchain "$fallback_toolchain" cargo)"):$PATH
        export RUSTUP_TOOLCHAIN=$fallback_toolchain
    fi
}

# Fills the array `files` with the project's files that match any of these patterns.
find_sources() {
    local pattern names=(-false)
    for pattern; do
        names+=(-o -name "$pattern")
    done
    # shellcheck disable=SC2034 # the callers read it
    mapfile -d '' files < <(find "$root" -mindepth 1 -type d \
        \( -name '.*' -o -name target -o -name runs -o -path '*/rocket/build' \) -prune -o -type f \( "${names[@]}" \) -print0)
}

select_rust
