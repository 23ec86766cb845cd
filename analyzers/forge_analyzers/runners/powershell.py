"""A PowerShell line in the words of a POSIX shell, so that the rest of forge knows one grammar."""

import re
import shlex

_TOKEN = (
    r"""(?s)@(['"])\r?\n.*?(?:\n\1@|\Z)|`\r?\n|#[^\n]*+|[*\d]?>&\d|[*\d]?>>?|&&|\|\||[;|&(){}\n]"""
    r"""|(?:'[^']*+'|"(?:`.|[^"`])*+"|`.|[^\s;|&(){}>'"`])++"""
)
_QUOTING = r"""(?s)'((?:[^']|'')*+)'|"((?:`.|[^"`])*+)"|`(.)"""
_JOINTS = (";", "|", "&&", "||", "(", ")", "\n")
_SIGNS = {"{": ";", "}": ";", "*>&1": "2>&1", "*>": "&>", "*>>": "&>>", "$null": "/dev/null"}
_PROGRAMS = {
    name: program
    for program, names in {
        "cd": "set-location sl push-location",
        "popd": "pop-location",
        "echo": "write-host write-output",
        "cat": "get-content gc out-string out-host",
        "cat >": "out-file set-content",
        "cat > /dev/null": "out-null",
        "tee": "tee-object",
        "rm": "remove-item del",
        "cp": "copy-item",
        "mv": "move-item",
        "ls": "get-childitem dir",
        "grep -iE": "select-string sls",
    }.items()
    for name in names.split()
}
_NAMES_THE_OPERAND = ("-path", "-literalpath", "-filepath", "-pattern")
_IN_POSIX = (
    (r"(?i)\bselect(?:-object)? -last ", "tail -"),
    (r"(?i)\bselect(?:-object)? -first ", "head -"),
    (r"(?i)\bcat (\S+) -tail (\d+)", r"tail -\2 \1"),
)


def as_posix(line: str) -> str:
    line = re.sub(r"(?i)\$env:(\w+) *= *", r"export \1=", line)
    words: list[str] = []
    program = ""
    for match in re.finditer(_TOKEN, line):
        token, starts = match[0], not words or words[-1] in _JOINTS
        program = token.lower() if starts else program
        is_a_name = program in _PROGRAMS and token.lower() in _NAMES_THE_OPERAND
        if token.startswith(("#", "`\n", "`\r")) or (starts and token == "&") or is_a_name:
            continue  # at the start, `&` only calls what follows
        if token in _SIGNS or token in _JOINTS or re.fullmatch(r"&|\d?>[>&\d]*", token):
            words.append(_SIGNS.get(token, token))
        elif starts and program in _PROGRAMS:
            words.append(_PROGRAMS[program])
        elif starts and token.startswith("$"):  # an expression, as in `if ($?)`
            words.append("true")
        else:
            word = re.sub(_QUOTING, lambda quoted: quoted[quoted.lastindex or 0], token)
            is_a_pattern = _PROGRAMS.get(program, "").startswith("grep")
            words.append(shlex.quote(word if is_a_pattern else word.replace("\\", "/")))
    line = " ".join(words)
    for cmdlet, replacement in _IN_POSIX:
        line = re.sub(cmdlet, replacement, line)
    return line
