name: fix-issue publish
description: Pushes the validated commits and opens a draft pull request, delegates to Copilot, or adds a note. It needs a checkout.

inputs:
  route:
    description: The `result` output of `route`.
  implement:
    description: The `result` output of `implement`. Empty if that action did not run in this pass.
  validate:
    description: The `result` output of `validate`.
  github-token:
    description: Needs contents, issues and pull-requests write; actions read.
    default: ${{ github.token }}
  push-token:
    description: An optional token that pushes, opens the pull request and marks it ready, so that CI starts without approval.
  app-id:
    description: The client ID of a GitHub App to use instead of `push-token`.
  app-private-key:
    description: The private key of that App.
  delegate-token:
    description: An optional user token for delegating to Copilot and reviewing its pull request.

outputs:
  result:
    description: Opaque data for later actions.
  pull-request:
    description: The pull request's number.
  pull-request-url:
    description: The pull request's URL, if any.
  branch:
    description: The pull request's branch.

runs:
  using: node24
  main: index.js
