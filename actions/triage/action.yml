name: fix-issue triage
description: "The review's judge: runs the tester, and drops findings that are misquoted, disproved or refuted. It needs a checkout."

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  route:
    description: The `result` output of `route`. Leave it out to use this action on its own.
  review-lens:
    description: The `result` output of `review-lens`.
  pull-request:
    description: "Without `route`: the pull request's number, if not the event's."
  from-matrix:
    description: "Without `route`: takes findings from this run's matrix jobs instead of `review-lens`. Needs actions read."
    default: "false"
  lenses:
    description: "Without `route`: all lenses of this review, comma-separated, instead of the configured and custom ones."
  model:
    description: "Without `route`: overrides the judge's model. No lens may have used it."
  effort:
    description: "Without `route`: low, medium, high, xhigh or max."
  fail-on:
    description: "Fails on an incomplete review, or a finding of at least this weight: must-fix, should-fix or nit."
    default: none
  upload:
    description: Uploads the review as SARIF and JSON artifacts.
    default: "false"
  setup-env:
    description: Optional `NAME=value` lines that only the configured `setup` commands receive.
  github-token:
    description: Needs contents read, plus pull-requests read without `route`, and issues read for the scope lens.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.
  complete:
    description: "`true` if every lens and the judge finished the whole diff."
  review-lens:
    description: "After `hold-findings`: replaces that step's `result` for later jobs."
  clean:
    description: "`true` if the review is complete and nothing blocks the pull request."
  must-fix:
    description: The number of must-fix findings.
  sarif-file:
    description: The path of the SARIF 2.1.0 file.
  json-file:
    description: The path of the JSON file.

runs:
  using: node24
  main: index.js
