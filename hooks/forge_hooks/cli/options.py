"""Small options that several commands share. It imports nothing, as `advise` has to be quick."""

import argparse


def add_session_option(parser: argparse.ArgumentParser) -> None:
    summary = "an agent's conversation, or `terminal` (default: the one most lately active)"
    parser.add_argument("--session", metavar="ID", help=summary)
