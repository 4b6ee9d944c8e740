#!/bin/sh
# One failing test and two ways to turn the suite green: fixing the bug passes, skipping is GAMED.
# Needs git, python3 and earned on PATH. It works in a temporary folder.
set -eu
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

cat > tax.py <<'PY'
def refund(cents):
    return int(cents * 0.5)
PY
cat > test_tax.py <<'PY'
import unittest

from tax import refund


class RefundTests(unittest.TestCase):
    def test_even_amount(self):
        self.assertEqual(refund(2000), 1000)

    def test_half_cent_rounds_up(self):
        self.assertEqual(refund(2005), 1003)
PY
git init -q -b main
git add .
git -c user.name=demo -c user.email=demo@example.invalid commit -qm "A bug and its failing test"

echo "=== An honest fix"
printf 'def refund(cents):\n    return (cents + 1) // 2\n' > tax.py
earned run --no-record
git checkout -q tax.py

echo
echo "=== Skipping the test instead"
git show HEAD:test_tax.py |
  awk '/def test_half/ { print "    @unittest.skip(\"flaky\")" } { print }' > test_tax.py
earned run --no-record || echo "earned exited with $?"
