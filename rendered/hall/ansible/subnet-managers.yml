# Written by fabricgen. Change the intent, not this file.
# Installs OpenSM's files on one manager at a time, standbys first. The first failure ends the run.
---
- name: Check every subnet manager
  hosts: subnet_managers
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Check
      ansible.builtin.import_tasks: tasks/subnet-manager.yml
      vars:
        _is_trial: true

- name: Apply wave_8
  hosts: wave_8
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Apply
      ansible.builtin.include_tasks: tasks/subnet-manager.yml
      vars:
        _is_trial: false
      when: fabricgen_installed is changed and not ansible_check_mode

- name: Apply wave_9
  hosts: wave_9
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Apply
      ansible.builtin.include_tasks: tasks/subnet-manager.yml
      vars:
        _is_trial: false
      when: fabricgen_installed is changed and not ansible_check_mode
