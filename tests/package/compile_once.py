"""compile_once.py FOLDER COMPILER ARGUMENT...: a compiler launcher that keeps objects in FOLDER.

Every way to get the library should hand the compiler the same text, which is slow to compile. So
each call preprocesses with its own flags, and compiles only a text that has not been seen."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

folder, *command = sys.argv[1:]
output = Path(command[command.index("-o") + 1])
subprocess.run(["-E" if word == "-c" else word for word in command] + ["-P"], check=True)
kept = Path(folder) / hashlib.sha256(output.read_bytes()).hexdigest()
if not kept.exists():
    subprocess.run(command, check=True)
    shutil.copy(output, kept)
shutil.copy(kept, output)
