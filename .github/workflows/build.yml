name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: ilammy/setup-nasm@v1
        if: runner.arch == 'X64'
      - run: cargo build --release --locked
      - run: target/release/millpond golden check scenes --report report
        shell: bash
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: golden-report-${{ runner.os }}
          path: report/
      - uses: actions/upload-artifact@v4
        with:
          name: millpond-${{ runner.os }}-${{ runner.arch }}
          path: |
            target/release/millpond
            target/release/millpond.exe
