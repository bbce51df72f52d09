#!/usr/bin/env bash
# Installs what tpbench needs and this Debian or Ubuntu machine lacks. --cross adds the cross
# compiler, and --dev the linters and QEMU too.
# When nothing is missing it changes nothing and needs no root.
set -euo pipefail
# shellcheck source=ci/env.sh
source "$(dirname "$0")/env.sh"

# Standard output belongs to the command that follows, which may print JSON.
exec >&2

case "$*" in
"") dev=false cross=false ;;
--cross) dev=false cross=true ;;
--dev) dev=true cross=true ;;
*)
    echo "usage: $0 [--cross | --dev]"
    exit 2
    ;;
esac

apt_install() {
    local as_root=()
    have apt-get || fail "missing: $*" "install the equivalent packages of your distribution"
    if ((EUID != 0)); then
        have sudo || fail "missing: $*" "as root, run: apt-get install $*"
        as_root=(sudo)
    fi
    echo "Installing $*"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "$@"
}

install_system_packages() {
    local missing=() tool
    "${CC:-cc}" -E -x c - <<<'#include <stdio.h>' &>/dev/null || missing+=(gcc libc6-dev)
    if ! rust_is_recent && ! have rustup; then
        have curl || missing+=(curl ca-certificates)
    fi
    if $dev; then
        for tool in clang-format git shellcheck; do
            have "$tool" || missing+=("$tool")
        done
        have qemu-system-x86_64 || missing+=(qemu-system-x86)
        have qemu-system-arm || missing+=(qemu-system-arm)
        have qemu-system-riscv64 || missing+=(qemu-system-misc)
        # Ubuntu's Chromium is a snap, which cannot read a test's files.
        have chromium || ! grep -qsx 'ID=debian' /etc/os-release || missing+=(chromium)
        [[ $(arm-none-eabi-gcc -print-file-name=libc.a 2>/dev/null) == /* ]] ||
            missing+=(gcc-arm-none-eabi libnewlib-arm-none-eabi)
    fi
    if $cross; then
        have clang || missing+=(clang)
        have ld.lld || missing+=(lld)
    fi
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

install_rust() {
    local remedy="install Rust $oldest_rust or later from https://rustup.rs, then run this again"
    if ! have rustup; then
        curl --proto '=https' --tlsv1.2 --fail --silent --show-error https://sh.rustup.rs |
            RUSTUP_INIT_SKIP_PATH_CHECK=yes sh -s -- -y --no-modify-path --default-toolchain none ||
            fail "cannot install rustup" "$remedy"
    fi
    rustup toolchain install "$fallback_toolchain" --profile minimal --no-self-update ||
        fail "cannot install Rust $fallback_toolchain" "$remedy"
    select_rust
    rust_is_recent || fail "cargo is older than $oldest_rust" "$remedy"
}

install_linters() {
    if ! { cargo fmt --version && cargo clippy --version; } &>/dev/null; then
        rustup component add rustfmt clippy ||
            fail "rustfmt or clippy is missing" "install both from where your cargo came"
    fi
    if ! { have ruff && have mypy && have check-jsonschema; }; then
        python3 -c 'import ensurepip' &>/dev/null || apt_install python3-venv
        python3 -m venv "$python_tools"
        "$python_tools/bin/pip" install --quiet ruff mypy check-jsonschema
    fi
}

install_system_packages
rust_is_recent || install_rust
if $dev; then
    install_linters
fi
