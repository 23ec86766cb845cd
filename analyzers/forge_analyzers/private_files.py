"""Files that hold secrets by convention. A snapshot never has a copy of one."""

import re

_NAMES = (
    r"\.env(?:[._-].*)?|.*\.env|\.envrc|\.flaskenv|\.dev\.vars(?:\..*)?"
    r"|[._]netrc|\.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|vault-token)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*)?"
    r"|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(?:\.backup)?)"
    r"|\.?(?:credentials|secrets?)(?:(?:\.\w+)?\.(?:json|ya?ml|toml|ini|txt))?"
    r"|(?:client_secret|service[_-]?account).*\.json|(?:local\.settings|token|auth)\.json|kubeconfig"
)
_SAMPLES = {"example", "sample", "template", "dist"}


def is_private(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return bool(re.fullmatch(_NAMES, name)) and _SAMPLES.isdisjoint(name.split("."))
