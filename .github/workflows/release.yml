# A tag such as v1.2.3 makes a draft release with a binary for each system. Started by hand, it only builds them.
name: release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The container's C library is older than the runner's, so the binary starts on more systems.
          - { host: ubuntu-latest, container: "rust:1-bookworm", triple: x86_64-unknown-linux-gnu }
          - { host: ubuntu-24.04-arm, container: "rust:1-bookworm", triple: aarch64-unknown-linux-gnu }
          - { host: macos-latest, container: "", triple: aarch64-apple-darwin }
          - { host: windows-latest, container: "", triple: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.host }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: cargo build --release --locked --target ${{ matrix.triple }}
      - run: scripts/package target/${{ matrix.triple }}/release/layoutsmith ${{ matrix.triple }} dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.triple }}
          path: dist
          overwrite: true

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Check that the tag is the version in Cargo.toml
        run: ls "layoutsmith-${GITHUB_REF_NAME#v}-x86_64-unknown-linux-gnu.tar.gz"
      - run: sha256sum layoutsmith-* > SHA256SUMS
      - run: >-
          gh release create "$GITHUB_REF_NAME" layoutsmith-* SHA256SUMS --draft --verify-tag
          --notes "See [the changelog]($GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md)."
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
