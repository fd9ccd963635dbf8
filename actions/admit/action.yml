name: fix-issue admit
description: Checks who is asking, before any setup.

inputs:
  auto-triage:
    description: Triages an issue when it is opened or edited, or its author answers a question.
    default: "false"
  github-token:
    description: Needs pull-requests read.
    default: ${{ github.token }}

outputs:
  ignored:
    description: "`true` if `run` would do nothing."

runs:
  using: node24
  main: index.js
