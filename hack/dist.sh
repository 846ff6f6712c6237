#!/usr/bin/env bash
# Writes an archive per platform, and their checksums. `make dist` sets the variables.
set -euo pipefail
: "${VERSION:?}" "${PLATFORMS:?}" "${LDFLAGS:?}" "${DIST:?}"
cd "$(dirname "$0")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$DIST"
cp README.md "$stage"

archives=()
for platform in $PLATFORMS; do
  os=${platform%/*} arch=${platform#*/}
  archive=tidegate_${VERSION}_${os}_$arch.tar.gz
  GOOS=$os GOARCH=$arch go build -ldflags "$LDFLAGS" -o "$stage/tidegate" .
  tar -czf "$DIST/$archive" -C "$stage" tidegate README.md
  archives+=("$archive")
done

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
cd "$DIST"
"${sum[@]}" "${archives[@]}" | tee checksums.txt
