name: fix-issue classify
description: Gives an issue a type and a title. In an `intake` pass it triages the issue, and needs a checkout.

inputs:
  anthropic-api-key:
    description: An Anthropic API key.
  openai-api-key:
    description: An OpenAI API key. With both keys, Claude implements and OpenAI's models review.
  model-keys:
    description: API keys for other providers, as `NAME=key` lines.
  route:
    description: The `result` output of `route`. Leave it out to use this action on its own.
  issue:
    description: "Without `route`: the issue's number, if not the event's."
  github-token:
    description: Needs contents and issues read. An `intake` pass adds issues write and pull-requests read.
    default: ${{ github.token }}
  upstream-token:
    description: An optional token that can open issues in `triage.upstream` and `retro.repositories`.

outputs:
  result:
    description: Opaque data for later actions.
  type:
    description: bug, feature, docs, performance or chore.
  triage:
    description: "After a triage: duplicate, blocked, needs-info, feature, triaged or ready-to-code."
  title:
    description: A one-line title.
  evidence:
    description: The issue's text that decided the type.

runs:
  using: node24
  main: index.js
