name: forge
description: Shows where a pull request goes beyond its task.
inputs:
  fail-at:
    description: >-
      `warn` fails the job on any finding, `block` on a blocking one, and both on a change that
      could not be examined. If empty, only a blocking finding fails it.
    default: ""
  comment:
    description: Whether to keep one comment on the pull request up to date.
    default: "true"
  reviewer:
    description: >-
      A model that judges the change, as for `forge lean --reviewer`. An earlier step has to install
      it, and this step's `env` has to give it its key. If empty, no model is asked.
    default: ""
  token:
    description: Reads the history and the linked issue, and writes the comment.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    # The job's later steps keep their own Python. Ours then finds its libpython only through
    # LD_LIBRARY_PATH, on any runner whose tool cache is not in /opt/hostedtoolcache.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    # -I keeps a pull request's own venv.py or pip.py from being imported.
    - name: Install forge
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/forge"
        "$RUNNER_TEMP/forge/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    # The title and the description are read from the event's file, and never pass through a shell.
    - name: Check the pull request
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_FAIL_AT: ${{ inputs.fail-at }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_REVIEWER: ${{ inputs.reviewer }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$RUNNER_TEMP/forge/bin/python" -E "$GITHUB_ACTION_PATH/action/check_pull_request.py"
