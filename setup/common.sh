# shellcheck shell=bash
# What ct-in-place, tests/run and .ci/run share: installing missing packages, and building under build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# logged LOG COMMAND...: runs the command, and shows its output only if it fails.
logged() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 </dev/null || {
        tail -n 60 "$log" >&2
        die "failed: $* (the whole output is in $log)"
    }
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# listed LIST...: the entries of these files in setup/packages, without comments.
listed() {
    (cd "$root/setup/packages" && sed -e 's/ *#.*//' -e '/^$/d' "$@")
}

# install_packages LIST...: installs the Debian packages of these lists that are missing.
install_packages() {
    local wanted missing
    mapfile -t wanted < <(listed "$@" | sort -u)
    if ! command -v apt-get >/dev/null; then
        say "this system has no apt; it needs its equivalents of: ${wanted[*]}"
        return
    fi
    mapfile -t missing < <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
        sed -n 's/^installed //p' | sort -u | comm -13 - <(printf '%s\n' "${wanted[@]}"))
    ((${#missing[@]})) || return 0
    say "installing missing packages: ${missing[*]}"
    ((EUID == 0)) || command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    mkdir -p "$root/build"
    logged "$root/build/apt.log" as_root apt-get update
    logged "$root/build/apt.log" as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# build_into FOLDER [CONFIGURE-ARGUMENT...]: builds in FOLDER/obj and installs into FOLDER/prefix, where FOLDER
# is relative to the checkout. With nothing changed, it costs one run of make.
build_into() (
    local folder=$root/$1
    shift
    mkdir -p "$folder/obj"
    cd "$folder/obj" || exit
    exec 9>../lock
    flock 9

    [[ -x $root/configure && -f $root/Makefile.in ]] || logged ../autoreconf.log autoreconf -i "$root"
    local arguments=(--prefix="$folder/prefix" "$@")
    if [[ ! -f Makefile || ! -f ../arguments || $(<../arguments) != "${arguments[*]}" ]]; then
        say "building in ${folder#"$root"/}/obj"
        # A relative path keeps any spaces in the checkout's name out of the makefile.
        logged ../configure.log "$(realpath --relative-to=. "$root")/configure" "${arguments[@]}"
        echo "${arguments[*]}" >../arguments
    fi
    make -s -j"$(nproc)" >&2 || die "the build failed"
    if [[ ! -f ../installed || ! -d ../prefix ||
        -n $(find . "$root/ct/include" "$root/ct/scripts" -type f -newer ../installed -print -quit 2>/dev/null) ]]; then
        logged ../install.log make install
        touch ../installed
    fi
)
