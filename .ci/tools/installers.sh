# The ways to install a tool. Two steps may ask for the same tool at the same time, hence the locks.
tools=${CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/llvm-intrinsics-ci}

# locked NAME COMMAND...: runs a command in a subshell, while no other runs under this name.
locked() {
    mkdir -p "$tools"
    (
        flock 9
        # A server that the command leaves running must not keep the lock.
        "${@:2}" 9>&-
    ) 9>"$tools/$1.lock"
}

# once NAME COMMAND...: runs a command that makes the folder $tools/NAME, unless it has done so before.
once() { locked "$1" install_unless_done "$@"; }

install_unless_done() {
    local folder=$tools/$1
    [ ! -e "$folder/.installed" ] || return 0
    echo "installing $1"
    rm -rf "$folder"
    "${@:2}"
    touch "$folder/.installed"
}

# conda NAME PACKAGE...: installs conda-forge's packages into $tools/NAME.
conda() {
    once "$1" locked micromamba \
        micromamba create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge "${@:2}"
}

# apt PROGRAM PACKAGE...: installs Debian's packages, unless the program is there.
apt() { locked apt install_debian_packages "$@"; }

install_debian_packages() {
    if command -v "$1" >/dev/null; then return; fi
    local root=()
    [ "$(id -u)" = 0 ] || root=(sudo -n)
    echo "installing $1"
    "${root[@]}" apt-get update -qq
    "${root[@]}" apt-get install -y -qq "${@:2}" >/dev/null
}
