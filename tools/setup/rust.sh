# shellcheck shell=bash
# Other releases of Rust than the one on the PATH, from conda-forge or else from rustup.

# use_rust VERSION [TARGET]...: from here on, cargo is that release and builds in a folder of its own.
use_rust() {
    local version=$1 folder target packages=()
    shift
    folder=$(realpath -m "${CARGO_TARGET_DIR:-target}")/rust-$version
    if command -v micromamba >/dev/null; then
        for target in "$(rustc --print host-tuple)" "$@"; do
            [[ -d $folder/toolchain/lib/rustlib/$target/lib ]] || rm -rf "$folder/toolchain"
            packages+=("rust-std-$target=$version")
        done
        if [[ ! -x $folder/toolchain/bin/cargo ]]; then
            # Its other dependencies are a C toolchain, which the system has.
            micromamba create --quiet --yes --prefix "$folder/toolchain" --channel conda-forge --no-deps \
                "rust=$version" "${packages[@]}"
        fi
        PATH=$folder/toolchain/bin:$PATH
    else
        rustup toolchain install --no-self-update --profile minimal --component clippy "$version" "${@/#/--target=}"
        export RUSTUP_TOOLCHAIN=$version
    fi
    export CARGO_TARGET_DIR=$folder/build
    rustc --version | grep -E "^rustc ${version}[. ]"
}
