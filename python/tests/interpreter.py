"""Runs a program in a fresh interpreter."""

import os
import subprocess
import sys
import textwrap


def run(program, **variables):
    # Without -P, the source tree in the working folder would hide the installed package.
    command = [sys.executable, "-P", "-W", "always::RuntimeWarning", "-c", textwrap.dedent(program)]
    done = subprocess.run(
        command,
        env=os.environ | variables,
        check=False,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done
