# Runs each lens in its own job and model, then one judge. The check fails on a must-fix finding, or if a lens is missing.
name: review

# In a merge queue the jobs are skipped, which passes a required check. The pull request has passed it already.
on: [pull_request, merge_group]

concurrency:
  group: review-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

env:
  # The judge expects each of these, and they share the budget. List your custom lenses too.
  LENSES: correctness, security, scope

jobs:
  lens:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    cache-mode: read
    permissions: { contents: read, issues: read, pull-requests: read }
    strategy:
      fail-fast: false
      matrix:
        include:
          - { lens: correctness, model: claude-opus-5-6 }
          - { lens: security, model: claude-opus-5-5 }
          - { lens: scope, model: claude-sonnet-5 }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/fix-issue/actions/review-lens@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
          lenses: ${{ env.LENSES }}
          lens: ${{ matrix.lens }}
          model: ${{ matrix.model }}

  judge:
    needs: lens
    # A skipped job counts as a passed check, so this one runs even when a lens has failed.
    if: ${{ !cancelled() && github.event_name == 'pull_request' }}
    runs-on: ubuntu-24.04
    cache-mode: read
    permissions: { actions: read, contents: read, issues: read, pull-requests: read }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/fix-issue/actions/triage@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
          from-matrix: true
          lenses: ${{ env.LENSES }}
          fail-on: must-fix
