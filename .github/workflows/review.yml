# Reviews pull requests and changes no code. It shares its actions, and each pull request's ledger, with fix-issue.yml.
# Where a step or a job gives no result, its outcome is passed on instead: one that never started has spent nothing.
name: fix-issue review

on:
  workflow_call:
    inputs:
      runs-on:
        description: The jobs' runner label.
        type: string
        default: ubuntu-24.04
      code-runs-on:
        description: Another runner label, such as a larger runner's, for the jobs that run the repository's code.
        type: string
      drafts:
        description: Also reviews drafts automatically.
        type: boolean
        default: false
      bots:
        description: Also reviews bots' pull requests automatically.
        type: boolean
        default: false
      label:
        description: The label with which a maintainer asks for a review.
        type: string
        default: ready-for-review
      fail-on:
        description: "Fails on an incomplete review, or a finding of at least this weight: must-fix, should-fix or nit."
        type: string
        default: none
      upload:
        description: Uploads the review as SARIF and JSON artifacts.
        type: boolean
        default: false
    secrets:
      anthropic-api-key:
        description: An Anthropic API key.
        required: false
      openai-api-key:
        description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
        required: false
      model-keys:
        description: API keys for other providers, as `NAME=key` lines.
        required: false
      setup-env:
        description: Optional `NAME=value` lines that only the configured `setup` commands receive.
        required: false

jobs:
  route:
    # Only a coarse filter, so that ordinary activity starts no job. The action checks who is asking.
    # A push or another base has to take an outcome label off. A renamed one is known by the words that we put in its description.
    if: >-
      (github.event_name == 'issue_comment' && github.event.issue.pull_request && github.event.comment.user.type != 'Bot'
      && contains(github.event.comment.body, '/fix-issue') && !startsWith(github.event.comment.body, '<!--'))
      || (github.event_name == 'pull_request_review_comment'
      && (github.event.comment.in_reply_to_id || contains(github.event.comment.body, '/fix-issue'))
      && github.event.comment.user.type != 'Bot' && !startsWith(github.event.comment.body, '<!--')
      && github.event.pull_request.head.repo.full_name == github.repository)
      || (github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
      && ((github.event.action == 'labeled' && github.event.label.name == inputs.label)
      || (github.event.action != 'labeled' && (github.event.action != 'edited' || github.event.changes.base.ref.from)
      && (inputs.drafts || !github.event.pull_request.draft)
      && (inputs.bots || github.event.pull_request.user.type != 'Bot'))
      || ((github.event.action == 'synchronize' || github.event.changes.base.ref.from)
      && (contains(github.event.pull_request.labels.*.name, 'ready-for-merge')
      || contains(github.event.pull_request.labels.*.name, 'requires-manual-review')
      || contains(join(github.event.pull_request.labels.*.description), 'until the next push')))))
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 80
    # The same group as in fix-issue.yml, so that only one of the two workflows claims a pull request.
    concurrency:
      group: fix-issue-route-${{ github.event.issue.number || github.event.pull_request.number }}
      queue: max
    permissions:
      actions: read
      contents: read
      issues: read
      pull-requests: write
    outputs:
      jobs: ${{ steps.route.outputs.jobs }}
      fork: ${{ steps.route.outputs.fork }}
      route: ${{ steps.route.outputs.result }}
    steps:
      - id: route
        uses: $/actions/route
        with:
          review-only: true
          conversation: true
          review-drafts: ${{ inputs.drafts }}
          review-bots: ${{ inputs.bots }}
          review-label: ${{ inputs.label }}

  # It cancels itself when its head is superseded.
  review:
    needs: [route]
    if: contains(needs.route.outputs.jobs, '"review"')
    runs-on: ${{ inputs.code-runs-on || inputs.runs-on }}
    timeout-minutes: 350
    cache-mode: read
    permissions:
      contents: read
    outputs:
      review-lens: ${{ steps.triage.outputs.review-lens || steps.review-lens.outputs.result || steps.review-lens.outcome }}
      triage: ${{ steps.triage.outputs.result || steps.triage.outcome }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: review-lens
        uses: $/actions/review-lens
        with:
          hold-findings: true
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          route: ${{ needs.route.outputs.route }}
      # For the tester and for findings' repros. Without it they may not run, which decides nothing.
      - if: needs.route.outputs.fork != 'true' && hashFiles('.github/actions/fix-issue-setup/action.y*ml') != ''
        uses: ./.github/actions/fix-issue-setup
        continue-on-error: true
      - id: triage
        uses: $/actions/triage
        with:
          setup-env: ${{ secrets.setup-env }}
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          route: ${{ needs.route.outputs.route }}
          review-lens: ${{ steps.review-lens.outputs.result }}
          upload: ${{ inputs.upload }}

  # It names no permissions, and so has the caller's. That leaves it to the caller whether to grant `contents: write`,
  # which GitHub wants for resolving a thread. This job has no checkout and no model key.
  finalize:
    needs: [route, review]
    if: always() && contains(needs.route.outputs.jobs, '"finalize"')
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 80
    steps:
      # A cancelled run must still record its spend and let go of the work.
      - id: finalize-pr
        if: always()
        uses: $/actions/finalize-pr
        with:
          route: ${{ needs.route.outputs.route }}
          review-lens: ${{ needs.review.outputs.review-lens || needs.review.result }}
          triage: ${{ needs.review.outputs.triage || needs.review.result }}

  # A question claims nothing, so it waits for no work. Runs for one comment take turns, so that it is answered once.
  ask:
    needs: [route]
    if: contains(needs.route.outputs.jobs, '"ask"')
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 130
    concurrency:
      group: fix-issue-ask-${{ github.event.comment.id }}
      queue: max
    permissions:
      contents: read
      issues: read
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: ask
        uses: $/actions/ask
        with:
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          route: ${{ needs.route.outputs.route }}

  # A skipped job passes a required check. So this one runs on every event, even a reply, an unrelated label or a
  # cancelled run. A merge queue asks for every required check again.
  check:
    needs: [route, review, finalize]
    if: >-
      always() && inputs.fail-on != 'none' && (github.event_name == 'merge_group'
      || (github.event.pull_request && (inputs.drafts || !github.event.pull_request.draft)
      && (inputs.bots || github.event.pull_request.user.type != 'Bot'
      || startsWith(github.event.pull_request.body, '<!-- fix-issue:pull'))))
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 80
    permissions:
      actions: read
      contents: read
      issues: read
      pull-requests: read
    steps:
      - uses: $/actions/review-check
        with:
          fail-on: ${{ inputs.fail-on }}
