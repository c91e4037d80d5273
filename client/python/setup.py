"""Adds the API's schema to the package. A source distribution has it already."""

import runpy
from pathlib import Path

from setuptools import setup

if not Path("PKG-INFO").exists():
    runpy.run_path("generate_schema.py", run_name="__main__")
setup()
