name: Release builds

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    # Any system can cross-compile the executables, but only macOS has codesign.
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Check that the tag is the package's version, which server.json links to
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm run release -- --compile-only
      - name: Sign the Intel Mac executable, which Bun does not always sign
        run: codesign --force --sign - release/jev-bridge-*-darwin-x64
      - name: Check both Mac signatures
        run: codesign --verify --strict --verbose=2 release/jev-bridge-*-darwin-x64 release/jev-bridge-*-darwin-arm64
      - run: npm run release -- --package-only
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release

  smoke:
    needs: build
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, target: windows-x64.exe }
          - { os: macos-latest, target: darwin-arm64 }
          - { os: macos-15-intel, target: darwin-x64 }
          - { os: ubuntu-latest, target: linux-x64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - name: Check the signature of the downloaded executable
        if: runner.os == 'macOS'
        run: codesign --verify --strict --verbose=2 release/jev-bridge-*-${{ matrix.target }}
      - shell: bash
        run: node scripts/smoke.mjs release/jev-bridge-*-${{ matrix.target }}
