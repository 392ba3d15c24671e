# Written by fabricgen. Change the intent, not this file.
---
- name: Refuse a host that manages two subnets
  ansible.builtin.fail:
    msg: One OpenSM service manages one subnet. Install this host's files with install.sh and OPENSM_DIR.
  when: fabricgen_subnets | rejectattr('software', '==', 'ufm') | list | length > 1

- name: Leave UFM to its installer
  ansible.builtin.debug:
    msg: Nothing is installed for UFM. Run ufm/{{ item }}/install.sh on its active server.
  loop: "{{ fabricgen_subnets | selectattr('software', '==', 'ufm') | map(attribute='name') | list }}"

- name: See whether UFM can take over from OpenSM
  when: _on_ufm | intersect(_heirs) | length > 0
  vars:
    _on_ufm: "{{ fabricgen_subnets | selectattr('software', '==', 'ufm') | map(attribute='name') | list }}"
    _heirs: "{{ groups.former_subnet_managers | default([]) | map('extract', hostvars) | selectattr('fabricgen_former.is_running', 'true')
      | map(attribute='fabricgen_heirs') | flatten }}"
  block:
    - name: Ask whether UFM runs
      fabricgen_opensm:
        step: probe
        name: "{{ inventory_hostname }}"
        service: "{{ fabricgen_ufm_service | default('ufm-enterprise') }}"
      register: fabricgen_ufm
      ignore_unreachable: true

    - name: Note the subnets that UFM serves
      ansible.builtin.set_fact:
        fabricgen_serves: "{{ _on_ufm if fabricgen_ufm.is_running | default(false) else [] }}"

- name: Set up OpenSM
  when: _subnet != {}
  vars:
    _subnet: "{{ fabricgen_subnets | rejectattr('software', '==', 'ufm') | first | default({}) }}"
    _files: "{{ playbook_dir | dirname | fabricgen_rendered_files('opensm/' ~ _subnet.name) }}"
    _names: "{{ _files['install.sh'] | regex_findall('(?m)^add_key [a-z_]+ ([A-Za-z0-9_]+)$') }}"
    # The managers of this subnet that have left the intent, and that ran when this run began.
    _former: "{{ groups.former_subnet_managers | default([]) | map('extract', hostvars) | selectattr('fabricgen_former.is_running', 'true')
      | selectattr('fabricgen_heirs', 'contains', _subnet.name) | map(attribute='inventory_hostname') | list }}"
  block:
    - name: Name a management key that is missing
      ansible.builtin.fail:
        msg: Set the Ansible variable {{ _missing | join(', ') }}.
      vars:
        _missing: "{{ _names | reject('in', query('ansible.builtin.varnames', '.')) | list }}"
      when: _missing != []

    - name: Install the files, restart OpenSM and check its log
      fabricgen_opensm:
        step: install
        name: "{{ inventory_hostname }}"
        root: "{{ fabricgen_root | default(omit) }}"
        files: "{{ _files }}"
        keys: "{{ dict(_names | zip(query('ansible.builtin.vars', *_names))) }}"
        standby: "{{ _subnet.role == 'standby' }}"
        may_wait: "{{ _former != [] and _is_takeover is not defined }}"
        folder: "{{ fabricgen_opensm_folder | default(omit) }}"
        service: "{{ fabricgen_opensm_service | default(omit) }}"
        log: "{{ fabricgen_opensm_log | default(omit) }}"
        settle: "{{ fabricgen_opensm_settle | default(omit) }}"
        timeout: "{{ fabricgen_opensm_timeout | default(omit) }}"
      check_mode: "{{ _is_trial }}"
      no_log: true
      register: fabricgen_installed
      failed_when: false

    - name: Show what changes
      ansible.builtin.debug:
        msg: "{{ fabricgen_installed.diff.prepared.splitlines() }}"
      changed_when: true
      when: _is_trial and fabricgen_installed is changed

    - name: Note that this subnet has its master
      ansible.builtin.set_fact:
        fabricgen_serves: "{{ fabricgen_serves | default([]) + [_subnet.name] }}"
      when: _subnet.role == 'master'

    - name: Note that this manager has the new files
      ansible.builtin.set_fact:
        fabricgen_changed_subnet: "{{ _subnet.name }}"
      when: not _is_trial and fabricgen_installed is changed

    - name: Give the other managers their old files again
      fabricgen_opensm:
        step: restore
        name: "{{ item }}"
        root: "{{ hostvars[item].fabricgen_root | default(omit) }}"
        folder: "{{ hostvars[item].fabricgen_opensm_folder | default(omit) }}"
        service: "{{ hostvars[item].fabricgen_opensm_service | default(omit) }}"
      delegate_to: "{{ item }}"
      loop: "{{ (_stopped + groups.subnet_managers) | unique if fabricgen_installed.diff is not defined else [] }}"
      when: item in _stopped or hostvars[item].fabricgen_changed_subnet | default('') == _subnet.name
      vars:
        _stopped: "{{ _former if _is_takeover is defined else [] }}"

    - name: Say what failed, which `no_log` hides
      ansible.builtin.fail:
        msg: "{{ fabricgen_installed.msg }}"
      when: fabricgen_installed.diff is not defined
