name: setup-node test double
description: Keeps the machine's Node, and gives it a place for global packages outside RUNNER_TEMP, as the tool cache is.
inputs:
  node-version: { description: Not used. }
  node-version-file: { description: It must exist. }
  package-manager-cache: { description: Not used. }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FILE: ${{ inputs.node-version-file }}
      run: |
        [ -z "$FILE" ] || test -f "$FILE"
        tools=$(mktemp -d "$TRIAL_FOLDER/node-XXXXXX")
        echo "npm_config_prefix=$tools" >> "$GITHUB_ENV"
        echo "$tools/bin" >> "$GITHUB_PATH"
