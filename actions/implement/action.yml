name: fix-issue implement
description: Implements the approved plan in the sandbox. It needs a checkout.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  route:
    description: The `result` output of `route`.
  plan:
    description: The `result` output of `plan`. Empty if that action did not run in this pass.
  approve:
    description: The `result` output of `approve`. Empty if that action did not run in this pass.
  setup-env:
    description: Optional `NAME=value` lines that only the configured `setup` commands receive.
  github-token:
    description: Needs contents and actions read. Grant no write access.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.
  asked:
    description: "`true` if a question ends the pass. Then run only `finalize-pr`."
  head:
    description: The last commit.

runs:
  using: node24
  main: index.js
