"""Makes it look, to this package, as if torch had renamed some of its private names."""

import contextlib
import inspect
import pkgutil
import sys
from unittest import mock


def _refuse_our_package(name):
    """torch's own uses of the name still work, as they would after a real rename."""
    caller = sys._getframe()
    while caller.f_globals is globals():
        caller = caller.f_back
    if caller.f_globals.get("__name__", "").startswith("ascend_scatter"):
        raise AttributeError(f"no attribute {name!r}")


@contextlib.contextmanager
def hidden(path):
    """`path` names an attribute of a module, or of the instances of a class."""
    owner_path, _, name = path.rpartition(".")
    owner = pkgutil.resolve_name(owner_path)
    kind = owner if inspect.isclass(owner) else type(owner)
    original = kind.__getattribute__

    def lookup(self, wanted):
        if wanted == name:
            _refuse_our_package(name)
        return original(self, wanted)

    def fallback(self, wanted):
        if wanted == name:
            _refuse_our_package(name)
        return kind.__getattr__(self, wanted)

    if inspect.isclass(owner):
        with mock.patch.object(owner, "__getattribute__", lookup):
            yield
        return
    methods = {"__getattribute__": lookup}
    if hasattr(kind, "__getattr__"):
        methods["__getattr__"] = fallback
    owner.__class__ = type(kind.__name__, (kind,), methods)
    try:
        yield
    finally:
        owner.__class__ = kind
