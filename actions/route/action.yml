name: fix-issue route
description: Decides whether an event asks for work, claims the work, and chooses the jobs.

inputs:
  environment:
    description: The environment whose required reviewers approve plans.
    default: fix-issue
  auto-triage:
    description: Triages an issue when it is opened or edited, or its author answers a question.
    default: "false"
  conversation:
    description: Set it if the workflow runs `ask`, runs `publish` for `remember`, and heeds `asked`.
    default: "false"
  review-only:
    description: Routes for the review workflow.
    default: "false"
  review-drafts:
    description: That workflow's `drafts` input.
    default: "false"
  review-bots:
    description: That workflow's `bots` input.
    default: "false"
  review-label:
    description: That workflow's `label` input.
    default: ready-for-review
  github-token:
    description: Needs issues, pull-requests and actions write; contents, checks and statuses read. With `review-only`, pull-requests write; actions, contents and issues read.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.
  jobs:
    description: The jobs to run, as a JSON list, which may be empty.
  pass:
    description: The kind of pass. For `intake`, run only `classify`. For `retro`, run `retro` instead of `classify` and `plan`.
  issue:
    description: The issue or pull request with the status comment.
  fork:
    description: "`true` for a fork's pull request. Then run no setup."
  base:
    description: The base branch.

runs:
  using: node24
  main: index.js
