#!/usr/bin/env bash
# Builds and runs a C++ project from the archive of `make dist`, with no Rust on the PATH. Then checks what the library
# adds to a program.
set -euo pipefail
shopt -s inherit_errexit
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
max_added_bytes=2000000
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

archive=$(tools/dist.sh)
# The build script's folder, which holds the modules in the form that the library would.
packed=$(cargo build --locked --profile c-library --package vksort-capi --message-format json |
    sed -n 's|.*"out_dir":"\([^"]*/vksort-[0-9a-f]*/out\)".*|\1|p')
cd "$work"
mkdir bin vksort
tar -xzf "$archive" -C vksort --strip-components 1
ln -s /usr/bin/* bin
ln -sf "$(command -v cmake)" bin
rm -f bin/cargo* bin/rust*

without_rust() {
    env -i HOME="$work" PATH="$work/bin" "$@"
}

without_rust cmake -S vksort/share/doc/vksort/example -B build -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_PREFIX_PATH="$work/vksort" -DCMAKE_RULE_MESSAGES=OFF >/dev/null
without_rust cmake --build build
"$root/tools/with-validation.sh" build/sort

# One stripped program with every function of the static library, and one that leaves them to the shared library.
mapfile -t every_function < <(nm --dynamic --defined-only vksort/lib/libvksort_c.so | sed -n 's/.* vksort_/-uvksort_/p')
compile=(without_rust cc -s -Ivksort/include "$root/capi/tests/version.c")
"${compile[@]}" "${every_function[@]}" vksort/lib/libvksort_c.a -lpthread -lm -ldl -o with
"${compile[@]}" vksort/lib/libvksort_c.so -o without
added_bytes=$(($(stat -c %s with) - $(stat -c %s without)))
if ((added_bytes > max_added_bytes)); then
    echo "The library adds $added_bytes bytes to a stripped program, and may add $max_added_bytes." >&2
    exit 1
fi

hex() {
    basenc --base16 --wrap 0 "$1"
}

hex with >with.hex
for module in "$packed"/{Bench*,WidthProbe}.packed; do
    hex "$module" >module.hex
    if grep -qFf module.hex with.hex; then basename "$module" .packed; fi
done >found
# The probe shows that a module which is there is found.
diff --label "modules in the program" --label expected -u found <(echo WidthProbe)
echo "The archive works without Rust. It adds $added_bytes bytes to a program, and no benchmark shader."
