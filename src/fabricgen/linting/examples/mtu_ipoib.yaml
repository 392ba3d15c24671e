mtu-ipoib-partition:
  source: Linux's `ipoib.rst` derives the MTU of datagram mode.
  intent: infiniband
  fails: |
    overrides:
      - match: [dgx, storage]
        mtu: 9000  # <-
  passes: |
    overrides:
      - match: [dgx, storage]
        mtu: 2044
