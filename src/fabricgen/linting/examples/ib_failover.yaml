ib-managers-differ:
  source: OpenSM's osm_state_mgr.c, in which each sweep of the master applies its own files.
  file: sm2/partitions.conf
  beside:
    sm1/partitions.conf: |
      red=0x0010, indx0 : 0x21=full, 0x31=full ;
    sm1/opensm.conf: |
      guid 0x11
      sm_priority 15
    sm2/opensm.conf: |
      guid 0x12
    fabric.txt: |
      CA 2 1 0x11 4x HDR - SW 1 1 0x50 ( 'sm1 mlx5_0' - 'leaf1' )
      CA 3 1 0x12 4x HDR - SW 6 1 0x60 ( 'sm2 mlx5_0' - 'leaf2' )
      CA 4 1 0x21 4x HDR - SW 1 2 0x50 ( 'gpu1 mlx5_0' - 'leaf1' )
      CA 5 1 0x31 4x HDR - SW 6 2 0x60 ( 'gpu2 mlx5_0' - 'leaf2' )
      SW 1 9 0x50 4x HDR - SW 6 9 0x60 ( 'leaf1' - 'leaf2' )
  fails: |
    red=0x0010, indx0 : 0x21=full, 0x31=limited ;  # <-
  passes: |
    red=0x0010, indx0 : 0x31=full, 0x21=full ;

ib-priority-tie:
  source: OpenSM's osm_sm.h.
  file: sm2/opensm.conf
  beside:
    sm1/opensm.conf: |
      sm_priority 15
  fails: |
    sm_priority 15  # <-
  passes: |
    sm_priority 14

ib-two-masters:
  source: OpenSM's osm_port_info_rcv.c, which then asks no other manager for its state.
  file: sm1/opensm.conf
  beside:
    sm2/opensm.conf: |
      sm_priority 14
  fails: |
    sm_priority 15
    ignore_other_sm TRUE  # <-
  passes: |
    sm_priority 15

ib-standby-options:
  source: OpenSM's osm_state_mgr.c, in which each sweep of the master applies its own options.
  file: sm2/opensm.conf
  beside:
    sm1/opensm.conf: |
      sm_priority 15
      routing_engine updn
  fails: |
    routing_engine minhop  # <-
  passes: |
    routing_engine updn

ib-single-manager:
  source: OpenSM's osm_sm_state_mgr.c, in which only a standby can take over.
  intent: infiniband
  replaces: |2
          hosts: sm[1-2]  # the first is master
  fails: |2
          hosts: sm1  # <-
  passes: |2
          hosts: sm[1-2]
