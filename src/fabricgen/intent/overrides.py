"""The `overrides` and `lint` sections."""

from typing import Annotated, Literal

from pydantic import Field

from fabricgen.findings import Invalid
from fabricgen.intent.base import Model
from fabricgen.intent.roce import Roce
from fabricgen.intent.values import (
    FOLDED,
    Address,
    Asn,
    Parsed,
    ReleaseName,
    Selector,
    Texts,
    checker,
    from_text,
    text_of,
)
from fabricgen.masking import holds_secrets
from fabricgen.yaml_reader import YamlMap


def _raw_tree(value: object) -> YamlMap:
    if not isinstance(value, YamlMap):
        hint = "write the tree that stands below `set:` in a startup.yaml"
        raise Invalid("`nvue` must be a mapping", hint)
    return value


def _env_name(name: str) -> str:
    if holds_secrets(name):
        raise Invalid(f"`{name}` would put a secret in a rendered file", "set it when you deploy")
    return checker(r"[A-Za-z_][A-Za-z0-9_]*", "a variable's name", "write it like NCCL_IB_TC")(name)


def _env_value(value: object) -> str | None:
    check = checker(r"[!-~]+", "a usable value", "use ASCII with no blanks; null removes it")
    return None if value is None else check(text_of(value))


_RawTree = Annotated[YamlMap, Parsed(_raw_tree, {"type": "object"})]
_EnvName = Annotated[str, from_text(_env_name)]
_EnvValue = Annotated[str | None, Parsed(_env_value, {"type": ["string", "number", "null"]})]
_Reason = Annotated[str, from_text(checker(r"(?s).*\S.*", "a reason", "say why this is safe"))]


class Override(Model):
    """A change to some devices only."""

    match: Selector = Field(description="Devices or host groups: names, ranges and globs.")
    ports: Texts = Field(
        (), description="Narrows `mtu` and `roce` to these switch ports or host interfaces."
    )
    mtu: int | None = Field(None, ge=552, le=9216, description="The MTU, 552 to 9216.")
    roce: Roce | None = Field(None, description="RoCE settings. Only the keys given change.")
    release: ReleaseName | None = Field(None, description="The switches' Cumulus Linux release.")
    slot: int | None = Field(
        None, ge=0, le=100_000, description="The slot of a host or an EVPN switch, from 0."
    )
    asn: Asn | None = Field(None, description="The switches' ASN.")
    loopback: Address | None = Field(None, description="The switch's loopback address.")
    nvue: _RawTree | None = Field(
        None,
        description="A raw NVUE tree in the fabric's release, merged last. `null` removes a node.",
    )
    env: dict[_EnvName, _EnvValue] = Field(
        default_factory=dict,
        description="Variables for the hosts' nccl.conf, or ucx.conf if they start with `UCX_`."
        " `null` removes one.",
    )


class Waiver(Model):
    """A finding that is accepted."""

    rule: str = Field(description="A rule id or a glob, such as `mtu-*`.")
    match: Selector | None = Field(None, description="The devices it covers. Default: all.")
    reason: _Reason = Field(description="Why the finding is acceptable.")


class LintSettings(Model):
    """How findings are judged."""

    waivers: tuple[Waiver, ...] = Field((), description="Findings to accept.")
    severity: dict[str, Annotated[Literal["error", "warning", "info"], FOLDED]] = Field(
        default_factory=dict, description="A different severity, by rule id."
    )
