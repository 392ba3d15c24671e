ib-policy-rejected:
  source: OpenSM's osm_qos_parser_y.y and osm_qos_policy.c, and trials of 3.3.23 on ibsim.
  file: qos-policy.conf
  fails: |
    qos-ulps
        default : 0
        iser : 16  # <-
    end-qos-ulps
  passes: |
    qos-ulps
        default : 0
        iser : 1
    end-qos-ulps

ib-policy-shadowed:
  source: OpenSM's osm_qos_policy.c.
  file: qos-policy.conf
  fails: |
    qos-ulps
        default : 0
        sdp : 1
        sdp, port-num 3000 : 2  # <-
    end-qos-ulps
  passes: |
    qos-ulps
        default : 0
        sdp, port-num 3000 : 2
        sdp : 1
    end-qos-ulps

ib-policy-dangling:
  source: OpenSM's osm_qos_parser_l.l, osm_qos_parser_y.y and osm_qos_policy.c.
  file: qos-policy.conf
  beside:
    partitions.conf: |
      red=0x0010, indx0 : 0x21=full, 0x31=full ;
  fails: |
    qos-ulps
        default : 0
        any, pkey 10 : 1  # <-
    end-qos-ulps
  passes: |
    qos-ulps
        default : 0
        any, pkey 0x10 : 1
    end-qos-ulps

ib-policy-overrules:
  source: OpenSM's osm_qos_policy.c, and trials of 3.3.23 on ibsim.
  file: partitions.conf
  beside:
    qos-policy.conf: |
      qos-ulps
          default : 0
          any, pkey 0x10 : 1
      end-qos-ulps
  fails: |
    red=0x0010, indx0, sl=2 : 0x21=full, 0x31=full ;  # <-
  passes: |
    red=0x0010, indx0, sl=1 : 0x21=full, 0x31=full ;
