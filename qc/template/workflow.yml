name: pegasus

on: [push, pull_request]

permissions:
  contents: read

jobs:
  mod:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/pegasus@VERSION
        with:
          mod: "."
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: pegasus-reports
          path: pegasus-reports
