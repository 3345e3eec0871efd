#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu. Each level includes the ones before it.
# Usage: tools/setup/run.sh build|test|browser|ci
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/setup/apt.sh
source tools/setup/apt.sh
# shellcheck source=tools/setup/wasm.sh
source tools/setup/wasm.sh

deps=$PWD/.deps
trap 'rm -rf "$deps/unpacked"' EXIT

# Debian 12's libshaderc.so is underlinked, and once installed it breaks every build of the shaderc crate.
# So the packages are only unpacked, and their static archives merged into the one that the crate looks for.
merge_shaderc() {
    local name archive script="create merged.a"
    unpack "$deps/unpacked/shaderc" libshaderc-dev glslang-dev spirv-tools
    if is_offered spirv-tools-dev; then unpack "$deps/unpacked/shaderc" spirv-tools-dev; fi
    cd "$deps/unpacked/shaderc"
    # Newer releases of glslang have fewer archives.
    for name in shaderc_combined glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler HLSL SPIRV \
        SPIRV-Tools-opt SPIRV-Tools; do
        for archive in usr/lib/*/"lib$name.a"; do
            if [[ -f $archive ]]; then script+=$'\n'"addlib $archive"; fi
        done
    done
    printf '%s\nsave\nend\n' "$script" | ar -M
    install -D -m 644 merged.a "$deps/shaderc/libshaderc_combined.a"
    cd "$OLDPWD"
}

# set_for_cargo VARIABLE PATH: fails if the checkout's configuration sets it already.
set_for_cargo() {
    local config=.cargo/config.toml
    if grep -qs "$1" "$config"; then return 1; fi
    mkdir -p .cargo
    grep -qsx '\[env\]' "$config" || printf '\n[env]\n' >>"$config"
    sed -i "/^\[env\]$/a $1 = { value = \"$2\", relative = true }" "$config"
}

point_cargo_at_shaderc() {
    set_for_cargo SHADERC_LIB_DIR .deps/shaderc || return 0
    # The crate does not notice that the variable changed.
    cargo clean --quiet -p shaderc-sys
    cargo clean --quiet --release -p shaderc-sys
}

set_up_build() {
    if ! command -v cargo >/dev/null; then
        echo "cargo is not on the PATH. Install Rust from https://rustup.rs." >&2
        exit 1
    fi
    install_missing g++ libvulkan1 mesa-vulkan-drivers
    set_for_cargo VKSORT_SHADER_CACHE target/shaders || true
    if [[ -n ${SHADERC_LIB_DIR:-}${VULKAN_SDK:-} && ${SHADERC_LIB_DIR:-} != "$deps/shaderc" ]]; then return; fi
    if [[ ! -f $deps/shaderc/libshaderc_combined.a ]]; then
        refresh_package_lists
        if ! is_offered libshaderc-dev; then
            echo "This release has no shaderc package, so the first build compiles it, which takes many minutes."
            install_missing cmake git python3
            return
        fi
        merge_shaderc
    fi
    point_cargo_at_shaderc
}

# SwiftShader has no package of its own, but comes with Chromium.
fetch_swiftshader() {
    local folder
    if [[ -f $deps/swiftshader/vk_swiftshader_icd.json ]]; then return; fi
    for folder in /usr/lib/chromium /opt/google/chrome /snap/chromium/current/usr/lib/chromium-browser ""; do
        if [[ -f $folder/vk_swiftshader_icd.json ]]; then break; fi
    done
    if [[ -z $folder ]]; then
        refresh_package_lists
        is_offered chromium-common || return 0
        unpack "$deps/unpacked/chromium" chromium-common
        folder=$deps/unpacked/chromium/usr/lib/chromium
    fi
    install -D -m 644 -t "$deps/swiftshader" "$folder"/{libvk_swiftshader.so,vk_swiftshader_icd.json}
}

set_up_tests() {
    set_up_build
    install_missing vulkan-validationlayers spirv-tools glslang-tools glslc cmake pkg-config libvulkan-dev libvulkan-volk-dev
    fetch_swiftshader
}

# install_python REQUIREMENTS_FILE
install_python() {
    install_missing python3-venv
    [[ -x $deps/python/bin/pip ]] || python3 -m venv "$deps/python"
    "$deps/python/bin/pip" install --quiet --disable-pip-version-check -r "$1"
}

set_up_browser() {
    # Chromium comes first, so that the tests take SwiftShader from it.
    command -v "${CHROMIUM:-chromium}" >/dev/null || install_missing chromium
    set_up_tests
    # The viewer's native window loads these libraries when it opens.
    install_missing xvfb libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
    install_python tools/browser/requirements.txt
    (use_wasm_rust)
}

set_up_ci() {
    set_up_browser
    install_missing git shellcheck
    install_python .ci/requirements.txt
}

case ${1:-} in
build) set_up_build ;;
test) set_up_tests ;;
browser) set_up_browser ;;
ci) set_up_ci ;;
*)
    echo "usage: $0 build|test|browser|ci" >&2
    exit 2
    ;;
esac
