"""Finds the programs of a gpugraph installation."""

import shutil


def find(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"This needs the program `{name}`, which is not on PATH.")
    return path
