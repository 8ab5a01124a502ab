name: pegasus
description: Build, test and check a Quake mod, with what is found as annotations

inputs:
  mod:
    description: The mod's folder. Its pegasus.toml names the maps, game folders and cvars
    default: .
  steps:
    description: Which of build, test and check to run; test fails on a mod that has no test
    default: build test check
  reports:
    description: The folder for progs.dat, the reports, and the scripts that replay the findings
    default: pegasus-reports

runs:
  using: composite
  steps:
    - name: Install pegasus
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
    - name: Build, test and check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
      env:
        MOD: ${{ inputs.mod }}
        STEPS: ${{ inputs.steps }}
        REPORTS: ${{ inputs.reports }}
