"""Talking to a program as its user interface does. `python drivers.py trust | turn | serve PROMPT | ask NAME yes|no`"""

import contextlib
import http.client
import json
import os
import subprocess
import sys
import threading
import time
import urllib.request

PROMPT = "Export the orders"


class Dialogue:
    """Lines of JSON, to a program and back."""

    def __init__(self, *command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def send(self, **message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def until(self, **wanted):
        return next(message for message in map(json.loads, self.process.stdout) if wanted.items() <= message.items())

    def end(self):
        self.process.communicate(timeout=60)


def trust():
    """What Codex's `/hooks` screen does, with the hashes that Codex itself gives."""
    codex = Dialogue("codex", "app-server")
    codex.send(id=1, method="initialize", params={"clientInfo": {"name": "tests", "version": "1"}})
    codex.until(id=1)
    codex.send(id=2, method="hooks/list", params={"cwds": [os.getcwd()]})
    hooks = codex.until(id=2)["result"]["data"][0]["hooks"]
    codex.end()
    with open(os.path.expanduser("~/.codex/config.toml"), "a") as config:
        config.writelines(f'\n[hooks.state."{one["key"]}"]\ntrusted_hash = "{one["currentHash"]}"\n' for one in hooks)


def turn():
    """One prompt to Codex's server. Prints what its user interface is sent to show."""
    codex = Dialogue("codex", "app-server")
    codex.send(id=1, method="initialize", params={"clientInfo": {"name": "tests", "version": "1"}})
    codex.until(id=1)
    codex.send(id=2, method="thread/start", params={"cwd": os.getcwd(), "approvalPolicy": "never"})
    thread = codex.until(id=2)["result"]["thread"]["id"]
    codex.send(id=3, method="turn/start", params={"threadId": thread, "input": [{"type": "text", "text": PROMPT}]})
    for message in map(json.loads, codex.process.stdout):
        if message.get("method") == "hook/completed":
            print(message["params"]["run"]["entries"])
        elif message.get("method") == "turn/completed":
            break
    codex.end()


def serve(prompt):
    """One prompt to opencode's server, and then a wait until the conversation has been quiet for a while."""
    server = subprocess.Popen(["opencode", "serve", "--port", "8766"], stdout=subprocess.PIPE, text=True)
    next(line for line in server.stdout if "listening" in line)

    def call(path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:8766{path}", data, {"Content-Type": "application/json"})
        return json.load(urllib.request.urlopen(request, timeout=120))

    def print_toasts():
        with contextlib.suppress(OSError, http.client.HTTPException):
            for line in urllib.request.urlopen("http://127.0.0.1:8766/event"):
                if b"tui.toast.show" in line:
                    print(line.decode(), flush=True)

    threading.Thread(target=print_toasts, daemon=True).start()
    try:
        path = f"/session/{call('/session', {})['id']}/message"
        call(path, {"parts": [{"type": "text", "text": prompt}]})
        before = None
        while before != (before := call(path)):
            time.sleep(5)
    finally:
        server.kill()


def ask(name, answer):
    """Prints the question that the program puts to its user, and gives the answer."""
    if name == "claude":
        streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
        program = Dialogue("claude", "-p", *streams, "--permission-prompt-tool", "stdio")
        program.send(type="user", message={"role": "user", "content": PROMPT})
        question = program.until(type="control_request")
        allowed = {"behavior": "allow", "updatedInput": question["request"]["input"]}
        given = allowed if answer == "yes" else {"behavior": "deny", "message": "No."}
        response = {"subtype": "success", "request_id": question["request_id"], "response": given}
        program.send(type="control_response", response=response)
        program.until(type="result")
    else:
        program = Dialogue(name, "--mode", "rpc")
        program.send(type="prompt", message=PROMPT)
        question = program.until(type="extension_ui_request", method="confirm")
        program.send(type="extension_ui_response", id=question["id"], confirmed=answer == "yes")
        program.until(type="agent_end")
    program.end()
    print(json.dumps(question))


if __name__ == "__main__":
    {"trust": trust, "turn": turn, "serve": serve, "ask": ask}[sys.argv[1]](*sys.argv[2:])
