name: build

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  paper:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
      - run: pip install --requirement requirements.txt
      - run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends texlive-latex-recommended texlive-fonts-recommended
      # Any earlier cache will do: the build itself finds out which results are stale.
      - uses: actions/cache@v5
        with:
          path: |
            results
            figures
          key: results-${{ github.sha }}
          restore-keys: results-
      - run: optscape build manuscript
      - uses: actions/upload-artifact@v6
        with:
          name: paper
          path: |
            manuscript.pdf
            figures
          if-no-files-found: error
