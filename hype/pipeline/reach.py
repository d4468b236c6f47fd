"""The definitions that some code reaches by name, in hype and in the user's own modules."""

import os
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path

import hype
from hype.errors import HypeError
from hype.importing import search_path
from hype.parts.base import Part
from hype.pipeline.definitions import EFFECTS, Chain, SourceFile

PACKAGE = Path(hype.__file__).parent
_INSTALLED = ("site-packages", "dist-packages")
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_BY_COMPUTED_NAME = {("globals",), ("eval",), ("exec",)}  # with these, code can reach all of its file


@dataclass(frozen=True, eq=False)
class Module:
    name: str  # dotted, or the path of a plugin file
    path: Path
    source: SourceFile

    @cached_property
    def is_ours(self) -> bool:
        return self.name.partition(".")[0] == "hype" and self.path.is_relative_to(PACKAGE)

    @cached_property
    def label(self) -> str:
        """Its name in records and messages. The user's files are known by their names alone."""
        if self.is_ours:
            return self.path.relative_to(PACKAGE.parent).as_posix()
        return self.path.name if self.name.endswith(".py") else f"{self.name.replace('.', '/')}.py"


Reached = tuple[Module, str]


class Reach:
    """Reads each of the user's files once, so a new one sees their later edits."""

    def __init__(self) -> None:
        self._folders = [str(Path.cwd()), *sys.path]
        self._modules: dict[str, Module | None] = {}
        self._next = cache(lambda module, name: frozenset(self._used_by(module, name)))

    def closure(self, references: Iterable[str]) -> set[Reached]:
        """A reference is `module:attribute`, or a module alone for all of it."""
        found = {item for reference in references for item in self._named(reference)}
        waiting = list(found)
        while waiting:
            new = self._next(*waiting.pop()) - found
            found |= new
            waiting += new
        return found

    def module(self, name: str) -> Module | None:
        """None for a library, whose version a record names instead."""
        if name not in self._modules:
            if name.endswith(".py"):
                file = Path(name).expanduser()
                self._folders = list(dict.fromkeys([*self._folders, *search_path(file)]))
                self._modules[name] = _read(name, file)
            elif name.partition(".")[0] == "hype":
                self._modules[name] = _ours(name)
            else:
                path = self._users_file(name)
                self._modules[name] = _read(name, path) if path else None
        return self._modules[name]

    def _users_file(self, name: str) -> Path | None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names:
            return None
        loaded = getattr(sys.modules.get(name), "__file__", None) or ""
        found = (_file_of(folder, name) for folder in self._folders)
        path = Path(loaded) if loaded.endswith(".py") else next(filter(None, found), None)
        if path is None or set(path.parts).intersection(_INSTALLED) or path.is_relative_to(_STANDARD_LIBRARY):
            return None
        root = path.parents[name.count(".") + (1 if path.stem == "__init__" else 0)]
        return None if top in _installed_in(root) else path

    def _named(self, reference: str) -> Iterator[Reached]:
        name, colon, attribute = reference.rpartition(":")
        if module := self.module(name if colon else reference):
            yield from self._inside(module, (attribute,) if colon else ())

    def _inside(self, module: Module, chain: Chain, seen: tuple[object, ...] = ()) -> Iterator[Reached]:
        """What a dotted name stands for in a module. No name stands for all that the module defines."""
        source = module.source
        if (module, chain) in seen:
            return
        seen = (*seen, (module, chain))
        yield module, EFFECTS
        if not chain:
            yield from ((module, name) for name in source.statements)
            return
        if chain[0] in source.statements:
            yield module, chain[0]
        if chain[0] in source.imports:
            yield from self._imported(source.imports[chain[0]] + chain[1:], seen)
        elif module.name == "hype" and chain[0] in hype.PUBLIC:
            yield from self._imported((*hype.PUBLIC[chain[0]].split("."), *chain), seen)
        for name, star in source.imports.items():
            if name.startswith("*"):
                yield from self._imported(star[:-1] + chain, seen)

    def _imported(self, chain: Chain, seen: tuple[object, ...] = ()) -> Iterator[Reached]:
        """From the longest start of an absolute name that is a module."""
        for length in range(len(chain), 0, -1):
            name = ".".join(chain[:length])
            if not name.endswith(".py") and (module := self.module(name)):
                yield from self._inside(module, chain[length:], seen)
                if length == 1 or chain[0] == "hype":
                    return

    def _used_by(self, module: Module, name: str) -> Iterator[Reached]:
        source = module.source
        definition = source.definition(name)
        for reference in definition.references:
            yield from self._named(reference)
        for chain in definition.names:
            if chain[0] in definition.imports:
                yield from self._imported(definition.imports[chain[0]] + chain[1:])
            yield from self._inside(module, () if chain in _BY_COMPUTED_NAME else chain)
        if name == EFFECTS:
            yield from self._on_import(module)

    def _on_import(self, module: Module) -> Iterator[Reached]:
        """What importing a file sets going: the user's modules that it imports, and its own decorators."""
        source = module.source
        users = {}
        for name, chain in source.imports.items():
            modules = (self.module(".".join(chain[:length])) for length in range(1, len(chain) + 1))
            users[name] = [found for found in modules if found and not found.is_ours]
            yield from ((found, EFFECTS) for found in users[name])
        for name, decorator in source.decorators():
            if decorator in source.statements or users.get(decorator):  # it may register what it decorates
                yield module, name


@cache
def _installed_in(folder: Path) -> set[str]:
    """The libraries that pip put into a folder, as `--target` does."""
    listed = (
        file
        for library in distributions(path=[str(folder)])
        if library.read_text("RECORD")
        for file in library.files or ()
    )
    return {file.parts[0].removesuffix(".py") for file in listed}


def _file_of(folder: str | Path, module: str) -> Path | None:
    """Most names are no module, and a `Path` takes longer to make than a file to look for."""
    base = os.path.join(folder, *module.split("."))
    return next(map(Path, filter(os.path.isfile, (f"{base}/__init__.py", f"{base}.py"))), None)


@cache
def _ours(name: str) -> Module | None:
    path = _file_of(PACKAGE.parent, name)
    # A file system that ignores case would take the class `Head` for the module `head`.
    return _read(name, path) if path and name.islower() else None


def _read(name: str, path: Path) -> Module:
    package = "" if name.endswith(".py") else name if path.stem == "__init__" else name.rpartition(".")[0]
    try:
        return Module(name, path, SourceFile(path.read_bytes(), package, partial(_declared, name)))
    except (OSError, SyntaxError) as error:
        raise HypeError(f"Cannot read the code in {path}: {error}") from None


def _declared(module: str, name: str) -> Collection[str]:
    """A part's settings count by the values that a run gives them, and its title not at all."""
    part = getattr(import_module(module), name, None) if module.startswith("hype.parts.") else None
    return {*part.model_fields, "title", "space"} if isinstance(part, type) and issubclass(part, Part) else ()
