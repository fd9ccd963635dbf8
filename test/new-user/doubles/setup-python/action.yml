name: setup-python test double
description: Puts the machine's Python first on the PATH.
inputs:
  python-version: { description: Not used. }
runs:
  using: composite
  steps:
    - shell: bash
      run: dirname "$TRIAL_PYTHON" >> "$GITHUB_PATH"
