"""SNMP traps."""

from fabricgen.build.switch.draft import MANAGEMENT_VRF, SwitchDraft
from fabricgen.build.switch.settings import Layers
from fabricgen.findings import Mistake
from fabricgen.nvue.secrets import placeholder_for
from fabricgen.nvue.tree import Path, Tree, nested

SNMP = ("system", "snmp-server")
_EVERY_MINUTE = {"check-frequency": 60}
_EVENTS = {
    "trap-link-up": _EVERY_MINUTE,
    "trap-link-down": _EVERY_MINUTE,
    "trap-snmp-auth-failures": {},
}
_SENDERS = ("community", "trap_community", "trap_user")
_DETAILS = ("trap_community", "trap_user", "engine_id", "inform")


def user_keys(settings: Layers, name: str) -> Path:
    """An SNMPv3 user's passwords, which NVUE keeps as keys."""
    auth, privacy = (
        placeholder_for(settings.get("snmp", "users", name, key).name)
        for key in ("auth_password", "privacy_password")
    )
    return "username", name, "auth-sha", auth, "encrypt-aes", privacy


def add_traps(draft: SwitchDraft, settings: Layers) -> bool:
    """False if the switch sends none."""
    receivers = settings.get_dependent(("snmp", "traps"), *(("snmp", key) for key in _SENDERS))
    if settings.get("snmp", "traps") is None:
        for key in _DETAILS:
            if settings.get_dependent(("snmp", key), ("snmp", "traps")):
                raise _missing(settings, key, "traps", "add the receivers, or remove this")
    if not receivers:
        return False
    sender = _sender(settings)
    for receiver in receivers:
        draft.add_secret(
            nested((*SNMP, "trap-destination", receiver, "vrf", MANAGEMENT_VRF), sender)
        )
    draft.add(nested(SNMP, _EVENTS))
    return True


def _sender(settings: Layers) -> Tree:
    def get(key: str) -> object:
        return settings.get("snmp", key)

    if not (user := settings.get("snmp", "trap_user")):
        for key in filter(get, ("engine_id", "inform")):
            if settings.get_dependent(("snmp", key), ("snmp", "trap_user")):
                raise _missing(settings, key, "trap_user", "it is for SNMPv3 only")
        community = settings.get("snmp", "trap_community") or settings.get("snmp", "community")
        if not community:
            hint = "add it or `trap_community`, or `trap_user` for SNMPv3"
            raise _missing(settings, "traps", "community", hint)
        return {"community-password": {placeholder_for(community.name): {"version": "2c"}}}
    position = settings.origin("snmp", "trap_user").position
    if user not in settings.names("snmp", "users"):
        message = f"`snmp.users` has no `{user}`"
        raise Mistake("intent-unknown-reference", message, "add that user", position)
    if get("trap_community"):
        message = "traps are sent either with `trap_community` or as `trap_user`"
        raise Mistake("intent-conflict", message, "remove one of them", position)
    if not get("engine_id"):
        raise _missing(settings, "trap_user", "engine_id", "give the one that the receivers expect")
    engine = {str(get("engine_id")): {"inform": "enabled"} if get("inform") else {}}
    tree: Tree = nested((*user_keys(settings, user), "engine-id"), engine)
    return tree


def _missing(settings: Layers, key: str, needed: str, hint: str) -> Mistake:
    position = settings.origin("snmp", key).position
    return Mistake("intent-missing-key", f"`{key}` needs `{needed}`", hint, position)
