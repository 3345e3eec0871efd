#!/usr/bin/env bash
# Follows a new user's routes, outside the checkout: `cargo install` and a fresh crate, each from the package and from
# a git URL.
set -euo pipefail
cd "$(dirname "$0")/.."
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR
# The checkout's .cargo/config.toml does not apply outside it.
if [[ -d .deps/shaderc ]]; then export SHADERC_LIB_DIR=${SHADERC_LIB_DIR:-$PWD/.deps/shaderc}; fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints a .npy file of four u32 keys, each below 8.
npy() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<u4', 'fortran_order': False, 'shape': (4,), }"
    printf '%b\0\0\0' "\\0$1" "\\0$2" "\\0$3" "\\0$4"
}

check_install() {
    rm -rf root sorted.npy
    cargo install --locked --debug --root root "$@"
    npy 3 7 1 2 >keys.npy
    root/bin/vksort sort keys.npy -o sorted.npy
    cmp <(tail -c 16 sorted.npy) <(npy 1 2 3 7 | tail -c 16)
    root/bin/vksort completions bash | bash -c 'source /dev/stdin && complete -p vksort'
}

# Runs the README's program in a crate that depends on vksort by the given `cargo add` options. Its build script
# finds the GLSL headers.
check_crate() {
    rm -rf app
    cargo new --quiet --vcs none app
    # The same versions as the checkout, so that they are built once.
    cp package/Cargo.lock app
    awk '/^```/ && inside { exit } inside { print } /^```rust/ { inside = 1 }' package/README.md >app/src/main.rs
    cat >app/build.rs <<<'fn main() { std::os::unix::fs::symlink(std::env::var("DEP_VKSORT_GLSL").unwrap(), "glsl").unwrap(); }'
    (cd app && cargo add --quiet vksort "$@" && cargo run)
    diff -r repository/glsl/lib app/glsl
}

# The routes below build the package. Verifying it here would make Cargo take the copy for the checkout from then on.
cargo package --locked --allow-dirty --no-verify
mkdir "$work/package" "$work/repository"
# Packaged files all have one old date, under which Cargo would reuse an earlier build.
tar -xmzf "$CARGO_TARGET_DIR/package/vksort-$(cargo pkgid | sed 's/.*[#@]//').crate" -C "$work/package" --strip-components 1
# A repository of the working tree, so that uncommitted changes are checked too.
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -x -C "$work/repository"
cd "$work"
git -C repository init --quiet
git -C repository add .
git -C repository -c user.name=check -c user.email=check@example.invalid commit --quiet --no-gpg-sign -m Snapshot

check_install --path package --no-default-features --features cli
check_install --git "file://$work/repository" vksort
check_crate --git "file://$work/repository" --no-default-features --features headless
check_crate --path ../package --no-default-features --features headless

# The core alone builds, and brings in nothing else.
cd app
sed -i 's/, features = \["headless"\]//' Cargo.toml
cargo build --package vksort
diff <(cargo tree --package vksort --edges normal,build --prefix none | cut -d' ' -f1 | sort -u) \
    <(printf '%s\n' adler2 anyhow ash bytemuck glob miniz_oxide twox-hash vksort)
echo "The package and the git URL both work."
