#!/usr/bin/env bash
# Puts pegasus on the PATH: the released program of the action's tag, or else one built from its source.
set -euo pipefail

root="$RUNNER_TEMP/pegasus"
mkdir -p "$root/bin"
cd "$root/bin"
if ! gh release download "$TAG" --repo "$REPOSITORY" --pattern "pegasus-$RUNNER_OS-$RUNNER_ARCH.*"; then
    cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
elif [ "$RUNNER_OS" = Windows ]; then
    7z x pegasus-*.zip
else
    tar -xzf pegasus-*.tar.gz
fi
echo "$root/bin" >>"$GITHUB_PATH"
