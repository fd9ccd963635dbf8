name: fix-issue plan
description: Writes a plan, and posts it if `route` is given. It needs a checkout.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  route:
    description: The `result` output of `route`. Leave it out to use this action on its own.
  classify:
    description: The `result` output of `classify`.
  issue:
    description: "Without `route`: the issue's number, if not the event's."
  github-token:
    description: Needs contents read. With `route`, add issues write; actions and pull-requests read.
    default: ${{ github.token }}

outputs:
  result:
    description: Opaque data for later actions.
  asked:
    description: "`true` if a question ends the pass. Then run only `finalize-pr`."
  markdown:
    description: The plan's text.
  digest:
    description: The SHA-256 that an approval is tied to.

runs:
  using: node24
  main: index.js
