# One pass down one line of jobs. `route` says which of them this pass needs, and `finalize` starts the next pass.
# Where a step or a job gives no result, its outcome is passed on instead: one that never started has spent nothing.
name: fix-issue

on:
  workflow_call:
    inputs:
      environment:
        description: The environment whose required reviewers approve plans.
        type: string
        default: fix-issue
      runs-on:
        description: The jobs' runner label.
        type: string
        default: ubuntu-24.04
      code-runs-on:
        description: Another runner label, such as a larger runner's, for the jobs that run the repository's code.
        type: string
      auto-triage:
        description: Triages an issue when it is opened or edited, or its author answers a question.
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
      push-token:
        description: An optional token that pushes, opens the pull request and marks it ready, so that CI starts without approval.
        required: false
      app-id:
        description: The client ID of a GitHub App to use instead of `push-token`.
        required: false
      app-private-key:
        description: The private key of that App.
        required: false
      upstream-token:
        description: An optional token that can open issues in `triage.upstream` and `retro.repositories`.
        required: false
      delegate-token:
        description: An optional user token for delegating to Copilot and reviewing its pull request.
        required: false
      setup-env:
        description: Optional `NAME=value` lines that only the configured `setup` commands receive.
        required: false

permissions: {}

jobs:
  route:
    # Only a coarse filter, so that ordinary activity starts no job. The action checks who is asking.
    # A label that the configuration has renamed is known here by the words that we put in its description.
    if: >-
      (github.event_name == 'workflow_dispatch' && github.event.inputs.doctor != 'true')
      || (github.event_name == 'issues' && (github.event.label.name == 'fix-issue'
      || github.event.label.name == 'ready-to-code' || contains(github.event.label.description, 'starts fix-issue')))
      || (inputs.auto-triage && github.event.issue.state == 'open' && github.event.sender.type != 'Bot'
      && ((github.event_name == 'issues' && (github.event.action == 'opened' || github.event.action == 'edited'))
      || (github.event_name == 'issue_comment' && github.event.comment.user.login == github.event.issue.user.login
      && (contains(github.event.issue.labels.*.name, 'needs-info')
      || contains(join(github.event.issue.labels.*.description), 'asked by fix-issue')))))
      || (github.event_name == 'issues' && github.event.action == 'closed' && github.event.issue.comments > 0)
      || (github.event_name == 'issue_comment' && github.event.comment.user.type != 'Bot'
      && contains(github.event.comment.body, '/fix-issue') && !startsWith(github.event.comment.body, '<!--'))
      || (github.event_name == 'pull_request_review_comment'
      && (github.event.comment.in_reply_to_id || contains(github.event.comment.body, '/fix-issue'))
      && github.event.comment.user.type != 'Bot' && !startsWith(github.event.comment.body, '<!--')
      && github.event.pull_request.head.repo.full_name == github.repository)
      || (github.event.pull_request.user.login == 'Copilot' && github.event.pull_request.user.type == 'Bot'
      && github.event.pull_request.head.repo.full_name == github.repository
      && ((github.event.action == 'review_requested' && github.event.sender.login == 'Copilot')
      || (contains(github.event.pull_request.labels.*.name, 'fix-issue') && (github.event.action == 'closed'
      || github.event.changes.base.ref.from || (github.event.action == 'synchronize' && github.event.sender.login != 'Copilot')))))
      || (github.event_name == 'workflow_run' && github.event.workflow_run.pull_requests[0].number > 0)
      || (startsWith(github.event.pull_request.body, '<!-- fix-issue:pull')
      && github.event.pull_request.head.repo.full_name == github.repository
      && (github.event.action == 'closed' || github.event.action == 'synchronize'
      || github.event.changes.base.ref.from || (github.event.action == 'ready_for_review' && github.event.sender.type != 'Bot')
      || github.event.review.state == 'changes_requested'))
      || ((github.event.action == 'synchronize' || github.event.changes.base.ref.from)
      && github.event.pull_request.head.repo.full_name == github.repository
      && (contains(github.event.pull_request.labels.*.name, 'ready-for-merge')
      || contains(github.event.pull_request.labels.*.name, 'requires-manual-review')
      || contains(join(github.event.pull_request.labels.*.description), 'until the next push')))
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 80
    concurrency:
      group: fix-issue-route-${{ github.event.issue.number || github.event.inputs.issue || (github.event.inputs.words && 'words') || github.run_id }}
      queue: max
    permissions:
      actions: write
      checks: read
      contents: read
      issues: write
      pull-requests: write
      statuses: read
    outputs:
      jobs: ${{ steps.route.outputs.jobs }}
      pass: ${{ steps.route.outputs.pass }}
      issue: ${{ steps.route.outputs.issue }}
      fork: ${{ steps.route.outputs.fork }}
      route: ${{ steps.route.outputs.result }}
    steps:
      - id: route
        uses: $/actions/route
        with:
          environment: ${{ inputs.environment }}
          auto-triage: ${{ inputs.auto-triage }}
          conversation: true

  plan:
    needs: [route]
    if: contains(needs.route.outputs.jobs, '"plan"')
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 130
    # An intake pass holds no claim, so an issue's triages wait for one another here. Work never waits for them.
    concurrency:
      group: fix-issue-plan-${{ needs.route.outputs.issue }}-${{ needs.route.outputs.pass == 'intake' && 'intake' || github.run_id }}
      queue: max
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: read
    outputs:
      classify: ${{ steps.classify.outputs.result || steps.classify.outcome }}
      plan: ${{ steps.plan.outputs.result || steps.plan.outcome }}
      retro: ${{ steps.retro.outputs.result || steps.retro.outcome }}
      asked: ${{ steps.plan.outputs.asked }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: classify
        if: needs.route.outputs.pass != 'retro'
        uses: $/actions/classify
        with:
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          route: ${{ needs.route.outputs.route }}
          upstream-token: ${{ secrets.upstream-token }}
      - id: plan
        if: needs.route.outputs.pass != 'intake' && needs.route.outputs.pass != 'retro'
        uses: $/actions/plan
        with:
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          route: ${{ needs.route.outputs.route }}
          classify: ${{ steps.classify.outputs.result }}
      - id: retro
        if: needs.route.outputs.pass == 'retro'
        uses: $/actions/retro
        with:
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          route: ${{ needs.route.outputs.route }}

  approve:
    needs: [route, plan]
    if: >-
      !cancelled() && contains(needs.route.outputs.jobs, '"approve"') && needs.plan.outputs.asked != 'true'
      && (needs.plan.result == 'success' || !contains(needs.route.outputs.jobs, '"plan"'))
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 80
    environment: ${{ inputs.environment }}
    permissions:
      actions: read
      issues: write
    outputs:
      approve: ${{ steps.approve.outputs.result || steps.approve.outcome }}
      delegated: ${{ steps.approve.outputs.delegated }}
    steps:
      - id: approve
        uses: $/actions/approve
        with:
          route: ${{ needs.route.outputs.route }}

  implement:
    needs: [route, plan, approve]
    if: >-
      !cancelled() && contains(needs.route.outputs.jobs, '"implement"') && needs.approve.outputs.delegated != 'true'
      && needs.plan.outputs.asked != 'true'
      && (needs.plan.result == 'success' || !contains(needs.route.outputs.jobs, '"plan"'))
      && (needs.approve.result == 'success' || !contains(needs.route.outputs.jobs, '"approve"'))
    runs-on: ${{ inputs.code-runs-on || inputs.runs-on }}
    timeout-minutes: 350
    cache-mode: read
    permissions:
      actions: read
      contents: read
    outputs:
      implement: ${{ steps.implement.outputs.result || steps.implement.outcome }}
      # Later jobs test this and not the job's result, which a post step can still change.
      outcome: ${{ steps.implement.outcome }}
      asked: ${{ steps.implement.outputs.asked }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - if: hashFiles('.github/actions/fix-issue-setup/action.y*ml') != ''
        uses: ./.github/actions/fix-issue-setup
        # True only for its post steps. One that saves a cache fails if its folder was never made.
        continue-on-error: ${{ steps.implement.outcome != '' }}
      - id: implement
        uses: $/actions/implement
        with:
          setup-env: ${{ secrets.setup-env }}
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          route: ${{ needs.route.outputs.route }}
          plan: ${{ needs.plan.outputs.plan }}
          approve: ${{ needs.approve.outputs.approve }}

  validate:
    needs: [route, plan, approve, implement]
    if: >-
      !cancelled() && contains(needs.route.outputs.jobs, '"validate"') && needs.approve.outputs.delegated != 'true'
      && needs.plan.outputs.asked != 'true' && needs.implement.outputs.asked != 'true'
      && (needs.plan.result == 'success' || !contains(needs.route.outputs.jobs, '"plan"'))
      && (needs.approve.result == 'success' || !contains(needs.route.outputs.jobs, '"approve"'))
      && (needs.implement.outputs.outcome == 'success' || !contains(needs.route.outputs.jobs, '"implement"'))
    runs-on: ${{ inputs.code-runs-on || inputs.runs-on }}
    timeout-minutes: 350
    cache-mode: read
    permissions:
      actions: read
      contents: read
    outputs:
      validate: ${{ steps.validate.outputs.result || steps.validate.outcome }}
      outcome: ${{ steps.validate.outcome }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - if: hashFiles('.github/actions/fix-issue-setup/action.y*ml') != ''
        uses: ./.github/actions/fix-issue-setup
        continue-on-error: ${{ steps.validate.outcome != '' }}
      - id: validate
        uses: $/actions/validate
        with:
          setup-env: ${{ secrets.setup-env }}
          route: ${{ needs.route.outputs.route }}
          plan: ${{ needs.plan.outputs.plan }}
          approve: ${{ needs.approve.outputs.approve }}
          implement: ${{ needs.implement.outputs.implement }}

  publish:
    needs: [route, implement, validate]
    if: >-
      !cancelled() && contains(needs.route.outputs.jobs, '"publish"')
      && (needs.validate.outputs.outcome == 'success' || needs.route.outputs.pass == 'delegate'
      || needs.route.outputs.pass == 'remember')
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 100
    permissions:
      actions: read
      contents: write
      issues: write
      pull-requests: write
    outputs:
      publish: ${{ steps.publish.outputs.result || steps.publish.outcome }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: publish
        uses: $/actions/publish
        with:
          delegate-token: ${{ secrets.delegate-token }}
          push-token: ${{ secrets.push-token }}
          app-id: ${{ secrets.app-id }}
          app-private-key: ${{ secrets.app-private-key }}
          route: ${{ needs.route.outputs.route }}
          implement: ${{ needs.implement.outputs.implement }}
          validate: ${{ needs.validate.outputs.validate }}

  review:
    needs: [route, publish]
    if: >-
      !cancelled() && contains(needs.route.outputs.jobs, '"review"')
      && (needs.publish.result == 'success' || !contains(needs.route.outputs.jobs, '"publish"'))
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
          publish: ${{ needs.publish.outputs.publish }}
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

  finalize:
    needs: [route, plan, approve, implement, validate, publish, review]
    if: always() && contains(needs.route.outputs.jobs, '"finalize"')
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 180
    permissions:
      actions: write
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: read
    steps:
      # Only the judging of CI failures reads the checkout, and the pass must be ended without it too.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        continue-on-error: true
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      # A cancelled run must still record its spend and let go of the work.
      - id: finalize-pr
        if: always()
        uses: $/actions/finalize-pr
        with:
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          push-token: ${{ secrets.push-token }}
          app-id: ${{ secrets.app-id }}
          app-private-key: ${{ secrets.app-private-key }}
          route: ${{ needs.route.outputs.route }}
          delegate-token: ${{ secrets.delegate-token }}
          upstream-token: ${{ secrets.upstream-token }}
          classify: ${{ needs.plan.outputs.classify || needs.plan.result }}
          plan: ${{ needs.plan.outputs.plan || needs.plan.result }}
          retro: ${{ needs.plan.outputs.retro || needs.plan.result }}
          approve: ${{ needs.approve.outputs.approve }}
          implement: ${{ needs.implement.outputs.implement || needs.implement.result }}
          validate: ${{ needs.validate.outputs.validate }}
          publish: ${{ needs.publish.outputs.publish }}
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
      issues: write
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

  # A dispatch with `doctor` runs these two in place of a pass. One has the secrets, and the other the repository's code.
  doctor:
    if: github.event_name == 'workflow_dispatch' && github.event.inputs.doctor == 'true'
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 80
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: $/actions/doctor
        with:
          only: settings
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model-keys: ${{ secrets.model-keys }}
          push-token: ${{ secrets.push-token }}
          app-id: ${{ secrets.app-id }}
          app-private-key: ${{ secrets.app-private-key }}

  doctor-checks:
    if: github.event_name == 'workflow_dispatch' && github.event.inputs.doctor == 'true'
    runs-on: ${{ inputs.code-runs-on || inputs.runs-on }}
    timeout-minutes: 350
    cache-mode: read
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: setup
        if: hashFiles('.github/actions/fix-issue-setup/action.y*ml') != ''
        uses: ./.github/actions/fix-issue-setup
        continue-on-error: true
      - uses: $/actions/doctor
        with:
          only: checks
          setup-env: ${{ secrets.setup-env }}
          setup-outcome: ${{ steps.setup.outcome }}
