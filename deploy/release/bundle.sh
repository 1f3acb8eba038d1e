#!/usr/bin/env bash
# Makes the MCPB bundle and the MCP registry's server.json from GoReleaser's
# output, filling in what the two templates beside it leave out. Run it where
# GoReleaser ran. It needs jq and Node. See docs/releasing.md.
set -euo pipefail

: "${RELEASE_AUTHOR:?name the person or organisation that publishes the bundle}"
: "${RELEASE_PRIVACY_URL:?give the URL of the privacy policy}"
: "${RELEASE_REGISTRY_NAME:?give the name in the MCP registry, such as io.github.OWNER/namebeta-mcp}"
: "${RELEASE_DOWNLOAD_URL:?give the URL under which the files of this release are downloaded}"

templates=$(dirname "$0")
version=$(jq -er .version dist/metadata.json)
bundle=namebeta-mcp_$version.mcpb
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# add_binary copies the binary for a GOOS and GOARCH into a directory of the bundle.
add_binary() {
  local binary
  binary=$(jq -er --arg os "$1" --arg arch "$2" '
    map(select((.type | endswith("Binary")) and .goos == $os and .goarch == $arch))[0].path
    // error("dist has no binary for \($os)/\($arch)")' dist/artifacts.json)
  mkdir -p "$stage/server/$3"
  cp "$binary" "$stage/server/$3/"
}
add_binary darwin all darwin
add_binary windows amd64 win32
add_binary linux amd64 linux

cp "$templates/../../NOTICE.md" "$stage/"
jq --arg version "$version" --arg author "$RELEASE_AUTHOR" --arg privacy "$RELEASE_PRIVACY_URL" \
  '. + {$version, author: {name: $author}, privacy_policies: [$privacy]}' \
  "$templates/manifest.json" >"$stage/manifest.json"
npx --yes @anthropic-ai/mcpb@2.1.2 pack "$stage" "dist/$bundle" # which validates the manifest

digest=$(shasum -a 256 "dist/$bundle" | cut -d' ' -f1)
jq --arg version "$version" --arg name "$RELEASE_REGISTRY_NAME" \
  --arg identifier "${RELEASE_DOWNLOAD_URL%/}/$bundle" --arg fileSha256 "$digest" \
  '. + {$name, $version} | .packages[0] += {$identifier, $fileSha256}' \
  "$templates/server.json" >dist/server.json
