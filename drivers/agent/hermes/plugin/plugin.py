"""Tells deckd what Hermes does. Installed by deckctl setup, which replaces any edit.

Each event goes to a deckhook of its own, which is started and not waited for. A queue would lose
the last reply of `hermes -z`, which exits past every exit handler.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

INSTALLED: dict[str, str] = json.loads("@INSTALLED@")
TEXT_LIMIT = 8 << 10

Fields = dict[str, Any]


def text(value: Any) -> str:
    """Keeps both ends of a long text, and of a list of parts, questions or tasks only the words."""
    if isinstance(value, dict):
        return text(value.get("text") or value.get("question") or value.get("goal"))
    if isinstance(value, list):
        value = "\n".join(map(text, value)).strip()
    if not isinstance(value, str):
        return ""
    half = TEXT_LIMIT // 2
    return value if len(value) <= TEXT_LIMIT else value[:half] + "\n…\n" + value[-half:]


def folder() -> str:
    """Asks Hermes where it can, since each session of a gateway may have a folder of its own."""
    with contextlib.suppress(Exception):
        return os.path.abspath(sys.modules["agent.runtime_cwd"].resolve_agent_cwd())
    with contextlib.suppress(OSError):  # It may have been deleted.
        return os.path.abspath(os.path.expanduser(os.environ.get("TERMINAL_CWD", "")))
    return ""


def send(event: str, session: str, **fields: Any) -> None:
    fields.update(event=event, session=session, at=time.time_ns() // 1000, pid=os.getpid())
    # Unlike a pipe, a file never makes the writer wait. Without the program, there is nobody to tell.
    with contextlib.suppress(OSError), tempfile.TemporaryFile() as payload:
        payload.write(json.dumps(fields).encode())
        payload.seek(0)
        hook = subprocess.Popen(
            [INSTALLED["hook"], "hermes", "--state", INSTALLED["state"]],
            stdin=payload, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True,
        )
        threading.Thread(target=hook.wait, daemon=True).start()


@dataclass
class Turn:
    id: Any
    owner: str  # the session that runs it
    session: str  # the one on the board, which for a subagent is another
    cwd: str
    reply: str = ""
    failure_told: bool = False

    def send(self, event: str, **fields: Any) -> None:
        send(event, self.session, cwd=self.cwd, subagent=self.owner if self.owner != self.session else "", **fields)


class Observer:
    """Has a method for each of Hermes's hooks. Those come from many threads."""

    def __init__(self) -> None:
        self.turns: dict[str, Turn] = {}  # by owner
        self.parents: dict[str, str] = {}
        self.shown: set[str] = set()
        self.first_ids: dict[str, str] = {}  # by the id that compression gave

    def owner(self, session: str) -> str:
        return self.first_ids.get(session, session)

    def turn(self, hook: Fields) -> Turn | None:
        """Goes by the turn's id where there is one. Compression changes a session's id within a turn,
        and a background review uses tools under the session's id after the turn has ended."""
        if hook.get("turn_id"):
            return next((turn for turn in list(self.turns.values()) if turn.id == hook["turn_id"]), None)
        return self.turns.get(self.owner(hook.get("session_id") or hook.get("session_key") or ""))

    def pre_llm_call(self, hook: Fields) -> None:
        if hook["session_id"] == hook.get("parent_session_id"):  # A background review borrows its parent's id.
            return
        owner = self.owner(hook["session_id"])
        turn = self.turns[owner] = Turn(hook.get("turn_id"), owner, self.parents.get(owner, owner), folder())
        if owner and turn.session == owner:
            self.shown.add(owner)
            turn.send("prompt", text=text(hook.get("user_message")), model=text(hook.get("model")))

    def post_llm_call(self, hook: Fields) -> None:
        if turn := self.turn(hook):
            turn.reply = text(hook.get("assistant_response"))

    def api_request_error(self, hook: Fields) -> None:
        """A turn that the provider refuses may get no on_session_end."""
        turn = self.turn(hook)
        last_try = (hook.get("retry_count") or 0) + 1 >= (hook.get("max_retries") or float("inf"))
        if turn and turn.owner == turn.session and (hook.get("retryable") is False or last_try):
            turn.failure_told = True
            turn.send("error", text=text(hook["error"].get("message")))

    def on_session_end(self, hook: Fields) -> None:
        """Despite its name, it ends one turn."""
        turn = self.turn(hook)
        if not turn or not self.turns.pop(turn.owner, None) or turn.owner != turn.session:
            return
        if hook.get("session_id") and hook["session_id"] != turn.owner:
            self.first_ids[hook["session_id"]] = turn.owner
        if hook.get("interrupted"):
            turn.send("interrupt")
        elif not hook.get("failed") and (hook.get("completed") or turn.reply):
            turn.send("reply", text=turn.reply, model=text(hook.get("model")))
        elif not turn.failure_told:
            turn.send("error", text=turn.reply or text(hook.get("turn_exit_reason")))

    def tool(self, event: str, hook: Fields) -> None:
        if turn := self.turn(hook):
            turn.failure_told = False
            # Numbers tell two reads of one file apart.
            args = {key: value if isinstance(value, int) else text(value) for key, value in (hook.get("args") or {}).items()}
            turn.send(
                event, call=text(hook.get("tool_call_id")), tool=text(hook.get("tool_name")), args=args,
                status=text(hook.get("status")), text=text(hook.get("error_message")),
            )
            if hook.get("tool_name") == "clarify":  # It lasts until a person answers.
                turn.send("asking" if event == "tool_start" else "answered")

    def pre_tool_call(self, hook: Fields) -> None:
        self.tool("tool_start", hook)

    def post_tool_call(self, hook: Fields) -> None:
        self.tool("tool_end", hook)

    def pre_approval_request(self, hook: Fields) -> None:
        if (turn := self.turn(hook)) and hook.get("surface") != "smart":  # There a model decides, and no person.
            turn.send("waiting")

    def post_approval_response(self, hook: Fields) -> None:
        # It says that the session works. For a subagent that outlives its parent's turn, the call's end has to do.
        if (turn := self.turn(hook)) and turn.session in self.turns:
            turn.send("answered")

    def subagent_start(self, hook: Fields) -> None:
        parent, child = hook["parent_session_id"], hook["child_session_id"]
        turn = self.turn({"turn_id": hook.get("parent_turn_id"), "session_id": parent})
        self.parents[child] = turn.session if turn else self.parents.get(parent, parent)
        send("subagent_start", self.parents[child], subagent=child, text=text(hook.get("child_goal")))

    def subagent_stop(self, hook: Fields) -> None:
        child = hook["child_session_id"]
        self.turns.pop(child, None)
        send("subagent_end", self.parents.pop(child), subagent=child)

    def end(self, session: str) -> None:
        session = self.first_ids.pop(session, session)
        self.turns.pop(session, None)
        if session in self.shown:
            self.shown.discard(session)
            send("end", session)

    def on_session_finalize(self, hook: Fields) -> None:
        self.end(hook["session_id"])

    def on_session_reset(self, hook: Fields) -> None:
        self.end(hook.get("old_session_id", ""))


def harmless(observe: Callable[[Fields], None]) -> Callable[..., None]:
    """Hermes acts on what a callback returns, and blocks a tool whose callback raises."""

    def callback(**hook: Any) -> None:
        with contextlib.suppress(Exception):
            observe(hook)

    return callback


def register(ctx: Any) -> None:
    observer = Observer()
    for name in INSTALLED["hooks"].split():
        ctx.register_hook(name, harmless(getattr(observer, name)))
    with contextlib.suppress(OSError):  # It tells deckctl doctor that the plugin is enabled.
        Path(INSTALLED["loaded"]).touch(0o600)
