.PHONY: demo viewer test test-all test-browser compilers setup spirv api dist

# Installs what is missing, builds, probes the device, sorts a file and checks the result.
demo:
	tools/setup/run.sh build
	tools/demo.sh

PORT ?= 8000

# Builds the splat viewer for the browser, and serves it to this machine.
viewer:
	tools/browser/build.sh examples/viewer
	python3 -m http.server --bind 127.0.0.1 --directory "$${CARGO_TARGET_DIR:-target}/site/vksort-viewer" $(PORT)

# Runs every kind of test on software drivers, in a few minutes. See docs/testing.md.
test: setup
	tools/test.sh

# Runs every test that needs no GPU, on every device of the matrix.
test-all: setup
	tools/test.sh --all

# Runs the wgpu crate and the splat viewer in Chromium, on SwiftShader.
test-browser:
	tools/setup/run.sh browser
	tools/check-browser.sh

# Compiles the kernels with other vendors' drivers, without their GPUs. See docs/compilers.md.
compilers:
	cargo test --locked --quiet --package vksort-compilers
	tools/compilers/run.sh

setup:
	tools/setup/run.sh test

# Writes the C API, built for this system, to an archive in target/dist. See docs/c.md.
dist:
	tools/dist.sh

# Renews the shipped SPIR-V after a change to the shaders.
spirv:
	VKSORT_RENEW_SPIRV=1 cargo check --locked --lib

# Renews the listings of the public API after a change.
api:
	tools/check-api.sh --renew
