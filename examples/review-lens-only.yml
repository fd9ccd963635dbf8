# Runs the reviewers without the judge. Their unverified findings appear as annotations and in the job summary.
name: review

on: pull_request

jobs:
  review:
    runs-on: ubuntu-24.04
    cache-mode: read
    permissions: { contents: read, pull-requests: read }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/fix-issue/actions/review-lens@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
