#!/usr/bin/env bash
# Builds and runs C and C++ programs against the installed C API, and against its source tree.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
cargo_options=(-DCMAKE_BUILD_TYPE=Debug -DVKSORT_CARGO_TARGET_DIR="$(realpath -m "${CARGO_TARGET_DIR:-target}")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build NAME SOURCE [OPTION]...
build() {
    cmake -S "$2" -B "$work/build/$1" -DCMAKE_RULE_MESSAGES=OFF "${@:3}" >/dev/null
    cmake --build "$work/build/$1" --parallel 2
}

vksort_symbols() {
    nm --dynamic "$@" | grep -o '\bvksort_[a-z_]*$' | sort -u
}

cargo test --locked --quiet --package vksort-capi
build library capi -DCMAKE_INSTALL_LIBDIR=lib "${cargo_options[@]}"
cmake --install "$work/build/library" --prefix "$work/installed" >/dev/null
# The installed tree must work from any place, and without the checkout.
prefix=$work/moved
mv "$work/installed" "$prefix"
cp -r capi/example capi/tests "$work"
for page in c migrating; do
    awk -v stem="$work/tests/${page}_" '/^```/ { file = /^```c$/ ? stem (++n) ".inc" : ""; next } file { print >file }' \
        "docs/$page.md"
done
cd "$work"

for project in example tests; do
    build "$project" "$project" -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror"
done
"$root/tools/with-validation.sh" build/example/sort
"$root/tools/with-validation.sh" build/tests/api
"$root/tools/with-validation.sh" build/tests/manual

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
version=$(pkg-config --modversion vksort)
read -ra flags <<<"$(pkg-config --cflags --libs vksort)"
cc -std=c99 -Wall -Wextra -Wpedantic -Werror tests/version.c "${flags[@]}" -o version
LD_LIBRARY_PATH=$prefix/lib ./version "$version"

exported=$(vksort_symbols --defined-only "$prefix/lib/libvksort_c.so")
diff -U0 --label exported --label "called by capi/tests" - <(vksort_symbols -u build/tests/api version) <<<"$exported"

build subdirectory "$root/capi/tests/subdirectory" "${cargo_options[@]}"
build/subdirectory/version_static "$version"
build/subdirectory/version_shared "$version"

for folder in "$prefix/include/vksort/glsl" build/{tests,subdirectory}/glsl "$(pkg-config --variable glsldir vksort)"; do
    diff <(cd "$root/glsl/lib" && cksum ./*.glsl) <(cd "$folder" && cksum ./*.glsl)
done
echo "The C API works through find_package, pkg-config and add_subdirectory."
