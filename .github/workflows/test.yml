name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - uses: Swatinem/rust-cache@v2
      # The hashes of whole runs are among the tests, so a seed must give one run on all three.
      - run: cargo +1.95 test --workspace --locked
