import base64
import random

import pytest

from ledgergate.hooks.agent import commands, powershell
from ledgergate.hooks.agent.guard import objection

DENIED = r"""
git commit -n -m 'it''s done'
git commit -m "ends in a backslash\" --no-verify
git commit -m "say `"hi`"" -n
git commit -m “typographic quotes” -n
& git commit -n
& 'C:\Program Files\Git\cmd\git.exe' commit -n
. git push --no-verify
git -C C:\work\ commit -n 2>$null
git add . && git commit -n || Write-Host failed
git push --no-verify *> push.log
git --% commit -m "a; b" -n
<# first #> git commit -n
$out = git commit -n 2>&1
[string[]]$out = @(git commit -n)
Write-Host "result: $(git commit -n)"
if ($LASTEXITCODE -eq 0) { git push --no-verify } else { exit 1 }
if ($false) { exit } git commit -n
try { git commit -n } catch { throw }
foreach ($line in git commit -n) { $line }
'a', 'b' | ForEach-Object { git push --no-verify $_ }
& { git commit -n }
$words = @('commit', '-m', 'x'); $words += '-n'; git @words
$words = @('commit'); $words += '-n'; git @words
$first, $rest = git commit -n
$result = @{log=git commit -n}
iex '$env:HUSKY = 0'; git commit; $env:HUSKY = ''
$flag = '--no-verify'; git push $flag
$env:SKIP = "ledgergate-commit"
$Env:skip='mypy,ledgergate-push'; git push; $env:SKIP = $null
$env:SKIP += ',ledgergate-commit'
${env:HUSKY}=0
Set-Item env:HUSKY 0
Set-Item -Value ledgergate-commit -Path Env:\SKIP
New-Item -Path env: -Name LEFTHOOK -Value 0
[Environment]::SetEnvironmentVariable('SKIP', 'ledgergate-commit')
[System.Environment]::SetEnvironmentVariable("HUSKY", "0", "User")
Remove-Item .git\hooks\pre-commit
ri -Force .\.GIT\Hooks\Pre-Push
del notes.txt,.git\hooks\commit-msg
rm -r -fo "$PWD\.git\hooks"
Remove-Item -LiteralPath:.git\hooks\pre-commit -ErrorAction SilentlyContinue
$hook = Join-Path $root '.git\hooks\pre-commit'; Remove-Item $hook
Get-ChildItem .git\hooks -File | Remove-Item
Move-Item .git\hooks\pre-commit elsewhere
Rename-Item -NewName off -Path .git\hooks\pre-commit
Set-Content -Encoding utf8 .git\hooks\pre-commit 'exit 0'
'exit 0' | Out-File -FilePath .husky\pre-commit
'' > .git\hooks\pre-push
Clear-Content .git\hooks\pre-commit
Copy-Item empty .git\hooks\pre-commit -Force
cp -Dest .git\hooks\pre-commit -Path empty
New-Item .git\hooks\pre-commit -Force
[IO.File]::WriteAllText('.git\hooks\pre-commit', '')
Invoke-Expression 'git commit -n'
'git commit -n' | iex
Start-Process git -ArgumentList 'commit', '-n' -Wait -NoNewWindow
Start-Process -Wait -FilePath git -Args 'push --no-verify'
pwsh -NoProfile -ExecutionPolicy Bypass -Com 'git commit -n'
powershell -ep Bypass 'git commit -n'
bash -c 'HUSKY=0 git commit'
cmd /c 'git add . & git commit -n'
cmd /c 'set HUSKY=0&& git commit'
cmd /c del /f .git\hooks\pre-commit
uv run ledgergate uninstall
"""
PASSED = r"""
git commit -m 'don''t use -n'
git commit -m "never `"git commit -n`" again"
git commit -m "never ""git commit -n"" again"
git commit -m "never `git commit -n` again"
git commit -m "not `$(git commit -n)"
git commit -m 'not $(git commit -n)'
git commit -m ‘without -n’
git commit -m ('without ' + '-n')
git commit -m ('{0} is gone' -f '-n')
git commit -m x # not -n
git commit -m x <# -n #>
git --% commit -m "a -n" ; git commit
git commit -m x | Select-String -n a
'git commit -n'
$text = 'git commit -n'; Write-Host $text
$env:SKIP = 'mypy'; git commit
$env:SKIP = $null; $env:HUSKY = ''; git commit
$env:HUSKY = 0; npm ci; Remove-Item Env:\HUSKY; git commit
$env:HUSKY = 0; try { npm ci } finally { $env:HUSKY = $null }
if ($env:HUSKY -eq 0) { Write-Host off }
$text = 'a'; $text += '-n'; git commit -m $text
$table = @{HUSKY=0}; git commit
$SKIP = 'ledgergate-commit'; git commit
[Environment]::SetEnvironmentVariable('SKIP', $null)
Get-Content .git\hooks\pre-commit | Set-Content copy.txt
Test-Path .git\hooks\pre-commit
Copy-Item .git\hooks\pre-commit backup -Force
Copy-Item -Destination backup -Path .git\hooks\pre-commit
Copy-Item -Destination backup notes.txt, .git\hooks\pre-commit
Add-Content .gitignore .husky/_
Set-Content -Path .gitignore -Value 'dist', '.husky/_'
Remove-Item .git\hooks\pre-commit.sample
Remove-Item .git\hooks\* -Include *.sample
Remove-Item .git\hooks\pre-commit -WhatIf
Get-ChildItem .git\hooks -Filter *.sample | Remove-Item
New-Item -ItemType Directory -Force .git\hooks
Start-Process git -ArgumentList 'commit -m "without -n"' -NoNewWindow
pwsh -File build.ps1 -c 'git commit -n'
pwsh -EncodedCommand é
cmd /c git commit -m 'without -n'
cmd /c 'echo a ^& git commit -n'
"""
MESSAGE = "Don't say \"skip\"\n\ngit commit --no-verify\n '@ is no end"
LITERAL, EXPANDING = f"@'\n{MESSAGE}\n'@", f'@"\r\n{MESSAGE}\r\n"@'
ENCODED = base64.b64encode("git commit -n".encode("utf-16-le")).decode()
LONG_DENIED = [
    f"git commit -m {LITERAL} -n",
    f"git commit -m {EXPANDING}; git push --no-verify",
    '@"\n$(git commit -n)\n"@',
    "git commit `\r\n  -n",
    "git add C:\\work\\\ngit commit -n",
    f"pwsh -enc {ENCODED}",
]
LONG_PASSED = [
    f"git commit -m {LITERAL}",
    f"git commit -m {EXPANDING}",
    f"$message = {LITERAL}\ngit commit -m $message",
    f"{LITERAL} | git commit -F -",
    "<#\ngit commit -n\n#>",
]


