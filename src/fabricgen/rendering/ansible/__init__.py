"""The Ansible inventory and playbooks."""
