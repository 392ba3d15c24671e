# `# <-` marks the line that the finding points at.
host-gateway-off-link:
  source: netplan's reference describes `on-link`, for a gateway outside the subnet.
  file: gpu01.yaml
  fails: |
    network:
      ethernets:
        eth0:
          addresses: [172.16.0.0/31]
          routes: [{to: 172.16.0.0/12, via: 172.16.0.3}]  # <-
  passes: |
    network:
      ethernets:
        eth0:
          addresses: [172.16.0.0/31]
          routes: [{to: 172.16.0.0/12, via: 172.16.0.1}]

host-rail-route-missing:
  source: Linux's RDMA address resolution, in addr.c, looks a route up by the GID's own netdev.
  file: gpu01.yaml
  fails: |
    network:
      ethernets:
        eth0:
          addresses: [172.16.0.0/31]
          routes: [{to: 172.16.0.0/12, via: 172.16.0.1, metric: 100}]
        eth1:
          addresses: [172.18.0.0/31]  # <-
  passes: |
    network:
      ethernets:
        eth0:
          addresses: [172.16.0.0/31]
          routes: [{to: 172.16.0.0/12, via: 172.16.0.1, metric: 100}]
        eth1:
          addresses: [172.18.0.0/31]
          routes: [{to: 172.16.0.0/12, via: 172.18.0.1, metric: 101}]

host-rails-not-connected:
  source: NCCL's manual describes NCCL_CROSS_NIC, and its issues 1591 and 2345 show the hang.
  file: gpu01/nccl.conf
  beside:
    gpu01/netplan.yaml: |
      network:
        ethernets:
          eth0:
            addresses: [172.16.0.0/31]
            routes: [{to: 172.16.0.0/15, via: 172.16.0.1, metric: 100}]
          eth1:
            addresses: [172.18.0.0/31]
            routes: [{to: 172.18.0.0/15, via: 172.18.0.1, metric: 101}]
    gpu01/roce.sh: |
      for nic in eth0 eth1; do mlnx_qos -i $nic --trust dscp; done
  fails: |
    NCCL_CROSS_NIC=1  # <-
  passes: |
    NCCL_CROSS_NIC=0

host-shared-subnet:
  source: Issue 1269 of NVIDIA/nccl and issue 5598 of openucx/ucx are cured by these settings.
  file: gpu01.yaml
  fails: |
    network:
      ethernets:
        eth0: {addresses: [10.0.0.1/24]}
        eth1: {addresses: [10.0.0.2/24]}  # <-
  passes: |
    network:
      ethernets:
        eth0: {addresses: [10.0.0.1/24]}
        eth1:
          addresses: [10.0.0.2/24]
          routes: [{to: 10.0.0.0/24, scope: link, table: 101}]
          routing-policy: [{from: 10.0.0.2, table: 101}]

host-strict-rp-filter:
  source: Linux's ip-sysctl page describes rp_filter.
  file: gpu01/sysctl.conf
  beside:
    gpu01/netplan.yaml: |
      network:
        ethernets:
          eth0:
            addresses: [172.16.0.0/31]
            routes: [{to: 172.16.0.0/12, via: 172.16.0.1, metric: 100}]
          eth1:
            addresses: [172.18.0.0/31]
            routes: [{to: 172.16.0.0/12, via: 172.18.0.1, metric: 101}]
  fails: |
    net.ipv4.conf.all.rp_filter = 1
  passes: |
    net.ipv4.conf.all.rp_filter = 2

mtu-host-unset:
  source: netplan's reference gives 1500 as the default MTU.
  file: gpu02.yaml
  beside:
    gpu01.yaml: |
      network:
        ethernets:
          eth0: {addresses: [10.0.0.1/24], mtu: 9000}
  fails: |
    network:
      ethernets:
        eth0: {addresses: [10.0.0.2/24]}  # <-
  passes: |
    network:
      ethernets:
        eth0: {addresses: [10.0.0.2/24], mtu: 9000}

mtu-ipoib-datagram:
  source: Linux's ipoib.rst gives the MTUs of datagram mode.
  file: gpu01.yaml
  fails: |
    network:
      ethernets:
        ib0: {infiniband-mode: datagram, mtu: 9000}  # <-
  passes: |
    network:
      ethernets:
        ib0: {infiniband-mode: datagram, mtu: 4092}
