name: fix-issue validate
description: Runs the checks and the proof in the sandbox, or on its own proves a pull request's fix. It needs a checkout.

inputs:
  route:
    description: The `result` output of `route`. Leave it out to use this action on its own.
  plan:
    description: The `result` output of `plan`. Empty if that action did not run in this pass.
  approve:
    description: The `result` output of `approve`. Empty if that action did not run in this pass.
  implement:
    description: The `result` output of `implement`. Empty if that action did not run in this pass.
  setup-env:
    description: Optional `NAME=value` lines that only the configured `setup` commands receive.
  pull-request:
    description: "Without `route`: the pull request's number, if not the event's."
  test:
    description: "Without `route`: the test command."
  test-files:
    description: "Without `route`: globs for the test files, one per line."
  red:
    description: "Without `route`: a branch or full commit id with the test but not the fix."
  symptom:
    description: "Without `route`: text that only the failing run prints."
  github-token:
    description: Needs contents and actions read, or contents and pull-requests read without `route`. Grant no write access.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.
  passed:
    description: "`true` or `false`."
  proof:
    description: "For a bug: `proven`, `refused` (the test proves nothing) or `not-proven` (there is no test)."
  untested:
    description: The first 200 hunks that no test notices, as a JSON list of `{ file, line }`.
  digest:
    description: A summary of the results, up to 4 KB.

runs:
  using: node24
  main: index.js
