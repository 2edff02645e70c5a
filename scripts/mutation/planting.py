"""Puts a fault into the running program, and takes it out again. No file is written."""

import ast
import gc
import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .faults import Fault, tree_of

Constant = tuple[Path, str]  # its module's file, and its name there

_CACHED = type(cache(id))


def modules_of(*packages: str) -> list[ModuleType]:
    found = (pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}.") for name in packages)
    return [importlib.import_module(module.name) for each in found for module in each]


class Program:
    """Modules that are all loaded beforehand, so that none takes in a fault for good."""

    def __init__(self, modules: Iterable[ModuleType]) -> None:
        self._modules = {Path(module.__file__): module for module in modules if module.__file__}
        self._caches = {
            file: [value for value in vars(module).values() if type(value) is _CACHED]
            for file, module in self._modules.items()
        }
        self._replacements = lru_cache(maxsize=1)(self._replacements_for)
        self._functions: dict[object, list[FunctionType]] = defaultdict(list)
        gc.unfreeze()  # or they would not be listed
        for function in gc.get_objects():
            if type(function) is FunctionType and Path(function.__code__.co_filename) in self._modules:
                self._functions[_place(function.__code__)].append(function)
        files = {module.__name__: file for file, module in self._modules.items()}
        self._imported: dict[Constant, Constant] = {
            (file, alias.asname or alias.name): (files[statement.module], alias.name)
            for file in self._modules
            for statement in tree_of(file).body
            if isinstance(statement, ast.ImportFrom) and statement.module in files
            for alias in statement.names
        }

    def __contains__(self, file: Path) -> bool:
        return file in self._modules

    def forget(self, files: Iterable[Path] | None = None) -> None:
        """Empties their caches, which would hide a fault or outlive it."""
        for file in self._modules if files is None else files:
            for function in self._caches[file]:
                function.cache_clear()

    def constants_of(self, code: CodeType) -> set[Constant]:
        """What it may read from its own module, or from one that it names."""
        file = Path(code.co_filename)
        if file not in self._modules:
            return set()
        values = (vars(self._modules[file]).get(name) for name in code.co_names)
        named = (Path(vars(value).get("__file__") or "") for value in values if isinstance(value, ModuleType))
        return {self._source((each, name)) for each in (file, *named) for name in code.co_names}

    def _source(self, constant: Constant) -> Constant:
        return self._source(self._imported[constant]) if constant in self._imported else constant

    @contextmanager
    def planted(self, fault: Fault) -> Iterator[None]:
        with ExitStack() as undo:
            for owner, name, value in self._replacements(fault):
                undo.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, value)
            yield

    def _replacements_for(self, fault: Fault) -> list[tuple[object, str, Any]]:
        if fault.constant:
            constant = fault.file, fault.constant
            code = compile(ast.Expression(fault.statement.value), fault.file, "eval")
            value = eval(code, vars(self._modules[fault.file]))
            importers = (
                each for each in self._imported if each[1] == fault.constant and self._source(each) == constant
            )
            return [(self._modules[file], name, value) for file, name in (constant, *importers)]
        pairs = zip(_compiled(replace(fault, changed=fault.path[-1])), _compiled(fault), strict=False)
        changed = ((sound, faulty) for sound, faulty in pairs if sound != faulty)
        return [(function, "__code__", new) for old, new in changed for function in self._functions[_place(old)]]


def _compiled(fault: Fault) -> Iterator[CodeType]:
    return with_inner_functions(compile(ast.Module([fault.statement], []), fault.file, "exec"))


def with_inner_functions(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in (value for value in code.co_consts if isinstance(value, CodeType)):
        yield from with_inner_functions(inner)


def _place(code: CodeType) -> object:
    """Where it ends tells two lambdas on one line apart."""
    end = max((line or 0, column or 0) for _, line, _, column in code.co_positions())
    return code.co_filename, code.co_qualname, code.co_firstlineno, end
