name: ledgergate
description: Judge the commits of a pull request or a push as ledgergate's push gate does. Check out with fetch-depth 0.
inputs:
  protected:
    description: Patterns of protected branches, separated by spaces. The default branch and tags always are.
    default: main master
runs:
  using: composite
  steps:
    - name: Install ledgergate
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/ledgergate"
        "$RUNNER_TEMP/ledgergate/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the commits
      shell: bash
      env:
        LEDGERGATE: ${{ runner.temp }}/ledgergate/bin/ledgergate
        PROTECTED: ${{ inputs.protected }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        BASE_REF: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        REF: ${{ github.ref }}
        BEFORE: ${{ github.event.before }}
        AFTER: ${{ github.event.pull_request.head.sha || github.sha }}
      run: |
        set -f
        target=${BASE_REF:-$REF}
        target=${target#refs/heads/}
        protected=
        for pattern in $PROTECTED "$DEFAULT_BRANCH" 'refs/tags/*'; do
          case $target in $pattern) protected=--protected ;; esac
        done
        if [ -n "$BASE_REF" ]; then
          base=origin/$target
        elif git cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
          base=$BEFORE
        elif [ "$target" != "$DEFAULT_BRANCH" ]; then
          base=origin/$DEFAULT_BRANCH
        else
          base=0000000 # The default branch's first or forced push: all of it is new.
        fi
        "$LEDGERGATE" check --range "$base..$AFTER" $protected --to "$target" --format github
