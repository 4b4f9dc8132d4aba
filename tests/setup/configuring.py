"""Runs cmake/Dependencies.cmake in a root folder that has only mock packages."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(mock NONE)
set(CMAKE_FIND_ROOT_PATH ${CMAKE_SOURCE_DIR})
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
include(${MODULE})
sinter_find_tbb()
message(STATUS "TBB: ${TBB_FOUND}")
sinter_find_llvm()
"""
LLVM_LIBRARIES = ("LLVMOrcJIT", "LLVMX86CodeGen", "LLVMAArch64CodeGen", "LLVMSupport")


class Configuring(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        (self.root / "CMakeLists.txt").write_text(PROJECT)

    def add_package(self, prefix, name, version, accepts, body=""):
        folder = self.root / prefix / "lib/cmake" / name.lower()
        folder.mkdir(parents=True)
        (folder / f"{name}Config.cmake").write_text(body)
        (folder / f"{name}ConfigVersion.cmake").write_text(
            f"set(PACKAGE_VERSION {version})\n"
            f"if(PACKAGE_VERSION {accepts} PACKAGE_FIND_VERSION)\n"
            "set(PACKAGE_VERSION_COMPATIBLE ON)\nendif()\n"
        )
        return folder

    def add_llvm(self, major, prefix=None, libraries=LLVM_LIBRARIES, links="m"):
        body = f"set(LLVM_PACKAGE_VERSION {major}.1.0)\n"
        body += "".join(f"add_library({name} INTERFACE IMPORTED)\n" for name in libraries)
        body += f"set_property(TARGET LLVMSupport PROPERTY INTERFACE_LINK_LIBRARIES {links})\n"
        prefix = prefix or f"usr/lib/llvm-{major}"
        return self.add_package(prefix, "LLVM", f"{major}.1.0", "VERSION_EQUAL", body)

    def configure(self, *options):
        command = [os.environ.get("CMAKE", "cmake"), "-S", self.root, "-B", self.root / "build"]
        command += [f"-DMODULE={ROOT}/cmake/Dependencies.cmake", *options]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        return " ".join((result.stdout + result.stderr).split())

    def assert_refused(self, said, *parts):
        self.assertEqual(said.count("CMake Error"), 1, said)
        self.assertNotIn("CMake Warning", said)
        for part in parts:
            self.assertIn(part, said)

    def test_each_version_from_18_to_22_is_taken_and_the_newest_first(self):
        for major in range(18, 23):
            self.add_llvm(major)
            self.assertIn(f"uses LLVM {major}.1.0", self.configure("-ULLVM_DIR"))

    def test_a_version_that_does_not_fit_is_passed_over(self):
        self.add_llvm(14, "usr")
        self.add_llvm(23, "usr/local")
        self.assert_refused(self.configure(), "LLVM 18 to 22", "found only", "14.1.0", "23.1.0")
        self.add_llvm(20)
        self.assertIn("uses LLVM 20.1.0", self.configure())

    def test_the_users_choice_comes_before_the_systems(self):
        self.add_llvm(22)
        self.add_llvm(18, "environment")
        named, too_old = self.add_llvm(19, "named"), self.add_llvm(17, "old")
        self.assertIn("uses LLVM 18.1.0", self.configure("-DCMAKE_PREFIX_PATH=/environment"))
        self.assertIn("uses LLVM 19.1.0", self.configure(f"-DLLVM_DIR={named}"))
        self.assert_refused(self.configure(f"-DLLVM_DIR={too_old}"), "found only 17.1.0")

    def test_without_llvm_one_message_names_the_ways_out(self):
        ways = ("llvm-19-dev", "llvmdev", "-DLLVM_DIR=", "-DSINTER_WITH_JIT=OFF")
        self.assert_refused(self.configure(), "found none", *ways)

    def test_an_llvm_that_would_not_link_is_refused(self):
        self.add_llvm(
            19, libraries=("LLVMOrcJIT", "LLVMX86CodeGen", "LLVMSupport"), links="zstd::so"
        )
        self.assert_refused(self.configure(), "lacks LLVMAArch64CodeGen, zstd::so")

    def test_tbb_may_be_missing_but_not_too_old(self):
        self.add_llvm(19)
        self.assertIn("TBB: 0", self.configure())
        self.add_package("usr/local", "TBB", "2020.2", "VERSION_GREATER_EQUAL")
        way_out = "-DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON"
        self.assert_refused(self.configure(), "oneTBB 2021.1 or later", "2020.2", way_out)
        self.assertIn("uses LLVM", self.configure(way_out))
        self.add_package("usr", "TBB", "2021.5", "VERSION_GREATER_EQUAL")
        self.assertIn("TBB: 1", self.configure("-UCMAKE_DISABLE_FIND_PACKAGE_TBB"))


unittest.main()
