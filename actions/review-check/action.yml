name: fix-issue review-check
description: Fails unless the head commit has a passing review. It waits for a running review, and calls no model.

inputs:
  fail-on:
    description: "The lowest weight that fails: must-fix, should-fix or nit. `none` never fails."
    default: must-fix
  github-token:
    description: Needs actions, contents, issues and pull-requests read.
    default: ${{ github.token }}

runs:
  using: node24
  main: index.js
