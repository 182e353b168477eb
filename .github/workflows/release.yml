# Pushing a tag such as v0.1.0 publishes a release. A run by hand builds the archives, and publishes nothing.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  prepare:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      version: ${{ steps.crate.outputs.version }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check the tag against Cargo.toml
        id: crate
        run: |
          version=$(python3 -c 'import tomllib; print(tomllib.load(open("Cargo.toml", "rb"))["package"]["version"])')
          if [[ $GITHUB_REF_TYPE == tag && $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version."
            exit 1
          fi
          echo "version=$version" >>"$GITHUB_OUTPUT"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: python3 scripts/check_licences.py --notices THIRD-PARTY-NOTICES.txt
      - uses: actions/upload-artifact@v7
        with:
          name: notices
          path: THIRD-PARTY-NOTICES.txt
          if-no-files-found: error

  # Each target is built on its own kind of machine, so that every binary can be run.
  build:
    needs: prepare
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
      NAME: corrobora-${{ needs.prepare.outputs.version }}-${{ matrix.target }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # So that it needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - name: Keep line endings, since the binary embeds text files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - name: Build against glibc 2.28
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --env CARGO_HOME=/tmp/cargo --env TARGET \
            --volume "$(rustc --print sysroot):/rust:ro" --volume "$PWD:/source" --workdir /source \
            "quay.io/pypa/manylinux_2_28_$(uname -m)" \
            sh -c 'PATH=/rust/bin:$PATH cargo build --locked --release --target "$TARGET"'
      - name: Build
        if: runner.os != 'Linux'
        # Not bash, whose path on Windows has another link.exe.
        shell: pwsh
        run: cargo build --locked --release --target $env:TARGET

      - uses: actions/download-artifact@v8
        with:
          name: notices
      - name: Archive
        run: |
          mkdir -p dist "$NAME/completions"
          program=corrobora
          [[ $RUNNER_OS != Windows ]] || program=corrobora.exe
          cp -R "target/$TARGET/release/$program" README.md ARCHITECTURE.md docs assets \
            LICENSE-MIT LICENSE-APACHE THIRD-PARTY-NOTICES.txt "$NAME"
          for pair in bash:corrobora.bash zsh:_corrobora fish:corrobora.fish powershell:_corrobora.ps1 elvish:corrobora.elv; do
            "$NAME/$program" completions "${pair%:*}" >"$NAME/completions/${pair#*:}"
            test -s "$NAME/completions/${pair#*:}"
          done
          "$NAME/$program" man --into "$NAME/man"
          test -s "$NAME/man/corrobora.1"
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            COPYFILE_DISABLE=1 tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - name: Run what was archived, outside the checkout
        run: |
          dist=$PWD/dist
          cd "$(mktemp -d)"
          if [[ $RUNNER_OS == Windows ]]; then
            7z x "$dist/$NAME.zip"
          else
            tar -xzf "$dist/$NAME.tar.gz"
          fi
          export CORROBORA_HOME=$RUNNER_TEMP/corrobora-home
          "$NAME/corrobora" --version
          "$NAME/corrobora" eval --no-models --offline
          "$NAME/corrobora" --sample "Is coffee good or bad for heart health?" --no-models --offline
      - uses: actions/upload-artifact@v7
        with:
          name: archive-${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  # The only job that can write. It runs none of the project's code.
  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: archive-*
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum corrobora-* >SHA256SUMS
          flags=(--verify-tag --generate-notes --title "corrobora ${GITHUB_REF_NAME#v}")
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" corrobora-* SHA256SUMS
