# Written by fabricgen. Change the intent, not this file.
---
- name: Apply, and wait for BGP
  fabricgen_switch:
    step: start
    run: "{{ fabricgen_staged.run }}"
    secrets: "{{ _secrets | fabricgen_tree_of }}"
    check_bgp: "{{ fabricgen_check_bgp | default(omit) }}"
    bgp_may_lose: "{{ fabricgen_bgp_may_lose | default(omit) }}"
    bgp_settle: "{{ fabricgen_bgp_settle | default(omit) }}"
    bgp_timeout: "{{ fabricgen_bgp_timeout | default(omit) }}"
    confirm_timeout: "{{ fabricgen_confirm_timeout | default(omit) }}"
    name: "{{ inventory_hostname }}"
    root: "{{ fabricgen_root | default(omit) }}"
    address: "{{ ansible_host | default(inventory_hostname) }}"
    moves: "{{ fabricgen_new_address is defined }}"
    rename: "{{ fabricgen_rename | default(omit) }}"
    overwrite_files: "{{ fabricgen_overwrite_files | default(omit) }}"
    patch: "{{ _patch }}"
    tree: "{{ _patch | fabricgen_tree_of | to_json }}"
    hashes: "{{ _secrets | fabricgen_tree_of | fabricgen_hash_digests }}"
    places: "{{ _secrets | fabricgen_tree_of | fabricgen_secret_places }}"
    fingerprint: "{{ _secrets | fabricgen_tree_of | fabricgen_fingerprint(inventory_hostname) }}"
    netq: "{{ lookup('ansible.builtin.file', _netq) if _netq is file else omit }}"
  vars:
    _patch: "{{ lookup('ansible.builtin.file', _yaml, rstrip=false) }}"
    _secrets: "{{ lookup('ansible.builtin.template', _template) if _template is file else '' }}"
    _yaml: "{{ playbook_dir }}/../switches/{{ inventory_hostname }}.yaml"
    _template: "{{ playbook_dir }}/../secrets/{{ inventory_hostname }}.yaml.j2"
    _netq: "{{ playbook_dir }}/../netq/{{ inventory_hostname }}.sh"
  no_log: true
  register: fabricgen_started
  failed_when: false

- name: Say why it did not start, which `no_log` hides
  ansible.builtin.fail:
    msg: "{{ fabricgen_started.msg }}"
  when: fabricgen_started is not changed

- name: Follow the switch to its new address
  when: fabricgen_new_address is defined
  block:
    - name: Use the new address
      ansible.builtin.set_fact:
        ansible_host: "{{ fabricgen_new_address }}"

    - name: Wait for it, or for the switch to roll back and say why in /var/lib/fabricgen/status.json
      ansible.builtin.wait_for_connection:
        timeout: "{{ fabricgen_confirm_timeout | default(600) }}"

- name: Confirm by a new login, or the switch rolls back
  fabricgen_switch:
    step: confirm
    name: "{{ inventory_hostname }}"
    root: "{{ fabricgen_root | default(omit) }}"
    run: "{{ fabricgen_staged.run }}"
  vars:
    # A connection that is already open would prove nothing.
    ansible_control_path: none
