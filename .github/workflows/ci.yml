name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      # The tools, the builds and homeplate's own cache. Each week starts from the newest of the last.
      - id: key
        run: echo "base=$(rustc --version | cut -d' ' -f2)-$ImageVersion" "week=$(date +%G-%V)" | tr ' ' '\n' >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/homeplate-tools
            ~/.cargo/registry
          key: ci-${{ steps.key.outputs.base }}-${{ hashFiles('Cargo.lock', '.ci/tools') }}-${{ steps.key.outputs.week }}
          restore-keys: ci-${{ steps.key.outputs.base }}-
      - run: bash .ci/run
