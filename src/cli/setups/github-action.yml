# The assignment stays in this repository, out of the students' checkouts.
name: homeplate
description: Check the submission in the workspace
runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/install.sh"
    - name: Check
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/homeplate.sh" check --format github
      env:
        HOMEPLATE_CHANGED_SINCE: ${{ github.event.before }}
