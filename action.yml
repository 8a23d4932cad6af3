name: irweigh guard
description: Weighs a pull request and its base, and fails when something takes more memory.

inputs:
  build:
    description: The shell command that builds what irweigh.toml names. It runs on both commits.
    default: >-
      if [ -f Cargo.toml ]; then
      CARGO_PROFILE_RELEASE_DEBUG=true CARGO_PROFILE_RELEASE_STRIP=none cargo build --release; fi
  working-directory:
    description: The folder that has irweigh.toml.
    default: .
  base:
    description: >-
      The commit to compare with. By default, a pull request is compared with the branch that it
      would be merged into, and a push with the commit before that push.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request. The job's summary is always written.
    default: "true"

runs:
  using: composite
  steps:
    - id: prepare
      name: Prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/prepare"'

    - name: Check out
      if: steps.prepare.outputs.has-checkout != 'true'
      uses: actions/checkout@v7
      with:
        fetch-depth: 2
        submodules: recursive

    # actions/cache itself saves only when the job passes, so its two halves are used.
    - id: cache
      name: Restore irweigh
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.root }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Install irweigh
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        INSTALL_ROOT: ${{ steps.prepare.outputs.root }}
      run: '"$GITHUB_ACTION_PATH/action/install"'

    - name: Save irweigh
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.root }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Weigh the base and the head
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BUILD: ${{ inputs.build }}
        BASE: ${{ inputs.base }}
        FINDINGS: ${{ steps.prepare.outputs.findings }}
      run: '"$GITHUB_ACTION_PATH/action/weigh"'

    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.prepare.outputs.findings != '' }}
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        FINDINGS: ${{ steps.prepare.outputs.findings }}
        TOPIC: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/comment"'
