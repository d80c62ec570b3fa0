# To use this in your project, copy it and change the two "Install" steps.
name: Mutation testing

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: mutation-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  PYTHON: "3.12"
  FAIL_UNDER: "80"

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --since compares with the base branch
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON }}
      - name: Install the project, its test dependencies and Mutator
        run: python -m pip install --editable ".[test]"
      - uses: actions/cache@v5
        with:
          path: mutator-report/mutator-cache.sqlite
          # A key is never overwritten, so each run saves a new one and starts from the latest.
          key: mutator-${{ matrix.shard }}-of-${{ strategy.job-total }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mutator-${{ matrix.shard }}-of-${{ strategy.job-total }}-
      - name: Run this shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          # A pull request is checked out as a merge into its first parent. On a push, every mutant runs.
          SINCE: ${{ github.event_name == 'pull_request' && 'HEAD^1' || '' }}
        # Statuses 1 and 3 come with a matrix, and the merged one gives them again.
        run: |
          status=0
          rm -f mutator-report/matrix.json
          mutator run --shard "$SHARD" --max-time 3000 ${SINCE:+--since "$SINCE"} || status=$?
          [[ $status == [013] && -f mutator-report/matrix.json ]]
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: mutator-report/matrix.json
          overwrite: true
          retention-days: 1

  report:
    needs: shard
    if: ${{ !cancelled() }} # a skipped job would count as passed; `merge` names what is missing
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      merged: ${{ steps.summary.outcome == 'success' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON }}
      - name: Install Mutator
        run: python -m pip install .
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - name: Merge, annotate the survivors and check the gates
        run: >-
          mutator merge shards/* --fail-under "$FAIL_UNDER"
          --format markdown --format sarif --format github
      - name: Write the job summary
        id: summary
        if: ${{ !cancelled() && hashFiles('mutator-report/report.md') != '' }}
        run: cat mutator-report/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && steps.summary.outcome == 'success' }}
        with:
          name: mutator-report
          path: |
            mutator-report/matrix.json
            mutator-report/report.html
            mutator-report/mutator.sarif
          overwrite: true

  # The only job that may write, and it runs none of the project's code. It leaves out pull
  # requests, where the mutants that --since skips would seem fixed.
  code-scanning:
    needs: report
    if: ${{ !cancelled() && github.event_name == 'push' && needs.report.outputs.merged == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: mutator-report
          path: mutator-report
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: mutator-report/mutator.sarif
          category: mutator
