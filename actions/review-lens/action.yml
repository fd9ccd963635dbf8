name: fix-issue review-lens
description: Reviews a pull request through several lenses, with read-only tools. It needs a checkout.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  route:
    description: The `result` output of `route`. Leave it out to use this action on its own.
  publish:
    description: The `result` output of `publish`. Empty if that action did not run in this pass.
  pull-request:
    description: "Without `route`: the pull request's number, if not the event's."
  lenses:
    description: "Without `route`: all lenses of this review, comma-separated, instead of the configured and custom ones."
  lens:
    description: "Without `route`, in a matrix: this job's lens, uploaded for `from-matrix`."
  model:
    description: "Without `route`: overrides the reviewer's model."
  effort:
    description: "Without `route`: low, medium, high, xhigh or max."
  hold-findings:
    description: "With `route`, in a public repository: `true` hides findings until `triage`, in the same job, has checked them for vulnerabilities."
  github-token:
    description: Needs contents read, plus pull-requests read without `route`, and issues read for the scope lens.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.
  complete:
    description: "`true` if every lens finished."
  findings:
    description: The number of findings to judge.

runs:
  using: node24
  main: index.js
