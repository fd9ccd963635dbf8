name: fix-issue triage
description: Drops findings that are misquoted or that a working repro disproves, and has a judge try to refute the rest. It needs a checkout.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  model-keys:
    description: Optional. `NAME=key` lines, for the providers whose `key` the configuration names.
  route:
    description: The `result` of `route`. Leave it out to use this action by itself.
  review-lens:
    description: The `result` of `review-lens`.
  pull-request:
    description: "Without `route`: the pull request's number. Default: the event's pull request."
  from-matrix:
    description: "Without `route`: `true` takes the lenses from this run's matrix jobs, in place of `review-lens`. Needs actions read."
    default: "false"
  lenses:
    description: "Without `route`: all the lenses of this review, with commas. One that was not heard from leaves it incomplete."
  model:
    description: "Without `route`: the model that judges, which no lens may have used. Default: the configured judge."
  effort:
    description: "Without `route`: low, medium, high, xhigh or max."
  fail-on:
    description: "`must-fix`, `should-fix` or `nit` fails the step on such a finding or a worse one, and on an incomplete review."
    default: none
  upload:
    description: "`true` also keeps the SARIF and the JSON file as artifacts of the run."
    default: "false"
  setup-env:
    description: Optional. `NAME=value` lines that only the configured set-up gets, such as a private index's token.
  github-token:
    description: Needs contents read, and without `route` pull-requests read. For the scope lens, issues read too.
    default: ${{ github.token }}

outputs:
  result:
    description: For the later actions. Pass it on as it is.
  complete:
    description: "`true` when every lens and the judge finished, on all of the diff."
  review-lens:
    description: Set only if `review-lens` held its findings back. Later jobs take it in place of that step's `result`.
  clean:
    description: "`true` when the review is complete and has no must-fix finding."
  must-fix:
    description: How many must-fix findings there are.
  sarif-file:
    description: The path of the review as SARIF 2.1.0.
  json-file:
    description: The path of the review as JSON.

runs:
  using: node24
  main: index.js
