#!/bin/sh
# Adopts the command in a copy of core_arch 1.95, as docs/adopting.md says. Usage: adoption.sh COMMAND
# It starts in that copy, and leaves what each step printed in the folder `log`.
set -eu
program=$1
mkdir log

# step NAME STATUS ARGUMENT...: runs the command, which must exit with STATUS.
step() {
    log=log/$1 expected=$2 status=0
    shift 2
    "$program" "$@" --rustc-version 1.95 --oracle tables >"$log" 2>&1 || status=$?
    [ "$status" = "$expected" ] || fail "exit status $status"
}
says() { grep -qF -- "$1" "$log" || fail "no \`$1\`"; }
lacks() { ! grep -qF -- "$1" "$log" || fail "\`$1\`"; }
fail() {
    tail -n 30 "$log" >&2
    echo "$log has $1" >&2
    exit 1
}

step first 1 check --llvm 22
says 'this file is generated'
sed -n '/^count  /,$p' "$log" >log/table
lines=$(wc -l <log/table)
[ "$lines" -gt 5 ] && [ "$lines" -lt 24 ] || fail "a closing table of $lines lines"

step baseline 0 check --llvm 22 --write-baseline intrinsics.json

# The hexagon files are generated too, and have no header that says so.
echo 'src/hexagon/v*.rs linguist-generated' >.gitattributes
generated=$(cksum src/*/neon/generated.rs)
step fix 0 check --llvm 22 --fix --skip-generated --baseline intrinsics.json
says 'Fixed src/x86/sse.rs'
says 'no longer applies'
[ "$(cksum src/*/neon/generated.rs)" = "$generated" ] || fail "an edit of a generated file"
step rewrite 0 check --llvm 22 --write-baseline intrinsics.json

# Lines that only move stay accepted, so the new fault is all that CI reports.
{
    printf '\n\n'
    cat src/s390x/vector.rs
    echo 'unsafe extern "C" { #[link_name = "llvm.sqrt.f32"] fn new(x: i32) -> f32; }'
} >log/vector.rs
cp log/vector.rs src/s390x/vector.rs
step ci 1 check --llvm 22 -D warnings --baseline intrinsics.json --message-format github
says '::error file=src/s390x/vector.rs,'
says ' 1 error, 0 warnings'
lacks 'no longer applies'

step upgrade 0 diff 22 23 .
says '(1 breaking, '
head -n 1 "$log" | grep -qF -- '-> unknown_intrinsic' || fail "no break at its top"
