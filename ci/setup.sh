#!/usr/bin/env bash
# Installs what tpbench needs and this Debian or Ubuntu machine lacks. --cross adds the cross
# compiler, --dev the linters and QEMU too, and --full all that any test can use.
# When nothing is missing it changes nothing and needs no root.
set -euo pipefail
# shellcheck source=ci/env.sh
source "$(dirname "$0")/env.sh"

# Standard output belongs to the command that follows, which may print JSON.
exec >&2

full=false
case "$*" in
"") dev=false cross=false ;;
--cross) dev=false cross=true ;;
--dev) dev=true cross=true ;;
--full) dev=true cross=true full=true ;;
*)
    echo "usage: $0 [--cross | --dev | --full]"
    exit 2
    ;;
esac

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        have sudo || fail "this needs root, and there is no sudo" "as root, run: $*"
        sudo "$@"
    fi
}

apt_install() {
    have apt-get || fail "missing: $*" "install the equivalent packages of your distribution"
    ((EUID == 0)) || have sudo || fail "missing: $*" "as root, run: apt-get install $*"
    echo "Installing $*"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends --no-remove "$@"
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

install_test_packages() {
    local package missing=()
    for package in qemu-user device-tree-compiler openssh-client openssh-server verilator g++ make python3-venv \
        texlive-latex-recommended gcc-{aarch64-linux-gnu,arm-linux-gnueabihf,riscv64-linux-gnu} \
        libc6-dev-{arm64,armhf,riscv64}-cross; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    if [[ ${missing[*]} == *openssh-server* ]]; then
        # The test starts its own sshd on loopback. Debian's would listen on every address.
        echo "Writing /etc/ssh/sshd_not_to_be_run, which keeps the ssh service off"
        as_root install -D -m 644 /dev/null /etc/ssh/sshd_not_to_be_run
    fi
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
    # Root's sshd needs this folder, which only the service would make.
    ((EUID != 0)) || mkdir -p /run/sshd
}

# Unpacks a kernel as $images/NAME. Lists of its own keep a foreign architecture out of the host's apt.
# Arguments: NAME, the architecture, a package that depends on the current kernel's, and the file in /boot.
unpack_image() (
    [[ ! -f $images/$1 ]] || return 0
    echo "Unpacking $3"
    scratch=$(mktemp -d -t tpbench-image-XXXXXXXX)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    mkdir -p partial "$images"
    options=(-o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "APT::Sandbox::User=$(id -un)"
        -o "Dir::State::Lists=$scratch" -o "Dir::Cache=$scratch")
    apt-get "${options[@]}" update -qq
    apt-cache "${options[@]}" depends "$3" | grep -oE '(linux-image|xen-hypervisor)-[0-9].*' |
        xargs apt-get "${options[@]}" download -qq ||
        fail "cannot download $3" "--full needs Debian's package sources"
    dpkg-deb --extract ./*.deb .
    find boot -name "$4" -exec cp {} "$images/$1" \;
)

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
if $full; then
    install_test_packages
    unpack_image linux-amd64 amd64 linux-image-cloud-amd64 'vmlinuz-*'
    unpack_image linux-arm64 arm64 linux-image-cloud-arm64 'vmlinuz-*'
    unpack_image xen-arm64 arm64 xen-system-arm64 'xen-*-arm64'
fi
