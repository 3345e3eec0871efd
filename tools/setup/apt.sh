# shellcheck shell=bash
# Debian packages, installed or only unpacked. Sourced by run.sh.

as_root() {
    if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

refresh_package_lists() {
    if ! command -v apt-get >/dev/null; then
        echo "setup needs apt (Debian or Ubuntu). The README says what to install on other systems." >&2
        exit 1
    fi
    [[ -n ${lists_are_fresh:-} ]] || as_root apt-get update -qq
    lists_are_fresh=1
}

install_missing() {
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    refresh_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

is_offered() {
    [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

# unpack FOLDER PACKAGE...: leaves the system as it is.
unpack() {
    local folder=$1 archive
    shift
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq -o APT::Sandbox::User=root "$@")
    for archive in "$folder"/*.deb; do
        dpkg-deb --extract "$archive" "$folder"
    done
}
