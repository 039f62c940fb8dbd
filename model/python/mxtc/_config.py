"""Configurations of the tensor core."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _core

Settings: TypeAlias = Mapping[str, object]
FormatLike: TypeAlias = str | Settings
ConfigLike: TypeAlias = "Config | str | os.PathLike[str] | Settings | None"


class Config:
    """An immutable configuration, from a preset's name, a YAML file, a mapping or another Config.

    A mapping holds what a file would, nested or by dotted keys. `overrides` apply on top, as `--set` does;
    a list of them applies in order, and only the whole must be legal.

    >>> config = Config("hopper", {"accumulator.promote_every": 128})
    >>> config == Config("hopper_promoted"), config["datapath.align_bits"]
    (True, 13)
    """

    __slots__ = ("_given", "_native", "_settings")
    _given: dict[str, object]

    def __init__(self, source: ConfigLike = None, overrides: Settings | list[Settings] | None = None) -> None:
        layers = overrides if isinstance(overrides, list) else [] if overrides is None else [overrides]
        if not all(isinstance(layer, Mapping) for layer in layers):
            raise TypeError(f"overrides must be a mapping of keys to values, or a list of those, not {overrides!r}")
        self._native, given = _core.resolve([_first_layer(source), *map(dict, layers)])
        texts = self._native.settings()
        self._settings = {key: _typed(text) for key, text in texts.items()} | {"technology": texts["technology"]}
        # Defaults are left out, so that they follow later overrides, as datapath.group follows the lanes.
        self._given = {key: self._settings[key] for key in given}

    def __getitem__(self, key: str) -> Any:
        """The resolved value of a dotted key."""
        return self._settings[key]

    # Without this, `in` and loops would try the indices 0, 1, ... as keys.
    __iter__ = None

    def to_dict(self) -> dict[str, Any]:
        """Every dotted key that applies, with its resolved value."""
        return dict(self._settings)

    def to_yaml(self) -> str:
        """Every key that applies, as a file for `--config`."""
        return self._native.to_yaml()

    def __eq__(self, other: object) -> bool:
        return self._settings == other._settings if isinstance(other, Config) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._settings.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return Config, (self._given,)

    def __repr__(self) -> str:
        return f"Config({self._given or ''})"


def presets() -> list[str]:
    """The names of the shipped configurations."""
    return _core.presets()


def as_config(config: ConfigLike) -> Config:
    if isinstance(config, Config):
        return config
    # A file may change between calls; a preset cannot.
    if config is None or (isinstance(config, str) and config in _PRESETS):
        return _preset(config)
    return Config(config)


def format_config(format: FormatLike, **rules: str) -> Config:
    """The configuration that has `format` for both operands, and `rules` as its other `operands` keys."""
    if isinstance(format, str):
        return _named_format_config(format, **rules)
    return _format_config(format, **rules)


def _format_config(format: FormatLike, **rules: str) -> Config:
    return Config({"operands": {"format": format, **rules}})


_PRESETS = frozenset(presets())
_preset = functools.cache(Config)
_named_format_config = functools.cache(_format_config)


def _first_layer(source: ConfigLike) -> dict[str, object]:
    if source is None:
        return {}
    if isinstance(source, Config):
        return source._given
    if isinstance(source, str | os.PathLike):
        return {"base": os.fspath(source)}
    if isinstance(source, Mapping):
        return dict(source)
    raise TypeError(f"a configuration is a preset's name, a path, a mapping or a Config, not {type(source).__name__}")


def _typed(text: str) -> object:
    """A number or a truth value where `text` spells one."""
    try:
        return json.loads(text)
    except ValueError:
        return text
