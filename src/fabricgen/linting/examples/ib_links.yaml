ib-link-degraded:
  source: The width and speed that ibnetdiscover prints for each link.
  file: fabric.txt
  fails: |
    CA 2 1 0x21 4x HDR - SW 1 1 0x50 ( 'gpu1 mlx5_0' - 'leaf1' )
    CA 3 1 0x31 4x HDR - SW 1 2 0x50 ( 'gpu2 mlx5_0' - 'leaf1' )
    CA 4 1 0x41 1x HDR - SW 1 3 0x50 ( 'gpu3 mlx5_0' - 'leaf1' )
  passes: |
    CA 2 1 0x21 4x HDR - SW 1 1 0x50 ( 'gpu1 mlx5_0' - 'leaf1' )
    CA 3 1 0x31 4x HDR - SW 1 2 0x50 ( 'gpu2 mlx5_0' - 'leaf1' )
    CA 4 1 0x41 4x HDR - SW 1 3 0x50 ( 'gpu3 mlx5_0' - 'leaf1' )
