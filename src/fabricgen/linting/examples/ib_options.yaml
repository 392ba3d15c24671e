ib-option-unknown:
  source: OpenSM's osm_subnet.c, and what `opensm -c` writes back.
  file: opensm.conf
  fails: |
    sm_priority=15  # <-
  passes: |
    sm_priority 15

ib-value-invalid:
  source: OpenSM's osm_subnet.c and osm_qos.c, and what `opensm -c` writes back.
  file: opensm.conf
  fails: |
    qos true  # <-
  passes: |
    qos TRUE

ib-file-missing:
  source: OpenSM's osm_prtn.c, which falls back to one open partition.
  file: opensm.conf
  beside:
    partitions.conf: |
      red=0x0010, indx0 : 0x21=full, 0x31=full ;
  fails: |
    partition_config_file /etc/opensm/partition.conf  # <-
  passes: |
    partition_config_file /etc/opensm/partitions.conf

ib-qos-off:
  source: OpenSM's osm_qos.c and osm_prtn_config.c.
  file: opensm.conf
  fails: |
    qos_vlarb_low 0:64,1:192  # <-
  passes: |
    qos TRUE
    qos_vlarb_low 0:64,1:192

ib-setting-ignored:
  source: OpenSM's osm_qos.c, osm_prtn_config.c and doc/QoS_management_in_OpenSM.txt.
  file: opensm.conf
  fails: |
    qos TRUE
    qos_max_vls 2  # <-
  passes: |
    qos TRUE
    max_op_vls 2
