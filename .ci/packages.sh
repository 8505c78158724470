# Standing in for a registry: crates are packaged, unpacked, and patched in where crates.io would serve them.

# Prints the names of the workspace's crates that are meant for a registry.
published_crates() {
    cargo metadata --no-deps --format-version=1 --manifest-path "$repository/Cargo.toml" | python3 -c '
import json, sys
for package in json.load(sys.stdin)["packages"]:
    if package["publish"] != []:
        print(package["name"])'
}

# copy_checkout FOLDER: unlike a clone, the copy has the working tree's changes.
copy_checkout() {
    mkdir -p "$1"
    git -C "$repository" ls-files -z --cached --others --exclude-standard |
        tar -c -C "$repository" --null --ignore-failed-read -T - | tar -x -C "$1"
}

# make_repository FOLDER: commits everything in it, so that cargo can use it by a `file://` URL.
make_repository() {
    git -C "$1" init --quiet
    git -C "$1" add --all
    git -C "$1" -c user.name=ci -c user.email=ci commit --quiet --no-gpg-sign --message copy
}

# publish FOLDER ARGUMENT...: runs `cargo package`, and gives what it makes to every build under FOLDER.
publish() {
    local registry=$1 archive folder
    cargo package --quiet --allow-dirty --no-verify --target-dir "$registry/made" "${@:2}"
    for archive in "$registry"/made/package/*.crate; do
        folder=$(basename "$archive" .crate)
        tar -xzf "$archive" -C "$registry"
        echo "${folder%-*}.path = '$folder'" >>"$registry/.cargo/config.toml"
    done
    rm -r "$registry/made"
}

# publish_workspace FOLDER: starts such a registry, with this project's crates in it.
publish_workspace() {
    local names
    names=$(published_crates)
    mkdir -p "$1/.cargo"
    echo '[patch.crates-io]' >"$1/.cargo/config.toml"
    "$repository/.ci/stage" "$1/staged"
    publish "$1" --manifest-path "$1/staged/Cargo.toml" $(printf -- '--package=%s ' $names)
    rm -r "$1/staged"
}
