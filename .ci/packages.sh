# Standing in for a registry: crates are packaged, unpacked, and patched in where crates.io would serve them.

# Prints the names of the workspace's crates that are meant for a registry.
published_crates() {
    cargo metadata --no-deps --format-version=1 --manifest-path "$repository/Cargo.toml" | python3 -c '
import json, sys
for package in json.load(sys.stdin)["packages"]:
    if package["publish"] != []:
        print(package["name"])'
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
    publish "$1" --manifest-path "$repository/Cargo.toml" $(printf -- '--package=%s ' $names)
}
