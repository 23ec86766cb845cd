"""The parts of a path from the repository's root, which always has forward slashes."""


def folder_of(path: str) -> str:
    """With its slash, so that it is a prefix of what it holds; empty for the root."""
    return path[: path.rfind("/") + 1]


def as_prefix(folder: str) -> str:
    """`web` gives `web/`, and the root stays empty."""
    return f"{folder}/" if folder else ""


def folders_above(path: str) -> list[str]:
    """Nearest first, down to the root."""
    folders = [folder_of(path)]
    while folders[-1]:
        folders.append(folder_of(folders[-1][:-1]))
    return folders


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name
