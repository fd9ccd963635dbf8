name: fix-issue ask
description: Answers `/fix-issue ask`. It needs a checkout.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  route:
    description: The `result` output of `route`. Its `pass` must be `ask`.
  github-token:
    description: Needs contents read; issues and pull-requests write.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.

runs:
  using: node24
  main: index.js
