name: fix-issue retro
description: Makes up to three proposals for `finalize-pr` to file. It needs a checkout.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  route:
    description: The `result` output of `route`. Its `pass` must be `retro`.
  github-token:
    description: Needs contents and issues read.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.
  proposals:
    description: The number of proposals.

runs:
  using: node24
  main: index.js
