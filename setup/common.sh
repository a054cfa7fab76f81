# shellcheck shell=bash
# What the scripts of a checkout share: installing missing packages, and building under build/.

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
    mkdir -p "$(dirname "$log")"
    "$@" >"$log" 2>&1 </dev/null || {
        tail -n 60 "$log" >&2
        die "failed: $* (the whole output is in $(realpath "$log"))"
    }
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# listed LIST...: the packages that these files in setup/packages ask for on this machine.
listed() {
    local package command
    (cd "$root/setup/packages" && sed 's/#.*//' "$@") | while read -r package _ command; do
        [[ -z $package ]] || command -v "$command" >/dev/null || echo "$package"
    done | sort -u
}

# install_packages LIST...: installs the Debian packages of these lists that are missing.
install_packages() {
    local wanted missing
    mapfile -t wanted < <(listed "$@")
    if ! command -v apt-get >/dev/null; then
        say "without apt nothing is installed; this needs the system's equivalents of: ${wanted[*]}"
        return
    fi
    mapfile -t missing < <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
        sed -n 's/^installed //p' | sort -u | comm -13 - <(printf '%s\n' "${wanted[@]}"))
    ((${#missing[@]})) || return 0
    say "installing missing packages: ${missing[*]}"
    ((EUID == 0)) || command -v sudo >/dev/null || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
    mkdir -p "$root/build"
    # An unrelated source may be unreachable. If one that matters is, the installation says so.
    as_root apt-get update >"$root/build/apt-update.log" 2>&1 </dev/null || true
    logged "$root/build/apt.log" as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# install_once LIST FOLDER COMMAND...: runs the command on the list's packages, unless FOLDER has just those.
install_once() {
    local folder=$2 packages
    mapfile -t packages < <(listed "$1")
    shift 2
    ((${#packages[@]})) || return 0
    [[ ! -f $folder/.installed || $(<"$folder/.installed") != "${packages[*]}" ]] || return 0
    command -v "$1" >/dev/null || die "$1 is needed to install ${packages[*]}, but it is not on PATH"
    say "installing in ${folder#"$root"/}: ${packages[*]}"
    rm -rf "$folder"
    logged "$folder.log" "$@" "${packages[@]}"
    echo "${packages[*]}" >"$folder/.installed"
}

# install_npm LIST FOLDER
install_npm() {
    install_once "$1" "$root/$2" npm install --prefix "$root/$2" --ignore-scripts --no-audit --no-fund
}

# install_conda LIST FOLDER [MICROMAMBA-OPTION...]
install_conda() {
    install_once "$1" "$root/$2" micromamba create -y -p "$root/$2" --override-channels -c conda-forge "${@:3}"
}

# get_valgrind_source LOG-FOLDER [APT-OPTION...]: fetches the distribution's source package into the current folder.
# apt keeps a private state there, so this needs no root and changes no setting.
get_valgrind_source() {
    local list apt
    mkdir -p sources lists/partial
    for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
        [[ ! -f $list ]] || sed -e '/^deb-src/d' -e 's/^deb /deb-src /' -e 's/^Types:.*/Types: deb-src/' "$list" \
            >"sources/${list##*/}"
    done
    apt=(apt-get -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/sources"
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o Acquire::Retries=0)
    # Third-party sources often have no source packages. If Valgrind's is missing too, the next command says so.
    "${apt[@]}" update >"$1/update.log" 2>&1 </dev/null || true
    logged "$1/download.log" "${apt[@]}" source "${@:2}" valgrind
}

# build_into FOLDER [CONFIGURE-ARGUMENT...]: builds in FOLDER/obj and installs into FOLDER/prefix, where FOLDER
# is relative to the checkout. With nothing changed, it costs one run of make. CTRACE_WERROR=1 adds -Werror.
build_into() (
    local folder=$root/$1
    shift
    mkdir -p "$folder/obj"
    cd "$folder/obj" || exit
    exec 9>../lock
    flock 9

    if [[ -f $root/config.status ]]; then
        say "autoconf cannot build elsewhere while the checkout itself is configured, so running make distclean"
        logged ../distclean.log make -C "$root" distclean
    fi
    [[ -x $root/configure && -f $root/Makefile.in ]] || logged ../autoreconf.log autoreconf -i "$root"
    local arguments=(--prefix="$folder/prefix" ${CTRACE_WERROR:+--enable-werror} "$@")
    # The tool contains Valgrind's core, so another Valgrind means starting again. So does a new 32-bit libgcc,
    # with which configure adds the x86 tool.
    local settings
    settings="${arguments[*]} $(pkg-config --modversion valgrind 2>&1 || true)"
    settings+=" $(gcc -m32 -print-libgcc-file-name 2>/dev/null || true)"
    if [[ ! -f Makefile || ! -f ../settings || $(<../settings) != "$settings" ]]; then
        say "building in ${folder#"$root"/}/obj"
        rm -rf ./* ../prefix
        # A relative path keeps any spaces in the checkout's name out of the makefile.
        logged ../configure.log "$(realpath --relative-to=. "$root")/configure" "${arguments[@]}"
        echo "$settings" >../settings
    fi
    make -j"$(nproc)" >../make.log || die "the build failed"
    if [[ ! -f ../installed || ! -d ../prefix ||
        -n $(find . "$root/ct" "$root/packaging" -type f -newer ../installed -print -quit) ]]; then
        logged ../install.log make install
        touch ../installed
    fi
)
