// Written by `ledgergate install --agent @HARNESS@`. It passes events on to
// ledgergate, which decides. If that fails or is missing, nothing is blocked.
import { spawn } from "node:child_process";
import { clearTimeout, setTimeout } from "node:timers";

const HARNESS = "@HARNESS@";
const NOT_HERE =
  "@NOT_HERE@";
const IF_INSTALLED =
  "@IS_INSTALLED@ || exit 127";

// What the hook printed. It never rejects.
function hook(moment, event) {
  const call = `git ledgergate hook agent ${moment} ${HARNESS}`;
  const alias = `alias.if-installed=!${IF_INSTALLED}; ${call}`;
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(event);
    const child = spawn("git", ["-c", alias, "if-installed"], {
      cwd: event.cwd,
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    // Oh My Pi blocks a tool whose handler takes 30 seconds.
    const timer = setTimeout(() => {
      child.kill();
      resolve("");
    }, 20000);
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (printed += text));
    child.on("error", reject);
    child.on("close", (status) => {
      clearTimeout(timer);
      if (status === 127 && moment === "start") resolve(NOT_HERE);
      resolve(status === 0 ? printed : "");
    });
    // A hook that is not there leaves its input unread.
    child.stdin.on("error", () => {}).end(input);
  }).catch(() => "");
}

// The hook's answer. It may have a `decision` and its `reason`, a `context`
// for the model, and a `systemMessage` for the user.
function decide(moment, event) {
  return hook(moment, event)
    .then((printed) => ({ ...JSON.parse(printed) }))
    .catch(() => ({}));
}
