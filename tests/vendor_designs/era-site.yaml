# What the switches of NVIDIA's Enterprise Reference Architectures have in common.
switches:
  ntp: [0.cumulusnetworks.pool.ntp.org, 1.cumulusnetworks.pool.ntp.org, 2.cumulusnetworks.pool.ntp.org, 3.cumulusnetworks.pool.ntp.org]
  ntp_iburst: false
  telemetry: {what_just_happened: true}
  users: {cumulus: {full_name: "cumulus,,,"}}

overrides:
  # The factory's settings, which a saved config spells out.
  - match: "*"
    nvue:
      system:
        aaa:
          class:
            nvapply: &all {action: allow, command-path: {/: {permission: all}}}
            sudo: *all
            nvshow: {action: allow, command-path: {/: {permission: ro}}}
          role:
            nvue-admin: {class: {nvapply: {}}}
            nvue-monitor: {class: {nvshow: {}}}
            system-admin: {class: {nvapply: {}, sudo: {}}}
        api: {state: enabled}
        config: {auto-save: {state: enabled}}
        control-plane: {acl: {acl-default-dos: {inbound: {}}, acl-default-whitelist: {inbound: {}}}}
        ssh-server: {state: enabled}
