# Grades a term's downloads or repositories, which are committed to this repository.
name: grade the term
on:
  workflow_dispatch:
    inputs:
      submissions:
        description: The folder of submissions
        default: submissions
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sh install.sh
      - run: sh homeplate.sh grade "$SUBMISSIONS" --out results
        env:
          SUBMISSIONS: ${{ inputs.submissions }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: results
