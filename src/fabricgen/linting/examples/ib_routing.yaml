ib-engine-unknown:
  source: OpenSM's osm_opensm.c.
  file: opensm.conf
  fails: |
    routing_engine UPDN  # <-
  passes: |
    routing_engine updn

ib-ftree-unfit:
  source: OpenSM's doc/current-routing.txt.
  file: opensm.conf
  fails: |
    routing_engine ftree  # <-
  passes: |
    routing_engine ftree,updn

ib-roots-wrong:
  source: OpenSM's doc/current-routing.txt and cl_nodenamemap.c.
  file: root-guids.conf
  beside:
    fabric.txt: |
      CA 5 1 0x21 4x HDR - SW 1 1 0x50 ( 'gpu1 mlx5_0' - 'leaf1' )
      CA 6 1 0x31 4x HDR - SW 2 1 0x60 ( 'gpu2 mlx5_0' - 'leaf2' )
      SW 1 2 0x50 4x HDR - SW 3 1 0x100070 ( 'leaf1' - 'spine1' )
      SW 2 2 0x60 4x HDR - SW 3 2 0x100070 ( 'leaf2' - 'spine1' )
      SW 1 3 0x50 4x HDR - SW 4 1 0x100080 ( 'leaf1' - 'spine2' )
      SW 2 3 0x60 4x HDR - SW 4 2 0x100080 ( 'leaf2' - 'spine2' )
  fails: |
    0x100070  # <-
  passes: |
    0x100070
    0x100080

ib-credit-loop:
  source: OpenSM's doc/current-routing.txt.
  file: opensm.conf
  beside:
    fabric.txt: |
      CA 5 1 0x11 4x HDR - SW 1 1 0x50 ( 'gpu1 mlx5_0' - 'a' )
      CA 6 1 0x21 4x HDR - SW 2 1 0x60 ( 'gpu2 mlx5_0' - 'b' )
      CA 7 1 0x31 4x HDR - SW 3 1 0x70 ( 'gpu3 mlx5_0' - 'c' )
      CA 8 1 0x41 4x HDR - SW 4 1 0x80 ( 'gpu4 mlx5_0' - 'd' )
      SW 1 2 0x50 4x HDR - SW 2 3 0x60 ( 'a' - 'b' )
      SW 2 2 0x60 4x HDR - SW 3 3 0x70 ( 'b' - 'c' )
      SW 3 2 0x70 4x HDR - SW 4 3 0x80 ( 'c' - 'd' )
      SW 4 2 0x80 4x HDR - SW 1 3 0x50 ( 'd' - 'a' )
  fails: |
    routing_engine minhop  # <-
  passes: |
    routing_engine updn
