# Feedback on each push. A student can edit this file, so final grades come from `homeplate grade`.
name: homeplate
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: @REPOSITORY@@main
