# Weighs a pull request and its base with one toolchain, and keeps one comment up to date.
# Copy it to .github/workflows/, and set the repository variable IRWEIGH_GIT to the URL that you
# got irweigh from. Your irweigh.toml says what is weighed.
name: memory
on: [pull_request]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: memory-${{ github.event.pull_request.number }}
  cancel-in-progress: true
env:
  # It overrides a rust-toolchain.toml on either side.
  RUSTUP_TOOLCHAIN: 1.95.0
jobs:
  guard:
    runs-on: ubuntu-latest
    steps:
      # GitHub checks out the pull request merged into its base, which is the first parent.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Install irweigh
        env:
          IRWEIGH_GIT: ${{ vars.IRWEIGH_GIT }}
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          cargo install --locked --git "$IRWEIGH_GIT" irweigh
      - name: Weigh the base
        run: |
          git checkout --quiet HEAD^1
          cargo build --release
          GITHUB_STEP_SUMMARY='' irweigh guard --bless --baseline "$RUNNER_TEMP/base.toml"
      - name: Weigh the pull request
        run: |
          git checkout --quiet --force "$GITHUB_SHA"
          cargo build --release
          irweigh guard --against "$RUNNER_TEMP/base.toml" --markdown >"$RUNNER_TEMP/comment.md"
      # A fork's token cannot comment. Its findings are on the job's summary page.
      - name: Post or update the comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          comment=$RUNNER_TEMP/comment.md
          [ -s "$comment" ] || echo '### irweigh guard did not finish: see the log' >"$comment"
          issues=repos/$GITHUB_REPOSITORY/issues
          ours='.user.login == "github-actions[bot]" and (.body | startswith("### irweigh guard"))'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq ".[] | select($ours) | .id" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$comment"
          else
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$comment"
          fi
