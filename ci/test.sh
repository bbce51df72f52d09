#!/usr/bin/env bash
# Sets the machine up, then runs every linter and test.
set -euo pipefail
"$(dirname "$0")/setup.sh" --dev
# shellcheck source=ci/env.sh
source "$(dirname "$0")/env.sh"
cd "$root"

step() {
    echo "== $*"
    "$@"
}

# Runs a linter on what find_sources found, if it found anything.
lint() {
    if ((${#files[@]} > 0)); then
        echo "== $* (${#files[@]} files)"
        "$@" "${files[@]}"
    fi
}

step cargo fmt --all --check

find_sources '*.c' '*.h'
lint clang-format --dry-run -Werror

find_sources '*.sh'
files+=(.ci/run)
lint shellcheck --external-sources

find_sources '*.py'
lint ruff check --no-cache
lint ruff format --no-cache --check
lint mypy --strict --cache-dir target/mypy

step check-jsonschema --builtin-schema vendor.github-workflows ci/templates/github.yml
step check-jsonschema --builtin-schema vendor.gitlab-ci ci/templates/gitlab.yml
step check-jsonschema --schemafile schemas/target.schema.json targets/*.toml examples/boards/*.toml
step check-jsonschema --schemafile schemas/results.schema.json datasets/tests/format-1/results.json

step cargo clippy --workspace --all-targets --locked -- -D warnings
step cargo test --workspace --locked --no-fail-fast
step ci/install-check.sh
echo "All checks passed in $SECONDS s."
