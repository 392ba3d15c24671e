"""Programs and other programs' data, whatever they are called."""

import re

from fabricgen.read.lookalikes.names import ANSIBLE_TASKS, DIFF, WEB_PAGE
from fabricgen.read.lookalikes.sample import CODE, NV_COMMAND, NVUE_ITEM, Sample

_OPENINGS = (
    (re.compile(r"#!.*\b(?:python|perl|ruby|node|expect|tclsh|php|lua|bats|make|awk)"), CODE),
    (re.compile(r"\s*<(?:!doctype html|html|head|body)\b", re.IGNORECASE), WEB_PAGE),
    (re.compile(r"\s*<\?xml\b"), "another program's data"),
    (re.compile(r'\s*\{\s*"cells"\s*:'), "a notebook"),
    (re.compile(r"\$ANSIBLE_VAULT;"), "an Ansible vault"),
)
_HUNK = re.compile(r"^--- .*\n\+\+\+ .*\n@@ -\d|^diff --git |^\d+(?:,\d+)?[acd][\d,]+\n[<>] ", re.M)
_STATEMENT = re.compile(
    r"^(?:package [\w.]+;?$|func (?:\(.*\) )?\w+\(|import (?:[\w.]+(?: as \w+)?;?$|[({\"])"
    r"|from [\w.]+ import [\w(*]|(?:async )?def \w+\(.*|class \w+(?:\(.*\))?:$"
    r"|(?:export )?(?:const|let|var) \w+ = |(?:pub )?fn \w+[(<]|\w+ = [rfb]?(?:\"\"\"|''')"
    r"|(?:resource|provider|variable|module) \"[\w-]+\".*\{$|Vagrant\.configure\b"
    r"|FROM \S+(?: (?i:as) \S+)?$)",
    re.MULTILINE,
)
_TOP_KEY = re.compile(r"(- +)?[\"']?([A-Za-z_][\w./-]*)[\"']?:(?: |$)")
# The top keys of NVUE, netplan and intents.
_OURS = {"set", "unset", "header", "network"}
_OURS |= {
    "version",
    "name",
    "include",
    "hosts",
    "fabrics",
    "tenants",
    "overrides",
    "lint",
    "expect",
}
_BY_KEYS = (
    ({"apiVersion", "kind"}, "a Kubernetes manifest"),
    ({"- hosts"}, ANSIBLE_TASKS),
    ({"- name"}, ANSIBLE_TASKS),
    ({"- block"}, ANSIBLE_TASKS),
    ({"- import_playbook"}, ANSIBLE_TASKS),
    ({"jobs"}, "a CI pipeline"),
    ({"stages"}, "a CI pipeline"),
    ({"services"}, "a Compose file"),
    ({"openapi"}, "an API's description"),
)


def kind_of(sample: Sample) -> str | None:
    if kind := next((kind for start, kind in _OPENINGS if start.match(sample.opening)), None):
        return kind
    if _is_config_diff(sample):
        return DIFF
    # A script may hold any of the rest in a here-document, and a terminal may have shown it.
    if sample.is_shell or sample.has_prompts or sample.is_plain_nvue:
        return None
    if _HUNK.search(sample.opening):
        return DIFF
    return CODE if _STATEMENT.search(sample.text) else _yaml_kind(sample)


def _is_config_diff(sample: Sample) -> bool:
    """Only its name and its lack of a header tell what `nv config diff` prints from a config."""
    source = sample.source
    is_named_so = "diff" in re.split("[^a-z]+", source.path.name.lower()) and not source.is_named
    return is_named_so and sample.is_plain_nvue and "- header:" not in sample.opening


def _yaml_kind(sample: Sample) -> str | None:
    top = [line for line in sample.lines if line[0] not in " \t" and line != "---"]
    keys = [found for line in top if (found := _TOP_KEY.match(line))]
    is_yaml = sample.source.path.suffix.lower() in (".yaml", ".yml")
    if not keys or not _TOP_KEY.match(top[0]) or not (is_yaml or 2 * len(keys) > len(top)):
        return None
    if NVUE_ITEM.match(top[0]):  # Whatever follows may be a slip in a config.
        return None
    words = {f"- {key[2]}" if key[1] else key[2] for key in keys}
    if kind := next((kind for needed, kind in _BY_KEYS if needed <= words), None):
        return kind
    if "topology" in words:
        return None
    quotes_commands = NV_COMMAND.search(sample.opening) and not any(map(NV_COMMAND.match, top))
    has_others = "set" in words and len(words) > 2
    is_data = has_others or (quotes_commands and _has_blocks(sample))
    is_data = is_data or (is_yaml and {word.lstrip("- ") for word in words}.isdisjoint(_OURS))
    return "another program's YAML" if is_data else None


def _has_blocks(sample: Sample) -> bool:
    """Indented commands below a bare `leaf1:` may be somebody's notes, and not YAML."""
    return bool(re.search(r"[:-] +[|>][+-]?$|^ *- +[\"']?nv ", sample.opening, re.MULTILINE))
