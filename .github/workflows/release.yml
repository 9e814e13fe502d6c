name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  archives:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make vulnerabilities release VERSION="${GITHUB_REF_NAME#v}"
      - name: Attach them to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
        # A release that was drafted on the website is there already.
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --notes "CHANGELOG.md says what is new, and how to upgrade."
          gh release upload "$GITHUB_REF_NAME" dist/release/* --clobber
