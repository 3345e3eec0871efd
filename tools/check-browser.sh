#!/usr/bin/env bash
# Runs the wgpu crate and the splat viewer in Chromium. `tools/setup/run.sh browser` installs the tools.
# Usage: tools/check-browser.sh [ARGUMENT OF PYTEST]...
set -euo pipefail
cd "$(dirname "$0")/.."

tools/browser/build.sh tools/browser/pages examples/viewer
.deps/python/bin/pytest -p no:cacheprovider --tb short --durations 0 --verbose tools/browser "$@"
