name: build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: .ci/run

  figures:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      # Any earlier cache will do: the workflow itself finds out which results are stale.
      # A file can be excluded only from a listing of files, so figures/ is listed by its entries.
      - uses: actions/cache@v5
        with:
          path: |
            results
            figures/*
            !figures/README.md
          key: results-${{ runner.os }}-${{ github.sha }}
          restore-keys: results-${{ runner.os }}-
      - run: make figures
      - uses: actions/upload-artifact@v6
        with:
          name: figures
          path: figures
          if-no-files-found: error
      - run: make verdicts

  lowest:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make test-lowest
