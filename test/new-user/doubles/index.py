"""Makes a package index in a folder, of the pytest that is installed and what it needs. It is the test double of PyPI."""
import re
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement


def add(name, index):
    found = distribution(name)
    folder = index / re.sub(r"[-_.]+", "-", name).lower()
    if folder.exists():
        return
    folder.mkdir(parents=True)
    wheel = f"{folder.name.replace('-', '_')}-{found.version}-py3-none-any.whl"
    with zipfile.ZipFile(folder / wheel, "w") as archive:
        for path in found.files:
            if path.parts[0] != ".." and path.suffix != ".pyc":
                archive.write(found.locate_file(path), path.as_posix())
    (folder / "index.html").write_text(f'<!DOCTYPE html><a href="{wheel}">{wheel}</a>')
    for needed in map(Requirement, found.requires or []):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            add(needed.name, index)


add("pytest", Path(sys.argv[1]))
