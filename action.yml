name: ledgergate
description: >-
  Judge the commits of a pull request, a merge queue or a push as ledgergate's push gate does, and write a report to
  the job's summary. Check out with fetch-depth 0.
inputs:
  protected:
    description: >-
      Patterns of protected branches, separated by spaces. The default branch, tags and the branches that
      .ledgergate.yaml protects always are. A branch that is protected here does not vouch for work on any other.
    default: main master
  run:
    description: >-
      With `true`, the base's checks and the proof are run again at the tip. That runs the pull request's code, so use
      it on `pull_request`, `merge_group` or `push`, in a job that has no secrets and only reads. Install the project's
      dependencies first.
    default: "false"
runs:
  using: composite
  steps:
    - name: Install ledgergate
      id: install
      shell: bash
      run: |
        # With -I, Python imports nothing from the project under review.
        # On Windows, python3 may be missing, or may only open the Store.
        for python in python3 python ''; do
          [ -n "$python" ] || { echo "::error::ledgergate needs Python 3.10 or later; add actions/setup-python"; exit 1; }
          if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then break; fi
        done
        "$python" -I -m venv "$RUNNER_TEMP/ledgergate"
        programs=$RUNNER_TEMP/ledgergate/bin
        [ -d "$programs" ] || programs=$RUNNER_TEMP/ledgergate/Scripts
        "$programs/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        printf 'program=%s\n' "$programs/ledgergate" >> "$GITHUB_OUTPUT"
    - name: Check the commits
      shell: bash
      env:
        LEDGERGATE: ${{ steps.install.outputs.program }}
        REPORT: ${{ runner.temp }}/ledgergate-report.md
        PROTECTED: ${{ inputs.protected }}
        RUN: ${{ inputs.run }}
        EVENT: ${{ github.event_name }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        BASE_REF: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        QUEUED_ON: ${{ github.event.merge_group.base_sha }}
        REF: ${{ github.ref }}
        BEFORE: ${{ github.event.before }}
        AFTER: ${{ github.event.pull_request.head.sha || github.sha }}
      run: |
        set -f
        case ${RUN:-false},$EVENT in
          false,*) run= ;;
          true,pull_request | true,merge_group | true,push | true,) run=--run ;;
          true,*) echo "::error::On $EVENT, a pull request's code would run with the repository's secrets. Leave out run."; exit 1 ;;
          *) echo "::error::The input run must be true or false."; exit 1 ;;
        esac
        target=${BASE_REF:-$REF}
        target=${target#refs/heads/}
        protected=
        for pattern in $PROTECTED "$DEFAULT_BRANCH" 'refs/tags/*'; do
          case $target in $pattern) protected=--protected ;; esac
        done
        # This is how git tells a clone of the default branch. A checkout for CI lacks it.
        git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH"
        if [ -n "$QUEUED_ON" ]; then
          base=$QUEUED_ON # What is ahead in the queue has a run of its own, and lands first.
        elif [ -n "$BASE_REF" ]; then
          base=origin/$target
        elif git cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
          base=$BEFORE
        elif [ -z "${BEFORE//0/}" ]; then
          base=origin/$DEFAULT_BRANCH
          [ "$target" != "$DEFAULT_BRANCH" ] || base=0000000 # The default branch's first push: all of it is new.
        elif git fetch --quiet origin "$BEFORE"; then
          base=$BEFORE # A forced push took it off the branch, and the forge still has it.
        elif [ "$target" != "$DEFAULT_BRANCH" ] && git cat-file -e "origin/$DEFAULT_BRANCH:.ledgergate.yaml"; then
          base=origin/$DEFAULT_BRANCH
        else
          echo "::error::A forced push replaced $BEFORE, whose config would judge it, and that commit is gone." \
            "Push it to a branch of its own, and run this job again."
          exit 1
        fi
        range=(--range "$base..$AFTER" --to "$target")
        # The report comes first and can't fail the step, so that the check alone gives the result.
        if "$LEDGERGATE" report "${range[@]}" $protected > "$REPORT"; then
          cat "$REPORT" >> "$GITHUB_STEP_SUMMARY" || echo "ledgergate: the job's summary could not be written" >&2
        else
          echo "ledgergate: there is no report" >&2
          rm -f "$REPORT" || true
        fi
        status=0
        "$LEDGERGATE" check "${range[@]}" ${protected:---as-configured} $run --format github || status=$?
        if [ -n "$run" ] && [ $status != 0 ]; then
          # The report tells only what the ledgers recorded.
          words="> **With the checks run again in CI, this is refused.** The job's log says why. Below is what was recorded."
          for file in "$REPORT" "$GITHUB_STEP_SUMMARY"; do
            recorded=$(cat "$file" 2>/dev/null) || true
            printf '%s\n\n%s\n' "$words" "$recorded" > "$file" || true
          done
        fi
        exit $status
