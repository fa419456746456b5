"""Stands in for a debugger: it answers MI commands as a transcript from --debugger-log did.

An answer belongs to a command, to how often the program has run before it, and to what was selected.
"""

import re
import sys


class Position:
    def __init__(self):
        self.runs = 0
        self.thread = None
        self.frame = None

    def keys(self, command):
        if command.startswith("-exec-"):
            self.runs += 1
        elif command.startswith(("-thread-select", "-cuda-focus-switch")):
            self.thread, self.frame = command, None
        elif command.startswith("-stack-select-frame") and not command.endswith(" 0"):
            self.frame = command
        elif command.startswith("-stack-select-frame"):
            self.frame = None
        return [(self.runs, self.thread, self.frame, command), (self.runs, command)]


def read_answers(path):
    answers, position, lines = {}, Position(), []
    with open(path) as transcript:
        for line in transcript.read().splitlines():
            if not line.startswith("> "):
                lines.append(line.lstrip("0123456789"))
                continue
            lines = []
            for key in position.keys(line[2:].lstrip("0123456789")):
                answers.setdefault(key, []).append(lines)
    return answers


def main():
    answers, position = read_answers(sys.argv[1]), Position()
    for line in sys.stdin:
        token, command = re.match(r"(\d*)(.*)", line).groups()
        known = next((answers[key] for key in position.keys(command) if key in answers), None)
        if known:
            lines = known.pop(0) if len(known) > 1 else known[0]
        elif command.startswith(("-gdb-set", "-inferior-tty-set", "-stack-select-frame")):
            lines = ["^done"]
        else:
            lines = [f'^error,msg="The transcript lacks {command.split()[0]}"']
        for answer in lines:
            print(token + answer if answer.startswith("^") else answer, flush=True)


main()
