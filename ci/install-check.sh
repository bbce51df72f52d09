#!/usr/bin/env bash
# Proves that tpbench measures with no sources in reach, installed from git and from its packages.
set -euo pipefail
# shellcheck source=ci/env.sh
source "$(dirname "$0")/env.sh"

scratch=$(mktemp -d -t tpbench-install-XXXXXXXX)
export XDG_STATE_HOME=$scratch/state
# Cargo names its clone after the repository's folder, so a unique name lets us find it again.
repository=$scratch/$(basename "$scratch")
remove_clone() {
    rm -rf "$cargo_home"/git/{db,checkouts}/"$(basename "$repository")"-*
}
trap 'remove_clone; rm -rf "$scratch"' EXIT

# Both installs share their dependencies here, apart from the checkout's own build.
export CARGO_TARGET_DIR=$root/target/install-check CARGO_INCREMENTAL=0

# Cargo.toml optimises these for the tests. Here that would take far longer than the runs that it speeds up.
install_flags=(--quiet --debug --locked)
for crate in mi-estimator matrixmultiply tpbench-machine tpbench-runners; do
    install_flags+=(--config "profile.dev.package.$crate.opt-level=0")
done

# A copy of the working tree is checked, so uncommitted changes count and a tarball needs no history.
commit_working_tree() {
    mkdir "$repository"
    tar -C "$root" --exclude=./.git --exclude=./target --exclude=./runs --exclude=./examples/rocket/build \
        -cf - . |
        tar -C "$repository" -xf -
    git -C "$repository" init --quiet
    git -C "$repository" add --all
    git -C "$repository" -c user.name=tpbench -c user.email=tpbench@localhost \
        -c commit.gpgsign=false commit --quiet --no-verify --message "Copy the working tree"
}

# Cargo takes a crate from git or a package for unchanged while its version is, so ours are forgotten.
forget_own_crates() {
    rm -rf "$CARGO_TARGET_DIR"/debug/.fingerprint/{tpbench,mi-estimator}-*
}

install_from_packages() (
    forget_own_crates
    rm -rf "$CARGO_TARGET_DIR/package"
    (cd "$repository" && cargo package --quiet --workspace --no-verify)

    local crate name patches=()
    for crate in "$CARGO_TARGET_DIR"/package/*.crate; do
        name=$(basename "$crate")
        name=${name%-[0-9]*}
        mkdir -p "$scratch/packages/$name"
        # Packaged files bear a fixed old date, which cargo would take for "already built".
        tar -C "$scratch/packages/$name" --strip-components=1 --touch -xzf "$crate"
        if [[ $name != tpbench ]]; then
            patches+=(--config "patch.crates-io.$name.path='$scratch/packages/$name'")
        fi
    done

    cd "$scratch/packages/tpbench"
    # Points the lock file at the unpacked siblings, and keeps every other version.
    cargo update --quiet --workspace "${patches[@]}"
    cargo install "${install_flags[@]}" --path . --root "$scratch/package" "${patches[@]}"
)

measure() {
    local out=$scratch/$1-run file
    "$scratch/$1/bin/tpbench" run --channel l1d --samples 500 --out "$out"
    for file in results.json report.html samples/l1d.raw.csv.zst; do
        [[ -s $out/$file ]] ||
            fail "tpbench installed from $1 wrote no $file" "check \`include\` in Cargo.toml"
    done
    "$scratch/$1/bin/tpbench" run --target ref-sabre --channel bhb --scenario raw --out "$out-sabre"
    echo "Installed from $1, tpbench works."
}

cd "$scratch"
commit_working_tree
forget_own_crates
cargo install "${install_flags[@]}" --git "file://$repository" --root "$scratch/git" tpbench
install_from_packages
rm -rf "$repository" "$scratch/packages"
remove_clone
measure git
measure package
