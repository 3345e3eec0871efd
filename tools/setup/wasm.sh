# shellcheck shell=bash
# Building for the browser.

# shellcheck source=tools/setup/rust.sh
source tools/setup/rust.sh
wasm_target=wasm32-unknown-unknown

# From here on, cargo can build for the browser. It stays the one on the PATH if that has the target.
use_wasm_rust() {
    if [[ -d $(rustc --print target-libdir --target "$wasm_target") ]]; then return; fi
    # A release for which conda-forge has the target.
    use_rust 1.96.0 "$wasm_target"
}
