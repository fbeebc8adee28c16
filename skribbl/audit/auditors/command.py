"""Any program that reads a prompt on stdin and prints the answer."""

import shlex
from pathlib import Path

from skribbl.audit.auditors.base import Auditor, Deadline, Reply, Schema
from skribbl.audit.auditors.process import find_program, run_program
from skribbl.config import Config, config_path
from skribbl.errors import SkribblError


class Command(Auditor):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        if not self.settings.command:
            raise SkribblError(f"{config_path()}: audit.command is missing")
        program, *arguments = self.settings.command
        self._command = [find_program(program), *arguments]
        self.title = Path(program).name
        self.recipient = f"The command {shlex.join(self._command)}"

    def ask(self, prompt: str, schema: Schema, deadline: Deadline) -> Reply:
        """The prompt describes the answer's shape too, so the schema is not passed on."""
        finished = run_program(self._command, deadline, prompt)
        if finished.code:
            return Reply(failure=self.failure(finished.complaint))
        return Reply(finished.stdout)
