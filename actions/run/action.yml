name: fix-issue run
description: The root action without its checkout and setup steps.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  github-token:
    description: Needs contents, issues, pull-requests and actions write; checks and statuses read.
    default: ${{ github.token }}
  push-token:
    description: An optional token that pushes, opens the pull request and marks it ready, so that CI starts without approval.
  app-id:
    description: The client ID of a GitHub App to use instead of `push-token`.
  app-private-key:
    description: The private key of that App.
  setup-env:
    description: Optional `NAME=value` lines that only the configured `setup` commands receive.
  auto-triage:
    description: Triages an issue when it is opened or edited, or its author answers a question.
    default: "false"
  upstream-token:
    description: An optional token that can open issues in `triage.upstream` and `retro.repositories`.
  delegate-token:
    description: An optional user token for delegating to Copilot and reviewing its pull request.

outputs:
  outcome:
    description: One of ready, awaiting-approval, awaiting-ci, delegated, needs-person, halted, stopped, continuing, merged or closed.
  triage:
    description: "After a triage: duplicate, blocked, needs-info, feature, triaged or ready-to-code."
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
