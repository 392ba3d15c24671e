# `# <-` marks the line that the finding points at.
ib-duplicate-pkey:
  intent: infiniband
  replaces: |2
        infiniband: {class: training, pkey: 0x0b1e}
  fails: |2
        infiniband: {class: training, pkey: 0x0001}  # <-
  passes: |2
        infiniband: {class: training, pkey: 0x0b1e}

ib-manager-in-tenant:
  intent: infiniband
  replaces: |2
          hosts: sm[1-2]  # the first is master
  fails: |2
          hosts: dgx01,sm1  # <-
  passes: |2
          hosts: sm[1-2]

ib-managers-share-leaf:
  intent: infiniband
  fails: |
    overrides:
      - {match: sm1, slot: 30}
      - {match: sm2, slot: 29}
  passes: |
    overrides:
      - {match: sm1, slot: 30}

ib-keys-default:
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
  intent: infiniband
  fails: |
    overrides:
      - match: dgx01
        env: {NCCL_IB_SL: 0}  # <-
  passes: |
    overrides:
      - match: dgx01
        env: {NCCL_IB_SL: 1}
