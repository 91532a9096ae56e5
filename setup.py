"""The part of the build that pyproject.toml can't state: compiling the kernels ahead of time.

That takes Linux, a C and a C++ compiler, and Python's headers. Without them, numba is installed too, and compiles each
kernel at its first use.
"""

import os
import platform
import shlex
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# As in fstmorph/runtime/processor.py, which can't be imported before the build's requirements are installed.
LEVELS = ["generic", "x86-64-v3", "x86-64-v4"] if platform.machine() == "x86_64" else ["generic"]


class Kernels(Extension):
    """The machine code for one level of vector instructions."""

    def __init__(self, level: str) -> None:
        super().__init__("fstmorph.runtime._kernels_" + level.replace("-", "_"), sources=[])
        self.level = level


class BuildKernels(build_ext):
    """Builds each level in a process of its own, as numba takes its processor once."""

    def build_extensions(self) -> None:
        self.parallel = True
        super().build_extensions()

    def build_extension(self, extension: Kernels) -> None:
        output = Path(self.get_ext_fullpath(extension.name))
        output.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, "-m", "fstmorph.runtime.prebuilding", extension.level, output], check=True)


def can_prebuild() -> bool:
    """Return whether both compilers work here, and find Python's headers."""
    if sys.platform != "linux":
        return False
    for variable, language in (("CC", "c"), ("CXX", "c++")):
        compiler = shlex.split(os.environ.get(variable) or sysconfig.get_config_var(variable))
        command = [*compiler, "-x", language, "-fsyntax-only", "-I", sysconfig.get_path("include"), "-"]
        try:
            subprocess.run(command, input=b"#include <Python.h>", capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return False
    return True


requirements = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["tool"]["fstmorph"]
if can_prebuild():
    setup(
        install_requires=requirements["dependencies"],
        ext_modules=[Kernels(level) for level in LEVELS],
        cmdclass={"build_ext": BuildKernels},
    )
else:
    setup(install_requires=requirements["dependencies"] + requirements["without-compiler"])
