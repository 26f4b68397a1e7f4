name: Warpsight
description: Annotates what a change makes slow or wrong in CUDA kernels, without a GPU
branding:
  icon: cpu
  color: green

inputs:
  arguments:
    description: Paths and further flags for `warpsight check`, quoted as in a shell
    default: ""
  since:
    description: Report only what is new since the merge base with this ref; empty reports everything
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  fail-on:
    description: The mildest finding that fails the step, of error, warning and never
    default: error
  shard:
    description: I/N, to analyse one share and write only its report, for a later step to merge
    default: ""
  merge:
    description: A folder of shards' reports, to merge in place of a check
    default: ""
  program:
    description: An installed warpsight; by default it is built from this action's source, and cached
    default: ""

outputs:
  reports:
    description: A folder with warpsight.sarif and warpsight.html, or with a shard's report
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.program == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find analyzers cmake docs/rules protocol server CMake* -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "digest=${digest%% *}" >>"$GITHUB_OUTPUT"
    - id: cache
      if: inputs.program == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/warpsight-program
        key: warpsight-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: docker build --target program --output "$RUNNER_TEMP/warpsight-program" "$GITHUB_ACTION_PATH"
    # Saved at once, since a cache is otherwise kept only if the check passes.
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/warpsight-program
        key: warpsight-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - id: check
      shell: bash
      env:
        PROGRAM: ${{ inputs.program || format('{0}/warpsight-program/warpsight', runner.temp) }}
        ARGUMENTS: ${{ inputs.arguments }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
      run: bash "$GITHUB_ACTION_PATH/packaging/github-step"