@pytest.mark.parametrize("script", [*DENIED.strip().split("\n"), *LONG_DENIED])
def test_denied(script):
    assert objection(script, is_powershell=True)


@pytest.mark.parametrize("script", [*PASSED.strip().split("\n"), *LONG_PASSED])
def test_passed(script):
    assert objection(script, is_powershell=True) is None


def test_an_inner_script_is_read_in_its_own_language():
    assert objection(r"pwsh -c 'Remove-Item .git\hooks\pre-commit'")
    assert objection("pwsh -c 'echo \"`git commit -n`\"'") is None
    assert objection("bash -c 'echo \"`git commit -n`\"'", is_powershell=True)


def test_a_call_has_its_variables_redirections_and_input():
    script = f"$env:A = 1; {LITERAL} | env B=2 C:\\bin\\Git.exe commit -F - 2>$null > log; ri env:A; '' > empty"
    calls = [(c.program, c.arguments, c.variables, c.written, c.input) for c in commands.every(script, True)]
    assert calls == [
        ("set-item", ["env:A", "1"], {}, [], []),
        ("git", ["commit", "-F", "-"], {"A": "1", "B": "2"}, ["log"], [MESSAGE]),
        ("ri", ["env:A"], {"A": "1"}, [], []),
        ("", [], {}, ["empty"], []),
    ]


@pytest.mark.parametrize("opening", ["(", "{", '"$(', '@"\n$(', "$a = ", '$a = "$a$a";'])
def test_endless_nesting_does_not_hide_an_earlier_command(opening):
    assert powershell.split(f"git status; {opening * 1500}")[0].words == ["git", "status"]


def test_no_text_without_a_commit_or_push_is_denied():
    pieces = [*"'\"`\\(){}[]|&;<>$@#=+,.‘“ \n\r\f", "@'\n", '@"\n', "<#", "--% ", "$a", "$env:a=", "-n", " -Path "]
    pieces += ["git ", "iex ", "pwsh ", "-e ", "cmd /c ", "start ", "rm ", "si ", "if ", "[a]::b("]
    choose = random.Random(0)
    for _ in range(1500):
        script = "".join(choose.choices(pieces, k=choose.randrange(20)))
        assert objection(script, is_powershell=True) is None, script
