# `# <-` marks the line that the finding points at.
ib-duplicate-pkey:
  source: OpenSM's osm_prtn.c, and trials of 3.3.23 on ibsim.
  intent: infiniband
  replaces: |2
        infiniband: {class: training, pkey: 0x0b1e}
  fails: |2
        infiniband: {class: training, pkey: 0x0001}  # <-
  passes: |2
        infiniband: {class: training, pkey: 0x0b1e}

ib-manager-in-tenant:
  source: OpenSM's osm_prtn.c, which makes the manager's port a full member of 0x7fff.
  intent: infiniband
  replaces: |2
          hosts: sm[1-2]  # the first is master
  fails: |2
          hosts: dgx01,sm1  # <-
  passes: |2
          hosts: sm[1-2]

ib-managers-share-leaf:
  source: OpenSM's osm_sm_state_mgr.c, in which only a standby can take over.
  intent: infiniband
  fails: |
    overrides:
      - {match: sm1, slot: 30}
      - {match: sm2, slot: 29}
  passes: |
    overrides:
      - {match: sm1, slot: 30}

ib-keys-default:
  source: OpenSM's osm_base.h and osm_subnet.c, which publish the defaults.
  intent: infiniband
  replaces: |2
          keys:
            m_key: {secret: IB_M_KEY}
  fails: |2
          keys:  # <-
  passes: |2
          keys:
            m_key: {secret: IB_M_KEY}

ib-sl-mismatch:
  source: NCCL's net_ib transport, which takes the SL from NCCL_IB_SL alone.
  intent: infiniband
  fails: |
    overrides:
      - match: dgx01
        env: {NCCL_IB_SL: 0}  # <-
  passes: |
    overrides:
      - match: dgx01
        env: {NCCL_IB_SL: 1}
