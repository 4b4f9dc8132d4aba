"""Runs tools/prerequisites.sh on systems whose package managers are mocks."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BASH = shutil.which("bash")


class Prerequisites(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        (self.root / "bin").mkdir()
        for name in ("cat", "env", "grep", "wc"):
            (self.root / "bin" / name).symlink_to(shutil.which(name))
        self.environment = {"PATH": f"{self.root}/conda/bin:{self.root}/bin"}

    def add_command(self, path, script):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!{BASH}\n{script}\n")
        file.chmod(0o755)

    def be_debian_like(self, offered, installed="", gcc=14):
        """Its list of packages is empty until it is updated."""
        updated = f"[[ -e {self.root}/updated ]]"
        self.add_command("bin/sudo", '"$@"')
        self.add_command("bin/g++", f"echo {gcc}")
        self.add_command("bin/apt-get", f': >{self.root}/updated; echo "apt-get $* "')
        self.add_command("bin/dpkg-query", f'[[ " {installed} " == *" $4 "* ]] && echo installed')
        self.add_command(
            "bin/apt-cache",
            f"{updated} || exit 0; [[ $1 == pkgnames ]] && echo llvm-14 && exit\n"
            f'[[ " {offered} " == *" $2 "* ]] && echo "  Candidate: 1:1"',
        )

    def need(self):
        script = f"set -euo pipefail; source {ROOT}/tools/prerequisites.sh; need build"
        script += '; cmake_arguments; echo "CXX=${CXX:-}"'
        return subprocess.run(
            [BASH, "-c", script],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        ).stdout

    def test_it_installs_the_llvm_that_the_system_offers(self):
        self.be_debian_like("llvm-17-dev llvm-20-dev llvm-21-dev llvm-23-dev")
        said = self.need()
        self.assertRegex(said, "apt-get install .* llvm-21-dev ")
        self.assertIn("-DLLVM_DIR=/usr/lib/llvm-21/", said)

    def test_it_keeps_the_llvm_that_is_installed(self):
        self.be_debian_like("llvm-18-dev llvm-19-dev", installed="llvm-18-dev cmake")
        said = self.need()
        self.assertNotRegex(said, "install.* (llvm|cmake)")
        self.assertIn("-DLLVM_DIR=/usr/lib/llvm-18/", said)

    def test_an_older_system_gets_a_newer_gcc_and_no_jit(self):
        self.be_debian_like("llvm-15-dev", gcc=11)
        said = self.need()
        self.assertNotRegex(said, "install.* llvm")
        for part in ("there will be no JIT", " g++-12 ", "-DSINTER_WITH_JIT=OFF", "CXX=g++-12"):
            self.assertIn(part, said)

    def test_a_conda_environment_is_used_only_if_it_has_a_compiler(self):
        self.be_debian_like("llvm-19-dev")
        self.add_command("bin/micromamba", 'echo "micromamba $* "')
        self.add_command("conda/conda-meta/cmake-4.0-0.json", "")
        self.add_command("conda/conda-meta/python-dateutil-2.9-0.json", "")
        self.environment["CONDA_PREFIX"] = f"{self.root}/conda"
        self.assertIn(f"-DCMAKE_IGNORE_PREFIX_PATH={self.root}/conda", self.need())

        self.add_command("conda/bin/c++", "")
        said = self.need()
        self.assertRegex(said, "micromamba install .* conda-forge ninja .* python llvmdev<23 ")
        self.assertIn(f"-DCMAKE_PREFIX_PATH={self.root}/conda", said)
        self.assertNotIn("apt-get", said)

    def test_another_system_is_told_what_it_lacks(self):
        self.add_command("bin/c++", "! grep -q 'zip.h'")
        self.add_command("bin/cmake", "")
        self.assertIn("install what Debian calls: ninja-build libzip-dev python3\n", self.need())


unittest.main()
