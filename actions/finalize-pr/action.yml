name: fix-issue finalize-pr
description: Posts the review, waits for CI, and marks the pull request ready or starts the next pass.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  route:
    description: The `result` output of `route`.
  classify:
    description: The `result` output of `classify`.
  plan:
    description: The `result` output of `plan`. Empty if that action did not run in this pass.
  retro:
    description: The `result` output of `retro`.
  approve:
    description: The `result` output of `approve`. Empty if that action did not run in this pass.
  implement:
    description: The `result` output of `implement`. Empty if that action did not run in this pass.
  validate:
    description: The `result` output of `validate`.
  publish:
    description: The `result` output of `publish`. Empty if that action did not run in this pass.
  review-lens:
    description: The `result` output of `review-lens`.
  triage:
    description: The `result` output of `triage`.
  github-token:
    description: Needs contents, issues, pull-requests and actions write; checks and statuses read.
    default: ${{ github.token }}
  push-token:
    description: An optional token that pushes, opens the pull request and marks it ready, so that CI starts without approval.
  app-id:
    description: The client ID of a GitHub App to use instead of `push-token`.
  app-private-key:
    description: The private key of that App.
  delegate-token:
    description: An optional user token for delegating to Copilot and reviewing its pull request.
  upstream-token:
    description: An optional token that can open issues in `triage.upstream` and `retro.repositories`.

outputs:
  result:
    description: Opaque data for later actions.
  outcome:
    description: One of ready, awaiting-approval, awaiting-ci, delegated, needs-person, halted, stopped, continuing, merged or closed.
  report:
    description: The report, as Markdown.
  pull-request-url:
    description: The pull request's URL, if any.
  diagnosis:
    description: "After a diagnosis: DONE, DONE_WITH_CONCERNS, BLOCKED or NEEDS_CONTEXT."
  cost:
    description: Dollars spent on this work so far.

runs:
  using: node24
  main: index.js
