#!/usr/bin/env bash
# Unpacks Debian's newest Mesa, the shims that stand in for its GPUs, and SPIRV-Cross into .deps/mesa, with every
# library that they need. The system's own Mesa stays as it is. Delete that folder to get a newer release.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/setup/apt.sh
source tools/setup/apt.sh

suite=trixie
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
result=$PWD/.deps/mesa
work=$PWD/.deps/mesa-unpacked

private_apt() {
    apt-get -c "$work/apt/apt.conf" -qq "$@"
}

# Package lists of its own, from the mirror that the system uses.
set_up_private_apt() {
    local mirror name kind
    refresh_package_lists
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p) || {
        echo "The drivers come from Debian, and none of this system's apt sources is a Debian mirror." >&2
        exit 1
    }
    mkdir -p "$work"/apt/{lists/partial,cache/archives/partial,parts}
    for name in "$suite" "$suite-backports"; do
        for kind in deb deb-src; do echo "$kind [signed-by=$keyring] $mirror $name main"; done
    done >"$work/apt/sources.list"
    : >"$work/apt/status"
    cat >"$work/apt/apt.conf" <<SETTINGS
Dir::Etc::sourcelist "$work/apt/sources.list";
Dir::Etc::sourceparts "$work/apt/parts";
Dir::State::lists "$work/apt/lists";
Dir::State::status "$work/apt/status";
Dir::Cache "$work/apt/cache";
APT::Sandbox::User "root";
SETTINGS
    private_apt update
}

unpack_drivers() {
    local archive
    private_apt -t "$suite-backports" -y --download-only --no-install-recommends install \
        mesa-vulkan-drivers mesa-drm-shim spirv-cross
    for archive in "$work"/apt/cache/archives/*.deb; do dpkg-deb --extract "$archive" "$work/root"; done
}

# Debian leaves out Intel's shim, which is a few C files of its source package.
build_intel_shim() (
    local archive dev=src/intel/dev
    mkdir -p "$work/intel/mesa" && cd "$work/intel"
    private_apt -t "$suite-backports" download libdrm-dev python3-mako python3-markupsafe
    for archive in *.deb; do dpkg-deb --extract "$archive" tools; done
    private_apt -t "$suite-backports" --download-only source mesa
    tar -xf mesa_*.orig.tar.xz -C mesa --strip-components=1 --wildcards --no-wildcards-match-slash \
        '*/include' '*/src/c11' '*/src/compiler' '*/src/drm-shim' '*/src/intel' '*/src/util'
    cd mesa

    export PYTHONPATH=../tools/usr/lib/python3/dist-packages
    mkdir -p gen/dev && ln -sfn . gen/intel
    python3 $dev/gen_wa_helpers.py $dev/mesa_defs.json gen/dev/intel_wa.h gen/dev/intel_wa.c
    python3 $dev/intel_device_info_gen_h.py gen/dev/intel_device_info_gen.h
    echo '#define MESA_GIT_SHA1 ""' >gen/git_sha1.h
    echo '_Bool intel_device_info_from_json(const char *path, void *info) { return 0; }' >gen/no_json.c
    gcc -w -shared -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -Wl,--gc-sections \
        -D_GNU_SOURCE -DNDEBUG -DMESA_DEBUG=0 -DUSE_GCC_ATOMIC_BUILTINS -DMAJOR_IN_SYSMACROS -DPACKAGE_VERSION='"26"' \
        -DHAVE_{SYSCONF,PTHREAD,STRUCT_TIMESPEC,ENDIAN_H,SECURE_GETENV,LINUX_FUTEX_H,MEMFD_CREATE,UINT128,STRTOK_R} \
        -DHAVE_{PROGRAM_INVOCATION_NAME,FUNC_ATTRIBUTE_{PACKED,UNUSED,VISIBILITY}} \
        -DHAVE___BUILTIN_{FFS,FFSLL,CLZ,CLZLL,POPCOUNT,POPCOUNTLL,UNREACHABLE} \
        -Iinclude -Isrc -Isrc/util -Isrc/intel -I$dev -Igen -Igen/dev -I../tools/usr/include{,/libdrm} \
        src/drm-shim/*.c src/intel/tools/intel_noop_drm_shim.c $dev/intel_{device_info,debug,hwconfig}.c \
        $dev/i915/intel_device_info.c gen/dev/intel_wa.c gen/no_json.c src/c11/impl/threads_posix.c \
        src/util/{hash_table,set,ralloc,vma,u_debug,os_misc,os_file,anon_file,simple_mtx,futex}.c \
        src/util/{u_call_once,log,u_process,u_printf}.c \
        -l:libdrm.so.2 -ldl -o "$work/root/usr/lib/x86_64-linux-gnu/libintel_noop_drm_shim.so"
)

if [[ -d $result ]]; then exit; fi
echo "Unpacking Mesa into $result"
rm -rf "$work"
trap 'rm -rf "$work"' EXIT
install_missing gcc python3 xz-utils debian-archive-keyring mesa-vulkan-drivers
set_up_private_apt
unpack_drivers
build_intel_shim
mv "$work/root" "$result"
