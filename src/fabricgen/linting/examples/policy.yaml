# `# <-` marks the line that the finding points at.
policy-violation:
  source: JSON Schema 2020-12, as the jsonschema library applies it.
  intent: spectrum-x
  beside:
    utc.yaml: |
      properties:
        system:
          properties:
            date-time: {properties: {timezone: {const: Etc/UTC}}}
  fails: |
    lint: {policies: [utc.yaml]}
    overrides:
      - match: compute-spine-s00
        nvue: {system: {date-time: {timezone: Europe/Paris}}}  # <-
  passes: |
    lint: {policies: [utc.yaml]}
    overrides:
      - match: compute-spine-s00
        nvue: {system: {date-time: {timezone: Etc/UTC}}}

policy-invalid:
  source: JSON Schema 2020-12, whose core specification treats unknown keywords as annotations.
  file: policy.yaml
  beside: &site
    site.yaml: |
      version: 1
      name: site
      hosts:
        gpu: {names: gpu1, rails: {count: 2, nic: bluefield-3, speed: 400G}}
      fabrics:
        compute: {type: spectrum-x, release: "5.16", platform: SN5600, hosts: gpu}
      lint: {policies: [policy.yaml]}
  fails: |
    requierd: [system]  # <-
  passes: |
    required: [system]

policy-unknown-key:
  source: NVIDIA's NVUE schema, for each release from 5.15 on.
  file: policy.yaml
  beside: *site
  fails: |
    properties:
      router:
        properties:
          bgp: {properties: {enable: {const: "on"}}}  # <-
  passes: |
    properties:
      router:
        properties:
          bgp: {properties: {state: {const: enabled}}}

policy-stale-baseline:
  source: fabricgen's own baseline format.
  file: baseline.yaml
  fails: |
    format: 1
    findings:
    - file: leaf01.yaml
      rule: mtu-link-mismatch  # <-
      marks: 6d1f0c2ab9e4
  passes: |
    format: 1
    findings: []
