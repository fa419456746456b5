# shellcheck shell=bash
# What the scripts of this folder share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    echo "lanescope: $*" >&2
}

# Succeeds where a ROCm other than Debian's is installed.
has_other_rocm() {
    local hipcc
    for hipcc in "${ROCM_PATH:-/opt/rocm}/bin/hipcc" /opt/rocm/bin/hipcc "$(command -v hipcc)"; do
        if [[ -x $hipcc && $(readlink -f "$hipcc") != /usr/bin/* ]]; then return 0; fi
    done
    return 1
}

# Prints the packages of the groups named that this machine lacks.
missing_packages() {
    local wanted=" $* " group package
    if has_other_rocm; then
        wanted=${wanted/ rocm / }
        wanted=${wanted/ rocm-headers / }
    fi
    while read -r group package; do
        if [[ $wanted == *" $group "* && -n $group ]] &&
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            echo "$package"
        fi
    done <"$root/packaging/dependencies.txt"
}

# Installs what is missing from the groups named. Nothing else in these scripts needs root.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian; install the equivalents of packaging/dependencies.txt yourself if the build fails."
        return
    fi
    local packages as_root=()
    mapfile -t packages < <(missing_packages "$@")
    if ((${#packages[@]} == 0)); then return; fi
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "Packages are missing and there is no sudo; as root, run: apt-get install ${packages[*]}"
            return 1
        fi
        as_root=(sudo)
    fi
    say "Installing ${packages[*]}"
    # One unreachable source need not matter; the installation fails if it does.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
}

# install_from_conda_forge 'PACKAGE=VERSION...' FOLDER FILE
# Installs the packages into a folder of the user's cache unless FILE is there already, and prints FILE's path.
install_from_conda_forge() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/lanescope/$2 packages
    read -ra packages <<<"$1"
    if [[ ! -e $prefix/$3 ]]; then
        if ! command -v micromamba >/dev/null; then
            say "$1 comes from conda-forge; install micromamba and run this again."
            return 1
        fi
        say "Installing $1 into $prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2 ||
            return
    fi
    echo "$prefix/$3"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    local folder=$1 generator=()
    shift
    if [[ ! -e $folder/CMakeCache.txt ]]; then generator=(-G Ninja); fi
    cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "$@"
}

# Configures build/ without the tests, unless it has them already.
configure_product() {
    if [[ -z $(missing_packages test) && -e $root/build/CTestTestfile.cmake ]]; then
        configure "$root/build"
    else
        configure "$root/build" -DLANESCOPE_TESTS=OFF
    fi
}

# build FOLDER [CMAKE_BUILD_OPTION...]
build() {
    local folder=$1
    shift
    cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}
