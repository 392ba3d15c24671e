ib-managers-differ:
  source: OpenSM's osm_state_mgr.c, in which each sweep of the master applies its own files.
  file: sm2/partitions.conf
  beside:
    sm1/partitions.conf: |
      red=0x0010, indx0 : 0x21=full, 0x31=full ;
  fails: |
    red=0x0010, indx0 : 0x21=full, 0x41=full ;  # <-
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
