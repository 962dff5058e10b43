"""Whether two fits are the same but for rounding."""

import pytest


def numbers_of(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from numbers_of(item, f"{path}.{key}")
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from numbers_of(item, f"{path}[{place}]")
    else:
        yield path, value


def assert_same_fit(found, expected, tolerance=1e-9):
    """Every value but the settings, and the laws as text, whose last digits may differ."""
    found, expected = (
        {
            path: value
            for path, value in numbers_of(fit if isinstance(fit, dict) else fit.to_dict())
            if not path.startswith(".provenance") and not path.endswith(".model")
        }
        for fit in (found, expected)
    )
    assert found.keys() == expected.keys()
    for path, value in expected.items():
        close = pytest.approx(value, tolerance, tolerance) if isinstance(value, float) else value
        assert found[path] == close, path
