#!/usr/bin/env bash
# Writes the operator's image into DIST/image as an OCI layout, with no container engine. The Makefile sets the variables.
# The image holds the binary and the CA certificates of this machine, or those of the file CA_CERTIFICATES.
set -euo pipefail
: "${VERSION:?}" "${IMAGE_PLATFORMS:?}" "${LDFLAGS:?}" "${DIST:?}"
cd "$(dirname "$0")/.."

certificates=${CA_CERTIFICATES:-/etc/ssl/certs/ca-certificates.crt}
if ! grep -qs 'BEGIN CERTIFICATE' "$certificates"; then
  echo "$certificates has no certificates, and the operator needs them to reach Estuary." \
    "Set CA_CERTIFICATES to a PEM bundle, such as /etc/ssl/cert.pem on macOS." >&2
  exit 1
fi
crane=$(hack/tool.sh crane)/crane

# crane edits images only in a registry, so one runs on loopback for as long as this script.
stage=$(mktemp -d)
"$crane" registry serve --address 127.0.0.1:0 >"$stage/registry.log" 2>&1 &
registry=$!
trap 'kill "$registry"; rm -rf "$stage"' EXIT
until [[ $(cat "$stage/registry.log") =~ serving\ on\ port\ ([0-9]+) ]]; do
  kill -0 "$registry" || { cat "$stage/registry.log" >&2 && exit 1; }
  sleep 0.1
done
repository=127.0.0.1:${BASH_REMATCH[1]}/tidegate

labels=(--label "org.opencontainers.image.version=$VERSION")
if [[ -n ${SOURCE_URL:-} ]]; then
  labels+=(--label "org.opencontainers.image.source=$SOURCE_URL")
fi

manifests=()
for platform in $IMAGE_PLATFORMS; do
  root=$stage/$platform tag=$repository:${platform#*/}
  mkdir -p "$root/etc/ssl/certs"
  cp "$certificates" "$root/etc/ssl/certs/ca-certificates.crt"
  GOOS=${platform%/*} GOARCH=${platform#*/} go build -ldflags "$LDFLAGS" -o "$root/tidegate" .
  chmod -R u+w,a+rX,go-w "$root"
  tar -cf "$root.tar" --owner=0 --group=0 --numeric-owner -C "$root" etc tidegate
  "$crane" append --oci-empty-base --new_layer "$root.tar" --new_tag "$tag" >/dev/null
  "$crane" mutate "$tag" --set-platform "$platform" --user 65532:65532 --entrypoint /tidegate --cmd run \
    "${labels[@]}" >/dev/null
  manifests+=(--manifest "$tag")
done
"$crane" index append "${manifests[@]}" --tag "$repository:all" >/dev/null

rm -rf "$DIST/image"
"$crane" pull --format oci "$repository:all" "$DIST/image"
echo "Wrote $DIST/image for $IMAGE_PLATFORMS."
