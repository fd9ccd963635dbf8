name: fix-issue doctor
description: Finds problems with the setup. It needs a checkout of the default branch.

inputs:
  only:
    description: "`settings` tests the workflow, repository, tokens and models. `checks` tests the sandbox, setup and checks; give it no write token, and no secret but `setup-env`."
    required: true
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  push-token:
    description: An optional token that pushes, opens the pull request and marks it ready, so that CI starts without approval.
  app-id:
    description: The client ID of a GitHub App to use instead of `push-token`.
  app-private-key:
    description: The private key of that App.
  setup-env:
    description: Optional `NAME=value` lines that only the configured `setup` commands receive.
  setup-outcome:
    description: "For `checks`: the `outcome` of your setup action's step."
  github-token:
    description: Needs contents read, plus actions read for `settings`.
    default: ${{ github.token }}

outputs:
  healthy:
    description: "`true` if nothing is wrong. Otherwise the step fails."

runs:
  using: node24
  main: index.js
