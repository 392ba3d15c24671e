ib-sl-dropped:
  source: OpenSM's doc/QoS_management_in_OpenSM.txt.
  file: opensm.conf
  beside: &tenant
    partitions.conf: |
      red=0x0010, indx0, sl=2 : 0x21=full, 0x31=full ;
  fails: |
    qos TRUE
    qos_sl2vl 0,1,15,0,0,0,0,0,0,0,0,0,0,0,0,0  # <-
  passes: |
    qos TRUE
    qos_sl2vl 0,15,1,0,0,0,0,0,0,0,0,0,0,0,0,0

ib-lane-wraps:
  source: OpenSM's osm_qos.c, and trials of 3.3.23 on ibsim.
  file: opensm.conf
  beside: *tenant
  fails: |
    qos TRUE
    max_op_vls 2  # <-
  passes: |
    qos TRUE
    max_op_vls 3

ib-lane-starved:
  source: OpenSM's doc/QoS_management_in_OpenSM.txt.
  file: opensm.conf
  fails: |
    qos TRUE
    qos_vlarb_high 1:64  # <-
  passes: |
    qos TRUE
    qos_vlarb_high 0:4,1:64

ib-lane-maps-differ:
  source: OpenSM's osm_qos.c, and trials of 3.3.23 on ibsim.
  file: opensm.conf
  fails: |
    qos TRUE
    qos_ca_sl2vl 0,1,1,0,0,0,0,0,0,0,0,0,0,0,0,0  # <-
  passes: |
    qos TRUE
    qos_sl2vl 0,1,1,0,0,0,0,0,0,0,0,0,0,0,0,0
