ib-default-partition-open:
  source: OpenSM's doc/partition-config.txt, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    Default=0x7fff : ALL=full ;  # <-
    red=0x0010, indx0 : 0x21=full, 0x31=full ;
    blue=0x0020, indx0 : 0x41=full, 0x51=full ;
  passes: |
    Default=0x7fff : ALL=limited, SELF=full ;
    red=0x0010, indx0 : 0x21=full, 0x31=full ;
    blue=0x0020, indx0 : 0x41=full, 0x51=full ;

ib-manager-demoted:
  source: OpenSM's osm_prtn.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    Default=0x7fff : SELF=full, ALL=limited ;  # <-
  passes: |
    Default=0x7fff : ALL=limited, SELF=full ;

ib-no-full-member:
  source: OpenSM's doc/partition-config.txt.
  file: partitions.conf
  fails: |
    red=0x8010, indx0 : 0x21, 0x31 ;  # <-
  passes: |
    red=0x8010, indx0, defmember=full : 0x21, 0x31 ;

ib-membership-conflict:
  source: OpenSM's osm_prtn.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    storage=0x0009 : 0x21=full, ALL=limited, 0x31=full ;  # <-
  passes: |
    storage=0x0009, indx0 : ALL=limited, 0x21=full, 0x31=full ;

ib-partition-split:
  source: OpenSM's osm_prtn_config.c.
  file: partitions.conf
  fails: |
    storage=0x0009, ipoib, sl=2 : 0x21=full ;
    storage=0x0009 : 0x31=limited ;  # <-
  passes: |
    storage=0x0009, ipoib, sl=2 : 0x21=full ;
    storage=0x0009, sl=2 : 0x31=limited ;

ib-pkey-unset:
  source: OpenSM's osm_prtn.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    red, indx0 : 0x21=full, 0x31=full ;  # <-
  passes: |
    red=0x0001, indx0 : 0x21=full, 0x31=full ;

ib-guid-unknown:
  source: OpenSM's osm_prtn.c, which looks members up by their port's GUID.
  file: partitions.conf
  beside:
    fabric.txt: &dump |
      CA 2 1 0x21 4x HDR - SW 1 1 0x50 ( 'gpu1 mlx5_0' - 'leaf1' )
      CA 3 1 0x31 4x EDR - SW 1 2 0x50 ( 'gpu2 mlx5_0' - 'leaf1' )
  fails: |
    red=0x0010, indx0 : 0x21=full, 0x32=full ;  # <-
  passes: |
    red=0x0010, indx0 : 0x21=full, 0x31=full ;

ib-ipoib-too-fast:
  source: OpenSM's osm_sa_mcmember_record.c.
  file: partitions.conf
  beside:
    fabric.txt: *dump
    opensm.conf: |
      guid 0x21
  fails: |
    Default=0x7fff, ipoib, rate=17 : ALL=full ;  # <-
  passes: |
    Default=0x7fff, ipoib, rate=16 : ALL=full ;

ib-index-conflict:
  source: OpenSM's osm_prtn.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  fails: |
    red=0x0010, indx0 : 0x21=full, 0x31=full ;
    storage=0x0009, indx0 : 0x41=full, 0x21=limited ;  # <-
  passes: |
    red=0x0010, indx0 : 0x21=full, 0x31=full ;
    storage=0x0009 : 0x41=full, 0x21=limited ;

ib-enforcement-off:
  source: OpenSM's osm_pkey_mgr.c.
  file: opensm.conf
  beside:
    partitions.conf: |
      red=0x0010, indx0 : 0x21=full, 0x31=full ;
      blue=0x0020, indx0 : 0x41=full, 0x51=full ;
  fails: |
    part_enforce off  # <-
    m_key 0x1111
    sm_key 0x2222
    sa_key 0x3333
  passes: |
    part_enforce both
    m_key 0x1111
    sm_key 0x2222
    sa_key 0x3333

ib-pkey-table-full:
  source: OpenSM's osm_pkey_mgr.c, and the `PartCap` that ConnectX adapters report.
  file: partitions.conf
  fails: |
    0x1:ALL=f;0x2:ALL=f;0x3:ALL=f;0x4:ALL=f;0x5:ALL=f;0x6:ALL=f;0x7:ALL=f;0x8:ALL=f;
    0x9:ALL=f;0xa:ALL=f;0xb:ALL=f;0xc:ALL=f;0xd:ALL=f;0xe:ALL=f;0xf:ALL=f;0x10:ALL=f;
    0x11:ALL=f;0x12:ALL=f;0x13:ALL=f;0x14:ALL=f;0x15:ALL=f;0x16:ALL=f;0x17:ALL=f;0x18:ALL=f;
    0x19:ALL=f;0x1a:ALL=f;0x1b:ALL=f;0x1c:ALL=f;0x1d:ALL=f;0x1e:ALL=f;0x1f:ALL=f;0x20:ALL=f;
    0x21:ALL=f;0x22:ALL=f;0x23:ALL=f;0x24:ALL=f;0x25:ALL=f;0x26:ALL=f;0x27:ALL=f;0x28:ALL=f;
    0x29:ALL=f;0x2a:ALL=f;0x2b:ALL=f;0x2c:ALL=f;0x2d:ALL=f;0x2e:ALL=f;0x2f:ALL=f;0x30:ALL=f;
    0x31:ALL=f;0x32:ALL=f;0x33:ALL=f;0x34:ALL=f;0x35:ALL=f;0x36:ALL=f;0x37:ALL=f;0x38:ALL=f;
    0x39:ALL=f;0x3a:ALL=f;0x3b:ALL=f;0x3c:ALL=f;0x3d:ALL=f;0x3e:ALL=f;0x3f:ALL=f;0x40:ALL=f;
    0x41:ALL=f;0x42:ALL=f;0x43:ALL=f;0x44:ALL=f;0x45:ALL=f;0x46:ALL=f;0x47:ALL=f;0x48:ALL=f;
    0x49:ALL=f;0x4a:ALL=f;0x4b:ALL=f;0x4c:ALL=f;0x4d:ALL=f;0x4e:ALL=f;0x4f:ALL=f;0x50:ALL=f;
    0x51:ALL=f;0x52:ALL=f;0x53:ALL=f;0x54:ALL=f;0x55:ALL=f;0x56:ALL=f;0x57:ALL=f;0x58:ALL=f;
    0x59:ALL=f;0x5a:ALL=f;0x5b:ALL=f;0x5c:ALL=f;0x5d:ALL=f;0x5e:ALL=f;0x5f:ALL=f;0x60:ALL=f;
    0x61:ALL=f;0x62:ALL=f;0x63:ALL=f;0x64:ALL=f;0x65:ALL=f;0x66:ALL=f;0x67:ALL=f;0x68:ALL=f;
    0x69:ALL=f;0x6a:ALL=f;0x6b:ALL=f;0x6c:ALL=f;0x6d:ALL=f;0x6e:ALL=f;0x6f:ALL=f;0x70:ALL=f;
    0x71:ALL=f;0x72:ALL=f;0x73:ALL=f;0x74:ALL=f;0x75:ALL=f;0x76:ALL=f;0x77:ALL=f;0x78:ALL=f;
    0x79:ALL=f;0x7a:ALL=f;0x7b:ALL=f;0x7c:ALL=f;0x7d:ALL=f;0x7e:ALL=f;0x7f:ALL=f;0x80:ALL=f;  # <-
  passes: |
    0x1:ALL=f;0x2:ALL=f;0x3:ALL=f;0x4:ALL=f;0x5:ALL=f;0x6:ALL=f;0x7:ALL=f;0x8:ALL=f;
