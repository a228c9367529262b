# Grades a folder or a download that is committed to this repository, on several machines.
name: grade the class
on:
  workflow_dispatch:
    inputs:
      submissions:
        description: The folder or zip file of submissions
        default: submissions
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [@SHARD_LIST@]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sh install.sh
      - run: sh homeplate.sh grade "$SUBMISSIONS" --out part --shard "$SHARD/@SHARDS@"
        env:
          SUBMISSIONS: ${{ inputs.submissions }}
          SHARD: ${{ matrix.shard }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.shard }}
          path: part/results.json
  merge:
    needs: grade
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: sh install.sh
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          path: parts
      - run: find parts -name results.json -exec bin/homeplate merge --out results {} +
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: results
