ib-nccl-pkey:
  source: NCCL's net_ib transport, which passes NCCL_IB_PKEY on as `pkey_index`.
  intent: infiniband
  fails: |
    overrides:
      - match: dgx03
        env: {NCCL_IB_PKEY: 1}  # <-
  passes: |
    overrides:
      - match: dgx03
        env: {NCCL_IB_PKEY: 0}

ib-index-unset:
  source: OpenSM's doc/partition-config.txt, and NCCL's net_ib transport.
  file: partitions.conf
  fails: |
    red=0x0010 : 0x21=full, 0x31=full ;  # <-
  passes: |
    red=0x0010, indx0 : 0x21=full, 0x31=full ;

ib-ipoib-absent:
  source: OpenSM's osm_prtn.c, which makes the default group only when there is no file.
  file: partitions.conf
  beside:
    gpu01/etc/netplan/ib.yaml: |
      network:
        ethernets:
          ib0: {addresses: [10.50.0.1/22]}
    opensm.conf: |
      guid 0x11
    fabric.txt: |
      CA 2 1 0x11 4x HDR - SW 1 1 0x50 ( 'sm1 mlx5_0' - 'leaf1' )
      CA 3 1 0x21 4x HDR - SW 1 2 0x50 ( 'gpu01 mlx5_0' - 'leaf1' )
  fails: |
    Default=0x7fff : ALL=full ;  # <-
  passes: |
    Default=0x7fff, ipoib : ALL=full ;

ib-sl-not-adaptive:
  source: The comments that NVIDIA's manager writes into opensm.conf.
  file: opensm.conf
  beside:
    partitions.conf: |
      Default=0x7fff, ipoib : ALL=full ;
  fails: |
    routing_engine ar_updn
    ar_sl_mask 0xFFFE  # <-
  passes: |
    routing_engine ar_updn
    ar_sl_mask 0xFFFF

ib-feature-off:
  source: The comments that NVIDIA's manager writes into opensm.conf.
  file: opensm.conf
  beside:
    partitions.conf: |
      Default=0x7fff, ipoib : ALL=full, ALL_VCAS=full ;
  fails: |
    virt_enabled 1  # <-
  passes: |
    virt_enabled 2
