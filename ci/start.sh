#!/usr/bin/env bash
# Sets the machine up, builds tpbench and measures. Arguments go to `tpbench run`.
set -euo pipefail
extras=()
[[ ! $* =~ sabre|riscv|guests ]] || extras=(--cross)
"$(dirname "$0")/setup.sh" "${extras[@]}"
# shellcheck source=ci/env.sh
source "$(dirname "$0")/env.sh"

# The working directory stays the caller's, so that a relative --out means what it says.
exec cargo run --release --locked --manifest-path "$root/Cargo.toml" --bin tpbench -- run "$@"
