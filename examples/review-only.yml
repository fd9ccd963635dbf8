# Runs only the reviewers and the judge. Findings appear as annotations and in the job summary.
name: review

# In a merge queue the job is skipped, which passes a required check. The pull request has passed it already.
on: [pull_request, merge_group]

jobs:
  review:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    cache-mode: read
    permissions: { contents: read, issues: read, pull-requests: read }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: lenses
        uses: OWNER/fix-issue/actions/review-lens@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
      # Its `sarif-file` and `json-file` outputs are paths, for later steps.
      - id: judge
        uses: OWNER/fix-issue/actions/triage@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          # openai-api-key: ${{ secrets.OPENAI_API_KEY }} # instead, or as well to have OpenAI review
          review-lens: ${{ steps.lenses.outputs.result }}
          fail-on: none # `must-fix` makes the job fail on a must-fix finding.
