name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 40
    steps:
      - name: Install git and make
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - name: Lint and test
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          bash .ci/run
