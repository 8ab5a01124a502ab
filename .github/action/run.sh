#!/usr/bin/env bash
# Runs each of $STEPS on $MOD, and turns its JSON report into GitHub's annotations.
set -euo pipefail

# Writes the report to $2.
run_step() {
    case $1 in
    build) pegasus build -o "$REPORTS/progs.dat" --message-format json -- "$MOD" >"$2" ;;
    test) pegasus test --junit "$REPORTS/junit.xml" --json "$2" -- "$MOD" ;;
    check) pegasus check --out "$REPORTS/replays" --html "$REPORTS/check.html" --json "$2" -- "$MOD" ;;
    *) echo "the steps are build, test and check" && false ;;
    esac
}

list=$(find "$MOD" -maxdepth 2 -iname progs.src -print -quit)
status=0
mkdir -p "$REPORTS"
for step in $STEPS; do
    report="$REPORTS/$step.json"
    : >"$report"
    # What a mod prints must not be taken for commands to the runner.
    token=$(openssl rand -hex 16)
    echo "::stop-commands::$token"
    run_step "$step" "$report" 2>&1 || status=1
    echo "::$token::"
    jq --raw-output --arg source "$(dirname "$list")" --from-file "$(dirname "$0")/annotations.jq" "$report"
done
exit $status
