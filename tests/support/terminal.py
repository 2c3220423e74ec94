"""Types each argument at the prompt of `lagstitch query`, on a real terminal; prints the screen."""
import os
import pty
import sys

PROMPT = b"jx> "

child, terminal = pty.fork()
if not child:
    os.execvpe("lagstitch", ["lagstitch", "query"], os.environ | {"TERM": "xterm"})

for line in [*(argument.replace("\\t", "\t") for argument in sys.argv[1:]), "quit"]:
    screen = b""
    while not screen.endswith(PROMPT):
        screen += os.read(terminal, 4096)
    sys.stdout.buffer.write(screen)
    os.write(terminal, line.encode() + b"\r")
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
