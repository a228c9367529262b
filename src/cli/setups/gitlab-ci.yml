# Student projects point their CI/CD configuration at this file, so they cannot edit it.
homeplate:
  image: buildpack-deps:stable
  variables:
    GIT_DEPTH: "0"
    HOMEPLATE_CHANGED_SINCE: $CI_COMMIT_BEFORE_SHA
  script:
    - grader=$(mktemp -d)
    - git clone --quiet --depth 1 "$HOMEPLATE_GRADER_URL" "$grader"
    - sh "$grader/install.sh"
    - rm -f homeplate.xml
    - sh "$grader/homeplate.sh" check --format junit=homeplate.xml
  artifacts:
    when: always
    reports:
      junit: homeplate.xml
