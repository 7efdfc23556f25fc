"""What import-linter can't hold: how the tests are laid out, and that packages say what they do."""

import ast
import re

from tests.support.samples import ROOT

PACKAGES = sorted(file.parent for file in (ROOT / "evenhand").rglob("__init__.py"))


def test_no_test_imports_another():
    for file in (ROOT / "tests").rglob("*.py"):
        assert not re.search(r"^\s*(from|import) .*\btest_\w+", file.read_text(), re.M), file


def test_each_package_has_a_folder_of_tests():
    for package in PACKAGES:
        if package.parent.name == "evenhand" and package != ROOT / "evenhand":
            assert list((ROOT / "tests" / package.name).glob("test_*.py")), package


def test_each_package_says_how_it_works():
    for package in PACKAGES:
        assert ast.get_docstring(ast.parse((package / "__init__.py").read_text())), package
