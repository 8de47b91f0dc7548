# Copy this file to .github/workflows/ and set the two values under env.
name: aqebench

on:
  push:
    branches: [main]
  pull_request:

env:
  # Your suite file. Empty runs the built-in suite, which is for aqebench's own repository.
  SUITE: ""
  # The GitHub repository (OWNER/NAME) to build aqebench from. Empty builds it from this one.
  SOURCE: ""

permissions:
  contents: read

jobs:
  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - &checkout
        uses: actions/checkout@v4
      - &source
        if: env.SOURCE != ''
        uses: actions/checkout@v4
        with:
          repository: ${{ env.SOURCE }}
          path: .aqebench/source
          persist-credentials: false
      - &go
        uses: actions/setup-go@v5
        with:
          go-version-file: ${{ env.SOURCE && '.aqebench/source' || '.' }}/go.mod
          cache-dependency-path: ${{ env.SOURCE && '.aqebench/source' || '.' }}/go.sum
      - &data
        uses: actions/cache@v4
        with:
          path: ~/.cache/aqebench
          key: aqebench-data-${{ hashFiles('**/tpch/*.go', '**/skewgen/*.go') }}
      - &install
        name: Install aqebench
        working-directory: ${{ env.SOURCE && '.aqebench/source' || '.' }}
        run: go install -trimpath ./cmd/aqebench
      - name: Record this commit in the results branch
        run: aqebench ci record --suite "$SUITE" --report aqebench-report.html
      - &report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: aqebench-report
          path: aqebench-report.html
          if-no-files-found: ignore

  compare:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - *checkout
      - *source
      - *go
      - *data
      - *install
      - name: Compare with the merge base
        shell: bash # with pipefail
        run: aqebench ci compare --suite "$SUITE" --base "$GITHUB_BASE_REF" --report aqebench-report.html | tee -a "$GITHUB_STEP_SUMMARY"
      - *report
