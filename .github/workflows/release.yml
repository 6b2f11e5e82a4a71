# A tag such as v0.2.0 runs the tests on all three systems, builds the downloads, and drafts a release with them.
# The building is all in `./dev package`, so that it can be run without this file.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      # The stored fixtures are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: ./dev test

  package:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-pc-windows-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target ${{ matrix.target }}
      - name: Check that the tag names the version in Cargo.toml
        run: '[[ "$(cargo pkgid --locked)" == *[#@]"${GITHUB_REF_NAME#v}" ]]'
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*
          if-no-files-found: error

  draft:
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "CHANGELOG.md says what has changed."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
