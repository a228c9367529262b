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
  laptop:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Windows'
        run: |
          gcc -o "$RUNNER_TEMP/windows_misbehaver.exe" tests/behaviour/programs/windows_misbehaver.c
          echo "$RUNNER_TEMP" >>"$GITHUB_PATH"
      # Without CI, a test whose tool these machines lack says that it was skipped.
      - run: env -u CI cargo test --locked --no-fail-fast
