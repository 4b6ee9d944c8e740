"""The command line: parse, call one use case, render."""

import sys

# uv installs without compiling, and containers often forbid bytecode. Each hook would then compile
# this package again. The commands that we start still get the user's setting.
sys.dont_write_bytecode = False
