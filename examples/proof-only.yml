# Checks that a bug fix's test fails without the fix, and reports in the job summary. It needs no model or key.
name: proof

on:
  pull_request:
    types: [opened, synchronize, labeled]
  merge_group: # the job is skipped there, which passes a required check

jobs:
  proof:
    if: contains(github.event.pull_request.labels.*.name, 'bug')
    runs-on: ubuntu-24.04
    permissions: { contents: read, pull-requests: read }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Install the project's dependencies here.
      - uses: OWNER/fix-issue/actions/validate@v1
        with:
          test: npm test
