# Written by fabricgen. Change the intent, not this file.
"""Installs a subnet manager's rendered files, restores those that it had before, or stops it."""

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.fabricgen_device import manager
from ansible.module_utils.fabricgen_device.task import finish

STEPS = {
    "install": manager.install,
    "restore": manager.restore,
    "retire": manager.retire,
    "probe": manager.probe,
}
OPTIONS = {
    "step": {"required": True, "choices": list(STEPS)},
    "name": {"required": True},
    "root": {"type": "path", "default": "/"},
    "files": {"type": "dict"},
    "keys": {"type": "dict", "no_log": True},
    "standby": {"type": "bool"},
    "may_wait": {"type": "bool"},
    "managed": {"type": "list", "elements": "dict"},
    "kept": {"type": "list", "elements": "str"},
    "folder": {"default": "/etc/opensm"},
    "service": {"default": "opensm"},
    "log": {"default": "/var/log/opensm*.log"},
    "settle": {"type": "float", "default": 30},
    "timeout": {"type": "float", "default": 300},
}

if __name__ == "__main__":
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    finish(module, STEPS[module.params["step"]])
