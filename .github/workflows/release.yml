name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The oldest Linux on offer, so that the program runs on any later one.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: cargo +1.95 install --locked --path . --root dist
        env:
          # It takes too long for everyday builds.
          CARGO_PROFILE_RELEASE_LTO: fat
          # Windows then needs no Visual C++ runtime.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      - run: dist/bin/pegasus run
      - name: Pack it, under the name that action.yml looks for
        run: |
          cp LICENSE README.md dist/bin
          cd dist/bin
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "../pegasus-$RUNNER_OS-$RUNNER_ARCH.zip" ./*
          else
            tar -czf "../pegasus-$RUNNER_OS-$RUNNER_ARCH.tar.gz" ./*
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/pegasus-*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes pegasus-*
        env:
          GH_TOKEN: ${{ github.token }}
