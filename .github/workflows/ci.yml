name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: bash .ci/run

  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, name: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, name: linux-arm64 }
          - { runner: macos-latest, name: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task compile
      - run: deno task test packaging/binary_test.ts
        env:
          BADGUYS_TEST_BINARY: build/badguys
      - uses: actions/upload-artifact@v4
        with:
          name: badguys-${{ matrix.name }}
          path: build/badguys
