ib-manager-port:
  source: OpenSM's main.c, whose `get_port_guid` does not look at a port's link layer.
  file: sm1/opensm.conf
  beside:
    sm1/ibstat.txt: |
      CA 'irdma0'
          Port 1:
              State: Active
              Port GUID: 0x0000000000000001
              Link layer: Ethernet
      CA 'mlx5_0'
          Port 1:
              State: Initializing
              Port GUID: 0x0000000000000011
              Link layer: InfiniBand
  fails: |
    sm_priority 15
  passes: |
    sm_priority 15
    guid 0x11

ib-prefix-shared:
  source: Open MPI's warning about the default GID prefix.
  file: opensm-ib1.conf
  beside:
    opensm-ib0.conf: |
      guid 0x11
      subnet_prefix 0xfe80000000000000
  fails: |
    guid 0x12
    subnet_prefix 0xfe80000000000000  # <-
  passes: |
    guid 0x12
    subnet_prefix 0xfe80000000000001
