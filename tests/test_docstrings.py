"""Every public function, class and method explains its parameters, and hides none of them."""

import inspect
import re

import pytest

import evidssl


def public_callables():
    """Each public name, and each public method that a public class defines itself."""
    for name in evidssl.__all__:
        thing = getattr(evidssl, name)
        yield name, thing
        for member in vars(thing) if inspect.isclass(thing) else ():
            if not member.startswith("_") and inspect.isroutine(method := getattr(thing, member)) and callable(method):
                yield f"{name}.{member}", method


def parameters(thing):
    if inspect.isclass(thing) and issubclass(thing, Exception):  # it takes a message, as any exception does
        return []
    return [parameter for name, parameter in inspect.signature(thing).parameters.items() if name != "self"]


def explained(thing):
    """The names that have an entry under `Args:` or `Attributes:`. A class's may be in its constructor's docstring."""
    parts = [thing, vars(thing).get("__init__")] if inspect.isclass(thing) else [thing]
    text = "\n\n".join(inspect.cleandoc(part.__doc__ or "") for part in parts if part)
    sections = re.findall(r"^(?:Args|Attributes):\n((?:(?: .*)?\n)*)", text + "\n", re.MULTILINE)
    entries = re.findall(r"^    (\S[*\w, ]*):\s+\S", "".join(sections), re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(entries)))


PUBLIC = dict(public_callables())


def test_methods_are_found_and_properties_are_not():
    assert {"locate", "Locator", "Locator.process", "Track.join"} <= PUBLIC.keys()
    assert not {"Locator.faults", "Track.turns"} & PUBLIC.keys()


@pytest.mark.parametrize("name", PUBLIC)
def test_each_parameter_is_explained(name):
    assert PUBLIC[name].__doc__
    assert {parameter.name for parameter in parameters(PUBLIC[name])} - explained(PUBLIC[name]) == set()


# build_model's keywords are those of the backbone named, which may be another package's. test_backbones holds the list
# in its docstring to the constructors.
@pytest.mark.parametrize("name", [name for name in PUBLIC if name != "build_model"])
def test_no_options_are_hidden(name):
    assert [parameter for parameter in parameters(PUBLIC[name]) if parameter.kind is parameter.VAR_KEYWORD] == []
