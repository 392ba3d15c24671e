ib-dump-garbled:
  source: The output of ibnetdiscover, of infiniband-diags 44.
  file: fabric.txt
  fails: |
    Switch 36 "S-0000000000000050" # "leaf1"
    [1] "H-00000000  # <-
  passes: |
    Switch 36 "S-0000000000000050" # "leaf1"

ib-partitions-rejected:
  source: OpenSM's osm_prtn_config.c and osm_prtn.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    Default=0x7fff, ipoib : SELF=full,
        ALL=full
    ;  # <-
  passes: |
    Default=0x7fff, ipoib : SELF=full,
        ALL=full ;

ib-partition-swallowed:
  source: OpenSM's osm_prtn_config.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    red=0x0010, indx0 : 0x21=full
    2=0x0020 : 0x31=full ;  # <-
  passes: |
    red=0x0010, indx0 : 0x21=full ;
    2=0x0020 : 0x31=full ;

ib-member-lost:
  source: OpenSM's osm_prtn_config.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    red=0x0010, indx0 : 0x21=full 0x31=full ;  # <-
  passes: |
    red=0x0010, indx0 : 0x21=full, 0x31=full ;

ib-membership-misread:
  source: OpenSM's osm_prtn_config.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    red=0x0010, indx0 : 0x21=full, 0x31=FULL ;  # <-
  passes: |
    red=0x0010, indx0 : 0x21=full, 0x31=full ;

ib-flag-unknown:
  source: OpenSM's osm_prtn_config.c.
  file: partitions.conf
  fails: |
    red=0x0010, index0 : 0x21=full, 0x31=full ;  # <-
  passes: |
    red=0x0010, indx0 : 0x21=full, 0x31=full ;

ib-pkey-unintended:
  source: OpenSM's osm_prtn.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    red=10, indx0 : 0x21=full, 0x31=full ;  # <-
  passes: |
    red=0x0010, indx0 : 0x21=full, 0x31=full ;

ib-code-invalid:
  source: OpenSM's ib_types.h and osm_sa_mcmember_record.c.
  file: partitions.conf
  fails: |
    Default=0x7fff, ipoib, mtu=4096 : ALL=full ;  # <-
  passes: |
    Default=0x7fff, ipoib, mtu=5 : ALL=full ;

ib-group-skipped:
  source: OpenSM's osm_prtn_config.c.
  file: partitions.conf
  fails: |
    Default=0x7fff, ipoib :
        mgid=ff12:401b::16, mtu=5  # <-
        ALL=full ;
  passes: |
    Default=0x7fff, ipoib, mtu=5 :
        mgid=ff12:401b::16, mtu=5
        ALL=full ;
