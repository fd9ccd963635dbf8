name: fix-issue approve
description: Succeeds only if a maintainer has approved this exact plan.

inputs:
  route:
    description: The `result` output of `route`.
  github-token:
    description: Needs issues write and actions read.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.
  approver:
    description: Who approved.
  delegated:
    description: "`true` if the plan goes to Copilot. Then run only `finalize-pr`."

runs:
  using: node24
  main: index.js
