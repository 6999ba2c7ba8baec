"""Kinds of file that are known by their names."""

import posixpath
import re

_LOCK_FILE = (
    r"(?:uv|poetry|pdm|pixi|Pipfile|yarn|bun|deno|Cargo|Gemfile|Podfile|composer|flake|mix|pubspec)\.lock|bun\.lockb"
    r"|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go(?:\.work)?\.sum|pylock\.toml|packages\.lock\.json"
    r"|gradle\.lockfile|Package\.resolved"
)
_SECRET_STORE = (
    r"\.env(?:[._-].*)?|.*\.env|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?|.*\.(?:pem|key|ppk|p8|p12|pfx|jks|keystore)"
    r"|\.(?:envrc|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)"
    r"|\.?(?:secrets?|credentials|service[_-]?account)\.(?:json|ya?ml|toml|ini|txt)"
)
_SAMPLE = r"(?:^|[._-])(?:example|sample|template|dist)(?:\.|$)"


def is_lock_file(path: str) -> bool:
    return bool(re.fullmatch(_LOCK_FILE, posixpath.basename(path)))


def is_secret_store(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return bool(re.fullmatch(_SECRET_STORE, name, re.DOTALL)) and not re.search(_SAMPLE, name)
