name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.11" }
          - { system: ubuntu-latest, python: "3.15" }
          - { system: windows-latest, python: "3.12" }
          - { system: macos-latest, python: "3.12" }
    env:
      # The published data is not in the repository, so its tests skip. A missing R still fails.
      PYHOMA_SHARED: none
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python make.py demo
      - run: python make.py test
