name: fix-issue
description: Takes a labelled issue to a reviewed pull request in one job, with approval by comment.
author: The fix-issue contributors

branding:
  icon: git-pull-request
  color: green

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
    value: ${{ steps.run.outputs.outcome }}
  triage:
    description: "After a triage: duplicate, blocked, needs-info, feature, triaged or ready-to-code."
    value: ${{ steps.run.outputs.triage }}
  report:
    description: The report, as Markdown.
    value: ${{ steps.run.outputs.report }}
  pull-request-url:
    description: The pull request's URL, if any.
    value: ${{ steps.run.outputs.pull-request-url }}
  diagnosis:
    description: "After a diagnosis: DONE, DONE_WITH_CONCERNS, BLOCKED or NEEDS_CONTEXT."
    value: ${{ steps.run.outputs.diagnosis }}
  cost:
    description: Dollars spent on this work so far.
    value: ${{ steps.run.outputs.cost }}

runs:
  using: composite
  steps:
    - id: admit
      uses: $/actions/admit
      with:
        auto-triage: ${{ inputs.auto-triage }}
        github-token: ${{ inputs.github-token }}
    - if: steps.admit.outputs.ignored != 'true'
      uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      with:
        ref: ${{ github.event.repository.default_branch }}
        token: ${{ inputs.github-token }}
        persist-credentials: false
    - if: steps.admit.outputs.ignored != 'true' && hashFiles('.github/actions/fix-issue-setup/action.y*ml') != ''
      uses: ./.github/actions/fix-issue-setup
      # True only for its post steps. One that saves a cache fails if its folder was never made.
      continue-on-error: ${{ steps.run.outcome != '' }}
    - id: run
      if: steps.admit.outputs.ignored != 'true'
      uses: $/actions/run
      with:
        anthropic-api-key: ${{ inputs.anthropic-api-key }}
        openai-api-key: ${{ inputs.openai-api-key }}
        model-keys: ${{ inputs.model-keys }}
        github-token: ${{ inputs.github-token }}
        push-token: ${{ inputs.push-token }}
        auto-triage: ${{ inputs.auto-triage }}
        upstream-token: ${{ inputs.upstream-token }}
        delegate-token: ${{ inputs.delegate-token }}
        app-id: ${{ inputs.app-id }}
        app-private-key: ${{ inputs.app-private-key }}
        setup-env: ${{ inputs.setup-env }}
